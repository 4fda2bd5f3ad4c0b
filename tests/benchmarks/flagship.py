"""Time the shipped paper: python tests/benchmarks/flagship.py

The target is the whole paper from cold in 20 s on two cores.
"""

import json
import subprocess
import sys
from collections import Counter
from time import perf_counter

DERIVE = [sys.executable, "-c", "from derive.cli import main; main()"]
BOUND = "alpha=1 C_M=2 B=1 r=1 lambda=0.05 failure=0.01"


def timed(label, command):
    started = perf_counter()
    output = subprocess.run(command, capture_output=True, text=True).stdout
    print(f"{label}: {perf_counter() - started:.2f} s")
    return output


if __name__ == "__main__":
    timed("import SymPy", [sys.executable, "-c", "import sympy"])
    timed(
        "import SymPy and build the paper", [sys.executable, "-c", "from derive.classification import paper"]
    )
    timed("derive bound", [*DERIVE, "bound", "theorem-1", *(f"--set={each}" for each in BOUND.split())])
    output = timed("derive check, cold", [*DERIVE, "check", "--json", "--no-cache", "--jobs", "2"])
    lines = [json.loads(line) for line in output.splitlines()]
    print(dict(Counter(line["verdict"] for line in lines)))
    for line in sorted(lines, key=lambda line: -line.get("seconds", 0))[:5]:
        print(f"  {line['seconds']:.2f} s  {line['name']}")
