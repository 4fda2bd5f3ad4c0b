import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive import InputError, Status, check
from derive.cli import main
from derive.paper.loading import load

EXAMPLES = Path(__file__).parents[2] / "checks" / "examples"
START = '[[statement]]\nid = "s"\n'


def written(tmp_path, text, name="model.toml"):
    path = tmp_path / name
    path.write_text(text, encoding="utf-8")
    return path


def test_the_two_forms_of_the_example_agree():
    def summary(paper):
        constants = [(c.statement, c.name, str(c.closed_form)) for c in paper.constants]
        return constants, [(s.name, s.kind, s.rests_on) for s in paper.steps], paper.notation

    in_python, in_toml = (summary(load(EXAMPLES / name)) for name in ("ucb.py", "ucb.toml"))
    assert in_python == in_toml
    assert {("pulls", "A", "16*sigma^2"), ("regret", "C", "8*sigma")} <= set(in_python[0])


@pytest.mark.parametrize("name", ["ucb.py", "ucb.toml"])
def test_the_example_is_proved_and_a_smaller_constant_is_refuted(name):
    paper = load(EXAMPLES / name)
    outcomes = check(paper, cache=False)
    assert outcomes.ok
    assert paper["regret"].status(outcomes.verdicts) == Status.CONDITIONAL
    assert check(paper["pulls"], set={"A": "15*sigma^2"}, cache=False)["pulls/width"].verdict == "refuted"


def test_routes_cases_and_loose_claims_in_one_file(tmp_path):
    text = """
    routes = ["rough", "fine"]
    given = "x < 1"
    parameter = [{ name = "p", range = "p >= 1" }]
    [[statement]]
    id = "s"
    constant = [
        { name = "c", solves = { rough = "c*p == 2", fine = "c*p == 1" } },
        { name = "c", formula = 0, when = "p=inf" },
        { name = "level", fixed_point = "d = sqrt(d/p)", over = "d", large = "p" },
    ]
    step = [{ name = "small", show = "c*x <= 2" }]
    [[claim]]
    name = "loose"
    show = "1 < 2"
    """
    paper = load(written(tmp_path, text))
    assert [str(c.formula) for c in paper.constants if c.name == "c"] == ["2/p", "1/p"]
    assert str(paper.set(p="inf").steps[0].claim) == "c*x <= 2 for x < 1, where c = 0"
    assert [entry.name for entry in paper.entries] == ["loose"]


def test_a_bad_step_costs_only_itself_and_the_status(tmp_path):
    steps = (
        '[[statement.step]]\nname = "bad"\nshow = "1 <"\n[[statement.step]]\nname = "good"\nshow = "1 < 2"\n'
    )
    paper = load(written(tmp_path, START + steps))
    (entry,) = paper.select("s").entries
    assert (entry.name, entry.line, type(entry.item)) == ("s/bad", 3, InputError)
    assert paper["s"].status({"s/good": "proved"}) == Status.OPEN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + 'titel = "x"', r"model.toml:1: s: unknown key 'titel'; did you mean 'title'"),
        ('[[statement]]\ntitle = "x"', "'id' is missing"),
        ('[statement]\nid = "s"', "double brackets"),
        ("title = 3\n" + START, "title: expected text"),
        ('notation = "x"\n' + START, "expected a table"),
        ("notation = { x = 1 }\n" + START, "expected text"),
        (START + 'text = "$\\theta$"', "single quotes"),
        (START + '[[statement.constant]]\nname = "c"', r":3: c: a constant has exactly one of"),
        (START + '[[statement.constant]]\nname = "c"\nformula = "2*y"', "'y' is no parameter"),
        (START + '[[statement.constant]]\nname = "c"\nformula = ["1"]', "one formula"),
        (START + '[[statement.constant]]\nname = "c"\nformula = {}', "needs a formula"),
        (START + '[[statement.constant]]\nname = "c"\nformula = "1"\nlet = "x = 1"', "unknown key 'let'"),
        (START + '[[statement.parameter]]\nname = "n"\ninteger = "n"', "true or false"),
        (START + '[[statement.take]]\nfrom = "t"\nnames = "c"', "no earlier statement"),
        (START + START, "two statements"),
    ],
)
def test_a_fault_in_a_declaration_has_its_place_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(written(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "must define `paper"),
        ("x = 1\n1/0", r"model.py:2: ZeroDivisionError"),
        ("x = (", r"model.py:1: SyntaxError"),
        ("import sys\nsys.exit(0)", r"model.py:2: SystemExit"),
        ("import derive\nderive.Paper().statement('s').step('a', '1 <')", r"model.py:2: show: column 4"),
    ],
)
def test_a_fault_in_a_python_model_has_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(written(tmp_path, text, "model.py"))


def test_what_a_python_model_prints_stays_out_of_the_json(tmp_path):
    text = "import derive\nprint(1)\npaper = derive.Paper()\npaper.statement('s').cite('c', 'So.', 'Book')"
    result = CliRunner().invoke(main, ["check", str(written(tmp_path, text, "model.py")), "--json"])
    assert json.loads(result.stdout)["verdict"] == "cited"


def test_show_prints_the_statement_its_verdicts_and_what_it_rests_on():
    result = CliRunner().invoke(main, ["show", str(EXAMPLES / "ucb.toml"), "1", "--no-cache"])
    for part in (
        "pulls: Pulls of a worse arm",
        "(1) E T ≤ 3",
        "A = 16*sigma^2",
        "proved    width",
        "Rests on\n  tail",
    ):
        assert part in result.output
    assert result.output.endswith(f"Status: {Status.CONDITIONAL}\n")
