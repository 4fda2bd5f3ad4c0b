"""The notebooks run, call only the public API, and are stored without outputs."""

import ast
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import derive
from derive import classification

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
PUBLIC = {
    "derive": derive.__all__,
    "derive.classification": classification.__all__,
    "fractions": ["Fraction"],
}
LOGIC = (ast.FunctionDef, ast.ClassDef, ast.Lambda, ast.For, ast.While, ast.If, ast.Try, ast.comprehension)
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_manual_lists_each_notebook():
    manual = (Path(__file__).parents[1] / "docs" / "experiments.md").read_text(encoding="utf-8")
    assert len(NOTEBOOKS) == manual.count(".ipynb") > 0
    assert all(path.name in manual for path in NOTEBOOKS)


@each_notebook
def test_no_outputs_no_logic_and_only_public_names(path):
    cells = code_cells(nbformat.read(path, as_version=4))
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    for node in ast.walk(ast.parse("\n".join(cell.source for cell in cells))):
        assert not isinstance(node, LOGIC)
        if isinstance(node, ast.Import):
            assert [alias.name for alias in node.names] == ["derive"]
        if isinstance(node, ast.ImportFrom):
            assert {alias.name for alias in node.names} <= set(PUBLIC[node.module])
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "derive":
            assert node.attr in PUBLIC["derive"]


@each_notebook
def test_each_cell_runs_and_shows_one_result(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in code_cells(notebook):
        assert [output.output_type for output in cell.outputs] == ["execute_result"], cell.source
        assert ("image/svg+xml" in cell.outputs[0].data) == cell.source.endswith(".figure")
