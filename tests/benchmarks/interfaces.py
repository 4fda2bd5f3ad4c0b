"""Time each way into derive against its target: python tests/benchmarks/interfaces.py [PART ...]

Needs a POSIX system. Each figure is wall time, the least of several runs where runs are short.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from time import perf_counter

DERIVE = [sys.executable, "-c", "from derive.cli import main; main()"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
# Steps of the usual kinds, as (given, plain syntax, LaTeX). K makes each claim differ from all the others.
STEPS = [
    ("x > 0", "log(1 + K*x) <= K*x", r"\log(1 + K x) \le K x"),
    ("x >= 0", "exp(K*x) >= 1 + K*x + (K*x)^2/2", r"e^{K x} \ge 1 + K x + \frac{(K x)^2}{2}"),
    ("a > 0; b > 0", "sqrt(K*a + b) <= sqrt(K*a) + sqrt(b)", r"\sqrt{K a + b} \le \sqrt{K a} + \sqrt{b}"),
    ("0 < d <= 1; s > 0", "d^(K + s) <= d^(s/(1 + s))", r"d^{K + s} \le d^{s/(1 + s)}"),
    ("x >= 0", "log(1 + K*x) >= 2*K*x/(2 + K*x)", r"\log(1 + K x) \ge \frac{2 \cdot K x}{2 + K x}"),
    ("0 < p < 1; n >= K", "(1 - p)^n <= exp(-n*p)", r"(1 - p)^n \le e^{-n p}"),
    ("0 < t <= 1; x > 0", "(K + x)^t <= K^t + x^t", r"(K + x)^t \le K^t + x^t"),
    (
        "0 < p < 1; 0 < q < 1",
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) <= (p - q)^2/(q*(1 - q)) + 1/K",
        r"p\log\frac{p}{q} + (1-p)\log\frac{1-p}{1-q} \le \frac{(p-q)^2}{q(1-q)} + \frac{1}{K}",
    ),
]


def steps(count):
    for index in range(count):
        yield [part.replace("K", str(2 + index // len(STEPS))) for part in STEPS[index % len(STEPS)]]


def claim_file(count):
    path = Path(f"claims-{count}.toml")
    entries = (
        f'[[claim]]\ngiven = {json.dumps(g.split("; "))}\nshow = "{show}"\n' for g, show, _ in steps(count)
    )
    path.write_text("".join(entries))
    return path


def run(command, **options):
    """Seconds, the peak megabytes of any one process, and the output."""
    started = perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    output = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return perf_counter() - started, megabytes, output.strip()


def best(command, runs=7):
    return min(run(command)[0] for _ in range(runs))


def show(what, value, target=None, unit="s"):
    aim = "" if target is None else f"  target {target:.3f}: {'met' if value <= target else 'MISSED'}"
    print(f"{what:62}{value:9.3f} {unit:2}{aim}", flush=True)


def startup():
    show("derive --help", best([*DERIVE, "--help"]), 3 * best([sys.executable, "-c", "pass"]) + 0.1)
    prove = [*DERIVE, "prove", "log(1+x) <= x", "--given", "x > -1", "--no-cache"]
    show("derive prove, one line", best(prove), 2 * best([sys.executable, "-c", "import sympy"]))


def scale():
    small, large = (run([*DERIVE, "check", claim_file(count), "--no-cache"]) for count in (200, 2000))
    show(f"200 claims ({small[2].splitlines()[-1]})", small[0])
    show(f"2,000 claims ({large[2].splitlines()[-1]})", large[0], 11 * small[0])
    show("largest process, 200 claims", small[1], unit="MB")
    show("largest process, 2,000 claims", large[1], 500, "MB")


def display(name, latex, comments):
    return "".join(f"% derive: {each}\n" for each in (*comments, f"check {name}")) + f"\\[ {latex} \\]\n"


def simple_displays():
    for index, (given, _, latex) in enumerate(steps(200)):
        yield display(f"step-{index}", latex, [f"given {each}" for each in given.split("; ")])


def realistic_displays():
    """The true claims of the prover's benchmarks. Each further copy has its variables renamed."""
    from derive import Claim
    from derive.formula.latex.printer import to_latex
    from derive.formula.tree import variable

    files = (Path(__file__).with_name(name) for name in ("claims.toml", "unseen.toml"))
    tables = [t for file in files for t in tomllib.loads(file.read_text())["claim"] if t["truth"] == "true"]
    for index in range(200):
        copy, position = divmod(index, len(tables))
        claim = Claim(
            **{k: v for k, v in tables[position].items() if k in ("show", "given", "integer", "let")}
        )
        letters = zip(claim.variables, "uvwxyzabcpqrst", strict=False) if copy else ()
        names = {variable(name): variable(f"{letter}_{copy}") for name, letter in letters}
        comments = [f"given {hypothesis.replace(names)}" for hypothesis in claim.hypotheses]
        comments += [f"integer {names.get(variable(name), name)}" for name in claim.integer]
        yield display(f"step-{index}", to_latex(claim.conclusion.replace(names)), comments)


def recheck():
    for label, displays in (("simple", simple_displays), ("realistic", realistic_displays)):
        path = Path(f"{label}.tex")
        command, (first, *others) = [*DERIVE, "check", path], displays()
        path.write_text("".join([first, *others]))
        cold, _, output = run(command)
        show(f"{label} manuscript, cold ({output.splitlines()[-1]})", cold)
        path.write_text("".join([first.replace(r" \]", r" + 0 \]"), *others]))
        warm = run(command)[0]
        show(f"  after one edit ({warm / cold:.3f} of that)", warm, cold / 10)


def api():
    import derive

    started = perf_counter()
    derive.prove("x^2 >= 0")
    show("derive.prove, first call with imports", perf_counter() - started)
    started = perf_counter()
    solving = sum(derive.prove(f"x^2 + {k} >= 0").seconds for k in range(100))
    show("derive.prove, each later call", (perf_counter() - started) * 10, unit="ms")
    show("  of which solving", solving * 10, unit="ms")


def plugin():
    Path("test_other.py").write_text("def test_other():\n    assert 1 + 1 == 2\n")
    without = best([*PYTEST, "test_other.py", "-p", "no:derive"])
    show("pytest on other tests, without the plugin", without)
    show("pytest on other tests, with it", best([*PYTEST, "test_other.py"]))
    seconds, _, output = run([*PYTEST, claim_file(200), "--derive-no-cache"])
    show(f"pytest on 200 claims ({output.splitlines()[-1]})", seconds)


def limits():
    enormous = {"9^9^9^9": "9^9^9^9", "factorial(10^12)": "factorial(10^12)"}
    enormous["100,000 brackets"] = "(" * 100_000 + "x" + ")" * 100_000
    for label, formula in enormous.items():
        for relation in ("> 1", "< 1", "> x"):
            Path("big.toml").write_text(f'[[claim]]\nshow = "{formula} {relation}"\n')
            seconds, _, output = run(
                [*DERIVE, "check", "big.toml", "--json", "--no-cache"],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
            )
            show(f"{label} {relation} in 2 GB ({json.loads(output.splitlines()[-1])['verdict']})", seconds, 5)


PARTS = {part.__name__: part for part in (startup, limits, recheck, scale, plugin, api)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["DERIVE_CACHE"] = str(Path(folder, "cache"))
        # As installed: with compiled modules.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
