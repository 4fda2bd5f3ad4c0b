import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from derive.cli.group import main
from derive.report.graph import Node, graph_svg
from derive.report.mathml import prose_html

MODEL = r"""
title = 'A <script>alert(1)</script> title'
text = 'With $\text{<img src=x>} \href{https://example.org}{x}$ in it.'

[[claim]]
name = "<script>alert(2)</script>"
given = "0 < x <= 1"
show = "sqrt(x)/2 <= 1/x"

[[claim]]
name = "false"
given = "x > 0"
show = "log(1 + x) <= x/2"
use = "<script>alert(2)</script>"

[[claim]]
name = "unreadable"
show = "x <b>"
"""
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def report(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "claims.toml").write_text(MODEL)
    run = report(folder / "claims.toml", "kl-chi2", "-o", folder / "report.html")
    assert (run.exit_code, run.stderr.count("\n")) == (2, 1)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_it_holds_proofs_counterexamples_and_the_graph(page):
    for expected in ("<summary>Proof", "<mfrac>", 'class="graph"', "<img alt", "kl-chi2", "1 refuted"):
        assert expected in page


def test_it_fetches_nothing_and_names_stay_text(page):
    elements = Elements(page).found
    ids = {f"#{attributes['id']}" for _, attributes in elements if "id" in attributes}
    assert "&lt;script&gt;alert(2)" in page
    for tag, attributes in elements:
        assert tag not in ("script", "link", "iframe")
        assert attributes.get("src", "data:").startswith("data:")
        assert "href" not in attributes or attributes["href"] in ids


def test_it_does_not_overwrite_a_foreign_file(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert report("kl-chi2", "-o", tmp_path / "index.html").exit_code == 2
    assert (tmp_path / "index.html").read_text() == "mine"


def test_broken_latex_is_shown_as_written():
    assert prose_html(r"a < $\left( x^$") == r"a &lt; <code>\left( x^</code>"


def test_the_graph_puts_users_below_and_leaves_out_implied_edges():
    needs = {"a": (), "b": ("a",), "c": ("a", "b"), "alone": ()}
    svg = graph_svg([Node(name, name, "proved", "proved", rests) for name, rests in needs.items()])
    heights = {name: int(y) for y, name in re.findall(r'y="(\d+)">(\w+)</text>', svg)}
    assert heights["a"] < heights["b"] < heights["c"]
    assert svg.count("<path") == 2


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_browser_typesets_it(page, tmp_path):
    # The page forbids scripts, so one in a frame around it does the measuring.
    (tmp_path / "report.html").write_text(page, encoding="utf-8")
    (tmp_path / "frame.html").write_text("""<iframe src="report.html" width="1100" height="800" onload="
        const page = this.contentDocument, box = element => element.getBoundingClientRect();
        const [top, bottom] = [...page.querySelector('.formula mfrac').children].map(box);
        const fill = tone => getComputedStyle(page.querySelector(`.graph .${tone} rect`)).fill;
        document.title = [
            top.bottom <= bottom.top,
            page.images.length > 0 && [...page.images].every(image => image.naturalWidth > 0),
            fill('proved') != fill('failed'),
            page.documentElement.scrollWidth <= 1100,
        ].join(' ')"></iframe>""")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [CHROMIUM, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'profile'}"]
    run = subprocess.run(
        [*command, (tmp_path / "frame.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    assert "<title>true true true true</title>" in run.stdout
