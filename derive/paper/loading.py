"""Load any kind of file as a Paper, and share settings among several."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from derive.errors import InputError
from derive.formula.claim import Claim
from derive.formula.reading import Formula
from derive.paper.claim_file import ENTRY_KINDS, check_keys, parse_document, read_entries
from derive.paper.model import Paper
from derive.paper.parts import Entry
from derive.paper.settings import Settings, read_settings, require_known
from derive.paper.statement import Statement
from derive.paper.storage import inputs, read_source

# A Claim, a problem, a Paper, a Statement, a file's path, or a list of these.
Target = Any


def _load_toml(path: Path) -> Paper:
    text = read_source(path)
    document = parse_document(text, path)
    if document.keys() <= ENTRY_KINDS.keys():
        paper = Paper(path.name, file=str(path))
    else:
        from derive.paper.model_file import MODEL_KEYS, read_model

        try:
            check_keys(document, [*ENTRY_KINDS, *MODEL_KEYS])
        except InputError as error:
            raise error.within(str(path)) from None
        paper = read_model(document, text, path)
    paper.entries += read_entries(document, text, path)
    return paper


def _load_manuscript(path: Path) -> Paper:
    from derive.paper.manuscript.document import load_manuscript

    return load_manuscript(path)


def _load_python(path: Path) -> Paper:
    from derive.paper.python_model import load_python_model

    paper = load_python_model(path)
    # It may have imported the modules beside it.
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    inputs.update(Path(file) for file in files if isinstance(file, str))
    return paper


LOADERS = {".toml": _load_toml, ".tex": _load_manuscript, ".py": _load_python}


def load(path: str | PathLike[str]) -> Paper:
    """A claim file or model (.toml), a manuscript (.tex), or a model in Python (.py), which is run."""
    file = Path(path)
    if file.suffix.lower() not in LOADERS:
        raise InputError(f"expected a file whose name ends in {', '.join(LOADERS)}", (str(file),))
    paper = LOADERS[file.suffix.lower()](file)
    if not (paper.statements or paper.entries):
        raise InputError("there is nothing to check in it", (str(file),))
    return paper


def papers_of(target: Target) -> Iterator[Paper]:
    if isinstance(target, Paper):
        yield target
    elif isinstance(target, Statement):
        yield target.paper.select(target.id)
    elif isinstance(target, str | PathLike):
        yield load(target)
    elif isinstance(target, Claim) or hasattr(target, "setting"):
        yield Paper(entries=[Entry(target.name, target)])
    elif isinstance(target, Iterable) and not isinstance(target, bytes):
        yield from (paper for each in target for paper in papers_of(each))
    else:
        raise InputError(f"expected a claim, a paper, a statement or a file, not {type(target).__name__}")


def with_settings(papers: Sequence[Paper], sources: Iterable[str] | Mapping[str, Formula]) -> list[Paper]:
    """Give each paper the settings whose names it has. A name that none has is an error."""
    if not (settings := read_settings(sources)):
        return list(papers)
    require_known(settings, frozenset[str]().union(*(paper.names for paper in papers)))
    return [with_own_settings(paper, settings) for paper in papers]


def with_own_settings(paper: Paper, settings: Settings) -> Paper:
    names = paper.names
    return paper.set({name: setting for name, setting in settings.items() if name in names})
