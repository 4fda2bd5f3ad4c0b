import json
import time

import numpy as np
import pytest

import derive
from derive import Claim
from derive.paper import runner
from derive.paper.model import Paper
from derive.paper.outcome import Outcome, exit_status
from derive.paper.parts import Entry
from derive.paper.pool import Job
from derive.paper.runner import Options, run_tasks, tasks_of
from derive.report.json_lines import json_line
from derive.solve.best import BestProblem
from derive.solve.extrema import ExtremumProblem
from derive.solve.rates import RateProblem


def tasks(*names):
    return tasks_of([Paper(entries=[Entry(name, Claim("1 < 2", name=name)) for name in names])])


def hang_on_stuck(monkeypatch, seconds):
    real = runner._job
    stuck = Job(time.sleep, (60,), seconds)
    monkeypatch.setattr(runner, "_job", lambda item, run: stuck if item.name == "stuck" else real(item, run))


def test_a_killed_claim_is_unknown_and_keeps_its_place(monkeypatch):
    hang_on_stuck(monkeypatch, 0.1)
    outcomes = []
    run_tasks(tasks("stuck", "a", "b"), Options(jobs=2), outcomes.append)
    assert [(o.name, o.verdict) for o in outcomes] == [("stuck", "unknown"), ("a", "proved"), ("b", "proved")]
    assert "time limit" in outcomes[0].result.reason


def test_an_interrupt_delivers_what_ended_behind_a_slow_claim(monkeypatch):
    hang_on_stuck(monkeypatch, 60)
    outcomes, ticks = [], []

    def interrupt_at_second():
        ticks.append(None)
        if len(ticks) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_tasks(tasks("stuck", "a", "b"), Options(jobs=2), outcomes.append, interrupt_at_second)
    assert [outcome.name for outcome in outcomes] == ["a", "b"]


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [
        ("proved cited argued", 0),
        ("proved tested", 3),
        ("unknown", 3),
        ("tested refuted", 1),
        ("undefined", 1),
        ("vacuous", 1),
        ("refuted error", 2),
    ],
)
def test_exit_status(verdicts, status):
    assert exit_status(verdicts.split()) == status


@pytest.mark.parametrize(
    ("problem", "keys"),
    [
        (ExtremumProblem("sup", "x", "x < 1"), ("lower", "upper")),
        (BestProblem(Claim("x <= C", "x < 1"), "C"), ("lower", "upper")),
        (RateProblem("h + 1/(n*h)", "h"), ("exponent", "log_exponent")),
    ],
)
def test_a_problem_without_an_answer_keeps_the_keys_of_its_kind(problem, keys):
    line = json.loads(json_line(Outcome("stopped", "unknown", problem)))
    assert [line[key] for key in keys] == [None, None]


def test_options_may_be_numpy_numbers(tmp_path, monkeypatch):
    monkeypatch.setenv("DERIVE_CACHE", str(tmp_path))
    numbers = {"timeout": np.float32(20), "seed": np.int64(1), "jobs": np.int64(1)}
    assert derive.check(derive.Claim("k*x^2 >= 0"), set={"k": np.int64(2)}, **numbers)
