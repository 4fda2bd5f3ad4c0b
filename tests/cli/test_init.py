import json

from click.testing import CliRunner

from derive.cli.init import command
from derive.paper.manuscript.document import load_manuscript

TEXT = r"""% derive: assume 0 < p < 1
\[ p(1-p) \le \frac{x^2 + 1}{4} \label{eq:variance} \]
\[ \mathbb{E} X \le 1 \]
\[ t = \log(1/p) \]
"""


def init(tmp_path, *options):
    (tmp_path / "paper.tex").write_text(TEXT)
    result = CliRunner().invoke(command, [str(tmp_path / "paper.tex"), *options])
    assert (result.exit_code, (tmp_path / "paper.tex").read_text()) == (0, TEXT)
    return result.output


def test_it_lists_what_it_can_read(tmp_path):
    output = init(tmp_path)
    assert "paper.tex:2: eq:variance\n  reads as   p*(1 - p) <= (x^2 + 1)/4\n  variables  p, x\n" in output
    assert "paper.tex:3" not in output
    assert "2 of 3 displays" in output


def test_all_says_why_a_display_is_not_read(tmp_path):
    assert r"not read   \mathbb" in init(tmp_path, "--all")


def test_its_comments_work_once_filled_in(tmp_path):
    claim, definition = map(json.loads, init(tmp_path, "--json").splitlines())
    assert definition["comments"] == ["% derive: assume let t = log(1/p)"]
    comments = "\n".join(claim["comments"]).replace("...", "x > 0")
    (tmp_path / "paper.tex").write_text(TEXT.replace("\n", f"\n{comments}\n", 1))
    [entry] = load_manuscript(tmp_path / "paper.tex").entries
    assert (entry.name, str(entry.item)) == ("eq:variance", "p*(1 - p) <= (x^2 + 1)/4 for 0 < p < 1, x > 0")


def test_it_points_out_a_power_that_may_be_an_iterate(tmp_path):
    (tmp_path / "paper.tex").write_text(r"\[ w^{s+1} \le w^s \] \[ w^2 \le 2^t + w^\alpha \]")
    output = CliRunner().invoke(command, [str(tmp_path / "paper.tex")]).output
    assert output.count("in doubt") == 1
    assert "in doubt   w^s is read as a power" in output
