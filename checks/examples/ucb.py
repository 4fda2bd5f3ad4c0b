"""The regret of the upper confidence bound algorithm, with its constants: a second model, in Python."""

import derive

paper = derive.Paper(
    "The regret of UCB",
    r"There are $k$ arms with $\sigma$-subgaussian rewards, and $n$ rounds. After $s$ pulls an arm's index "
    r"is its mean reward plus $\sigma \sqrt{4 \log(n)/s}$. The algorithm pulls an arm with the greatest "
    "index.",
    notation={"gap": r"\Delta"},
)
paper.parameter("sigma", "sigma > 0", "the scale of the noise")
paper.parameter("n", "n >= 2", "the number of rounds", integer=True)
WIDTH = "sigma*sqrt(4*log(n)/s)"

tail = paper.statement("tail", "The subgaussian tail")
tail.parameter("lambda", "lambda > 0", "the deviation")
tail.constant("c", "1/(2*sigma^2)", "the constant in the exponent", range="c > 0")
tail.cite(
    "chernoff",
    r"A mean of $s$ rewards exceeds its expectation by $\lambda$ with probability at most "
    r"$\exp(-c s \lambda^2)$, and likewise falls short of it.",
    "the Cramér-Chernoff method",
)
tail.bound("exp(-c*n*lambda^2)", text="for a mean of $n$ rewards")

pulls = paper.statement(
    "pulls", "Pulls of a worse arm", r"An arm that is worse than the best by $\Delta$ satisfies (1)."
)
pulls.equation(1, r"$E T \le 3 + A \log(n)/\Delta^2$")
pulls.take("tail", "c")
pulls.parameter("gap", "gap > 0", "how much worse the arm is")
enough = derive.solve_for("A", f"{WIDTH} == gap/2", "s = A*log(n)/gap^2")
pulls.constant("A", enough, "the constant of (1)", range="A > 0")
enough_pulls = "s >= A*log(n)/gap^2"
pulls.step("optimism", f"exp(-c*s*({WIDTH})^2) <= 1/n^2", "s >= 1", "The best arm's index is rarely too low.")
pulls.step(
    "width", f"{WIDTH} <= gap/2", enough_pulls, "After enough pulls the width is at most half the gap,"
)
pulls.step(
    "deviation", "exp(-c*s*(gap/2)^2) <= 1/n^2", enough_pulls, "and the mean is rarely off by the other half."
)
pulls.argue(
    "good-event",
    "Unless one of these $n + 1$ rare events occurs, the arm is not pulled again. Otherwise $T$ is at "
    "most $n$.",
    use="tail optimism width deviation",
)
pulls.step(
    "mean",
    "ceil(x) + n*(n + 1)/n^2 <= x + 1 + (1 + 1/n) <= 3 + x",
    "x > 0",
    r"Add the two cases, with $x = A \log(n)/\Delta^2$.",
)

regret = paper.statement(
    "regret", "Regret", r"The regret is at most $C \sqrt{k n \log n}$ plus three times the sum of the gaps."
)
regret.take("pulls", "A")
regret.parameter("k", "k >= 2", "the number of arms", integer=True)
regret.rate("R_n", derive.rate("n*g + log(n)/g", over="g"), "the order of the regret")
total, best = "n*g + A*k*log(n)/g", ("g", derive.solve_for("g", "n*g == A*k*log(n)/g"))
regret.constant(
    "C", derive.solve_for("C", f"{total} == C*sqrt(k*n*log(n))", [best]), "the constant of the regret"
)
regret.step(
    "one-arm", "gap*(3 + A*log(n)/gap^2) <= 3*gap + A*log(n)/g", "gap >= g > 0", "The regret of one arm."
)
regret.argue(
    "split", "Arms with a gap below $g$ cost at most $ng$ together. Add up the others.", use="pulls one-arm"
)
regret.step("balance", f"{total} <= C*sqrt(k)*R_n", text="Choose $g$ to balance the two.", let=[best])
