"""Time the counterexample search on the false and undefined claims of labelled claim files.

    python tests/benchmarks/counterexamples.py FILE.toml ... [--peer ANSWERS.jsonl]

A claim's `truth` key is its label. `--peer` compares with the JSON lines of another tool.
"""

import argparse
import json
import statistics
import time
import tomllib
from pathlib import Path

from derive import Claim
from derive.search.counterexample import find_counterexample


def seconds_to_refute(entry, timeout):
    start = time.perf_counter()
    claim = Claim(entry["show"], entry.get("given", ()), entry.get("integer", ()), entry.get("let", ()))
    return time.perf_counter() - start if find_counterexample(claim, timeout, 0, thorough=True) else None


def describe(label, seconds):
    print(f"{label}: median {1000 * statistics.median(seconds):.1f} ms, total {sum(seconds):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--timeout", type=float, default=10)
    args = parser.parse_args()
    entries = [entry for path in args.files for entry in tomllib.loads(path.read_text("utf-8"))["claim"]]
    times = {
        e["name"]: seconds_to_refute(e, args.timeout) for e in entries if e["truth"] in ("false", "undefined")
    }
    found = {name: seconds for name, seconds in times.items() if seconds is not None}
    describe(f"found {len(found)} of {len(times)}", found.values())
    if args.peer:
        answers = map(json.loads, args.peer.read_text("utf-8").splitlines())
        peer = {a["name"]: a["seconds"] for a in answers if "witness" in a and a["name"] in found}
        describe(f"the peer, on the {len(peer)} that both found", peer.values())
        describe("derive, on the same", [found[name] for name in peer])
        print(f"median ratio {statistics.median(peer[name] / found[name] for name in peer):.1f}")


if __name__ == "__main__":
    main()
