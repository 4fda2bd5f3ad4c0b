"""Time the rate solver on a claim file, and `derive latex` once no proof search is needed.

python tests/benchmarks/rates_and_latex.py [FILE.toml]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import derive
from derive.solve.rates import RateProblem, solve_rate


def time_rates(path):
    problems = [entry.item for entry in derive.load(path).entries if isinstance(entry.item, RateProblem)]
    rates = [solve_rate(problem) for problem in problems]
    seconds = [rate.seconds for rate in rates]
    print(f"rates: {sum(rate.solved for rate in rates)} of {len(rates)} solved", end="; ")
    print(f"median {statistics.median(seconds):.3f} s, longest {max(seconds):.3f} s")


def time_latex():
    with tempfile.TemporaryDirectory() as folder:
        call = [sys.executable, "-c", "from derive.cli import main; main()", "latex", "-o", folder]
        for label in ("cold", "warm", "warm", "warm"):
            started = time.perf_counter()
            subprocess.run(
                call, env=os.environ | {"DERIVE_CACHE": f"{folder}/cache"}, stdout=subprocess.DEVNULL
            )
            print(f"derive latex, {label}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    time_rates(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "solve" / "rates.toml")
    time_latex()
