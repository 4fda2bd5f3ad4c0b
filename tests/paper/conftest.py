import pytest

from derive.paper.manuscript.document import load_manuscript


@pytest.fixture
def load(tmp_path):
    def load(text, **others):
        for name, content in {"paper": text, **others}.items():
            (tmp_path / f"{name}.tex").write_text(content, encoding="utf-8", newline="")
        return load_manuscript(tmp_path / "paper.tex").entries

    return load
