"""Save proofs in a folder, one JSON file each, and keep the folder true to the files that they are from."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from derive.paper.model import Paper
from derive.paper.outcome import Outcome
from derive.paper.runner import tasks_of
from derive.report.files import SIGNATURE, file_stem, is_ours, remove_file, write_file


def _digest(*texts: str) -> str:
    return sha256(json.dumps(texts).encode()).hexdigest()[:10]


def _content(outcome: Outcome) -> str:
    return _digest(repr(outcome.item))


class ProofFolder:
    """A file is NAME.SOURCE.CONTENT.json, the last two being hashes, so no two claims share one."""

    def __init__(self, folder: Path, papers: Sequence[Paper], force: bool) -> None:
        self.folder, self.force = folder, force
        self.papers = [(p, self._source(p), [task.outcome for task in tasks_of([p])]) for p in papers]
        self.sources: dict[tuple[str, str], set[str]] = {}
        for _, source, blanks in self.papers:
            for blank in blanks:
                self.sources.setdefault((blank.name, _content(blank)), set()).add(source)

    def _source(self, paper: Paper) -> str:
        """The same from any working folder, and after the project is moved."""
        where = paper.title
        if paper.file:
            where = os.path.realpath(paper.file)
            with suppress(ValueError):  # on another drive
                where = Path(os.path.relpath(where, self.folder.resolve())).as_posix()
        return _digest(where, *sorted(map(str, paper.settings.values())))

    def remove_stale(self) -> Iterator[Path]:
        """Remove the proofs of claims that their papers no longer make, giving each file."""
        for paper, source, blanks in self.papers:
            if not (paper.file or paper.title):  # A typed claim has no earlier version.
                continue
            current = {(file_stem(blank.name), _content(blank)) for blank in blanks}
            names = {name for name, _ in current}
            for file in sorted(self.folder.glob(f"*.{source}.*.json")):
                name, _, content, *_ = file.name.split(".")
                if (name, content) not in current and (paper.is_whole or name in names) and is_ours(file):
                    remove_file(file)
                    yield file

    def save(self, outcome: Outcome) -> None:
        content = _content(outcome)
        for index, proof in enumerate(outcome.proofs):  # An extremum has several.
            text = json.dumps({"generator": SIGNATURE} | proof.to_json())
            ending = f"{index + 1}.json" if index else "json"
            for source in self.sources[outcome.name, content]:
                name = f"{file_stem(outcome.name)}.{source}.{content}.{ending}"
                write_file(self.folder / name, text + "\n", self.force)
