"""The best order of a bound in n. A sum of powers has the order of its largest term, so in logarithms
this is a linear programme whose coefficients are the parameters.
"""

from derive.solve.rates.problem import RateProblem
from derive.solve.rates.result import Rate, RateComparison, Regime
from derive.solve.rates.solver import compare_rates, fixed_point, rate, solve_rate

__all__ = [
    "Rate",
    "RateComparison",
    "RateProblem",
    "Regime",
    "compare_rates",
    "fixed_point",
    "rate",
    "solve_rate",
]
