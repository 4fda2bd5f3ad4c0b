from derive.kernel.arithmetic import satisfiable
from derive.paper.pool import run_job

# From a search for a proof that a^7 + b^7 != c^7. Z3 5.5 crashed if stopped while it factored this.
FERMAT = """
(declare-const x0 Real) (declare-const x1 Real) (declare-const x2 Real) (assert (>= x0 2.0)) (assert (>= x1
1.0)) (assert (>= x2 1.0)) (assert (>= (* 1.0 (+ 0.0 (* 1.0 x0 1.0) (* (- 1.0) 1.0) 0.0) ) 0.0)) (assert (>=
(* 1.0 (+ 0.0 (* 1.0 x2 1.0) (* (- 1.0) 1.0) 0.0) ) 0.0)) (assert (>= (* 1.0 (+ 0.0 (* 1.0 x1 1.0) (* (-
1.0) 1.0) 0.0) ) 0.0)) (assert (>= (+ 0.0 (* 1.0 x0 x0 x0 x0 x0 x0 1.0) (* (- 1.0) x0 x0 x0 x0 x0 x1 1.0) (*
1.0 x0 x0 x0 x0 x1 x1 1.0) (* (- 1.0) x0 x0 x0 x1 x1 x1 1.0) (* 1.0 x0 x0 x1 x1 x1 x1 1.0) (* (- 1.0) x0 x1
x1 x1 x1 x1 1.0) (* 1.0 x1 x1 x1 x1 x1 x1 1.0) 0.0) 1.0)) (assert (>= (* 1.0 (+ 0.0 (* 1.0 x0 1.0) (* (-
1.0) x2 1.0) (* (- 1.0) 1.0) 0.0) ) 0.0)) (assert (= (* 1.0 (+ 0.0 (* (- 1.0) x0 x0 x0 x0 x0 x0 x0 1.0) (*
(- 1.0) x1 x1 x1 x1 x1 x1 x1 1.0) (* 1.0 x2 x2 x2 x2 x2 x2 x2 1.0) 0.0) ) 0.0))
"""


def answers_when_stopped():
    return {satisfiable(FERMAT, "cells", effort=effort) for effort in [19_500, 20_000, 20_500] * 20}


def test_z3_survives_being_stopped():
    assert run_job(answers_when_stopped, seconds=120) in ({None}, {None, False}, {False})
