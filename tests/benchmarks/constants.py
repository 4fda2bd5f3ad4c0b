"""Time `derive constants` for the whole paper on four-parameter ranges and on a 10,000-point grid.

python tests/benchmarks/constants.py
"""

import subprocess
import sys
import time

RUNS = {
    "alpha, C_M, B, r": ("alpha=1/2..4 C_M=16..100 B=1..10 r=1/2..2", "--json"),
    "kappa, c_M, rho, B": ("kappa=1..3 c_M=1/10..1 rho=1/10..9/10 B=1..10 c_mu=1 C_bar=1", "--json"),
    "alpha, C_M, beta, L": ("alpha=1/2..4 C_M=16..100 beta=1..3 L=1..10 d=2", "--json"),
    "grid as CSV": ("alpha=1/2..4 C_M=16..100 B=1 r=1", "--grid 100 --format csv"),
    "grid as JSON": ("alpha=1/2..4 C_M=16..100 B=1 r=1", "--grid 100 --json"),
}

if __name__ == "__main__":
    for label, (settings, options) in RUNS.items():
        arguments = [*(f"--set={setting}" for setting in settings.split()), *options.split()]
        call = [sys.executable, "-c", "from derive.cli import main; main()", "constants", *arguments]
        started = time.perf_counter()
        status = subprocess.run(call, stdout=subprocess.DEVNULL, check=False).returncode
        print(f"{label}: {time.perf_counter() - started:.2f} s, exit status {status}")
