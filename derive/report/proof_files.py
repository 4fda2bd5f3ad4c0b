"""Save proofs in a folder, one JSON file each."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from derive.paper.outcome import Outcome
from derive.report.files import SIGNATURE, file_stem, write_file


class ProofFolder:
    def __init__(self, folder: Path, force: bool) -> None:
        self.folder, self.force = folder, force
        self.uses: Counter[str] = Counter()

    def save(self, outcome: Outcome) -> None:
        stem = file_stem(outcome.name)
        for proof in outcome.proofs:
            # An extremum has several proofs, and two files may have entries of one name.
            self.uses[stem] += 1
            name = f"{stem}.json" if self.uses[stem] == 1 else f"{stem}.{self.uses[stem]}.json"
            text = json.dumps({"generator": SIGNATURE} | proof.to_json())
            write_file(self.folder / name, text + "\n", self.force)
