"""From a command's `[ID|FILE ...]` and --set to papers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from derive.errors import InputError, suggestion
from derive.paper.loading import LOADERS, load, with_settings
from derive.paper.model import Paper
from derive.paper.parts import Entry


def is_file(target: str) -> bool:
    return Path(target).suffix.lower() in LOADERS


def _flagship() -> Paper:
    from derive.classification import paper

    return paper


def _entries_named(paper: Paper, name: str) -> list[Entry]:
    return [entry for entry in paper.entries if entry.name == name or entry.name.startswith(f"{name}/")]


def _has_statement(paper: Paper, id: str) -> bool:
    with suppress(InputError):
        return bool(paper[id])
    return False


def _has(paper: Paper, id: str) -> bool:
    return _has_statement(paper, id) or bool(_entries_named(paper, id))


def _narrowed(paper: Paper, ids: Sequence[str]) -> Paper:
    if not (mine := [id for id in ids if _has(paper, id)]):
        return paper
    narrowed = paper.select(*(id for id in mine if _has_statement(paper, id)))
    named = {entry.name for id in mine for entry in _entries_named(paper, id)}
    narrowed.entries = [entry for entry in paper.entries if entry.name in named]
    return narrowed


def load_targets(targets: Sequence[str], settings: Iterable[str] = ()) -> list[Paper]:
    """With no target, the flagship paper. IDs narrow the files if any has one, or else the flagship."""
    ids = [target for target in targets if not is_file(target)]
    papers = [load(target) for target in dict.fromkeys(targets) if is_file(target)]
    elsewhere = [id for id in ids if not any(_has(paper, id) for paper in papers)]
    having = [paper for paper in papers if any(_has(paper, id) for id in ids)]
    selections = [_narrowed(paper, ids) for paper in having or papers]
    if elsewhere or not papers:
        flagship = _flagship()
        for id in (id for id in elsewhere if not _has(flagship, id)):
            if Path(id).exists():
                raise InputError(f"expected a file whose name ends in {', '.join(LOADERS)}", (id,))
            known = [s.id for paper in [*papers, flagship] for s in paper.statements]
            known += [entry.name for paper in papers for entry in paper.entries]
            raise InputError(f"there is no statement, equation or entry '{id}'{suggestion(id, known)}")
        selections.insert(0, _narrowed(flagship, elsewhere))
    return with_settings(selections, list(settings))
