"""Score `derive check`, or any command with its JSON output, on labelled claims.

    python tests/benchmarks/prover.py [FILE.toml ...] [--run COMMAND] [--timeout SECONDS]

A claim's `truth` key is its label. Exits 1 if an answer contradicts a label.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

ASSERTS = {"proved": "true", "refuted": "false", "undefined": "undefined", "vacuous": "vacuous"}


def answers(command, path, timeout):
    with tempfile.TemporaryDirectory() as empty_cache:
        call = [*shlex.split(command), "check", str(path), "--json", "--timeout", str(timeout)]
        done = subprocess.run(call, stdout=subprocess.PIPE, env=os.environ | {"DERIVE_CACHE": empty_cache})
    return {answer["name"]: answer for answer in map(json.loads, done.stdout.splitlines())}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[Path(__file__).with_name("claims.toml")])
    parser.add_argument("--run", default="derive")
    parser.add_argument("--timeout", type=float, default=10)
    options = parser.parse_args()
    labels, right, seconds, wrong = Counter(), Counter(), [], 0
    for path in options.files:
        found = answers(options.run, path, options.timeout)
        for claim in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]:
            answer = found.get(claim["name"], {})
            asserted = ASSERTS.get(answer.get("verdict"))
            labels[claim["truth"]] += 1
            if asserted == claim["truth"]:
                right[asserted] += 1
                seconds.append(answer["seconds"])
            else:
                # A claim with no admissible point is also true.
                contradicts = asserted is not None and (asserted, claim["truth"]) != ("true", "vacuous")
                wrong += contradicts
                print("wrong" if contradicts else "open", claim["name"])
    for label, count in sorted(labels.items()):
        print(f"{label}: {right[label]} of {count}")
    par2 = (sum(seconds) + 2 * options.timeout * (labels.total() - len(seconds))) / labels.total()
    print(f"wrong: {wrong}; median {statistics.median(seconds or [0]):.3f} s; PAR-2 {par2:.2f} s")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
