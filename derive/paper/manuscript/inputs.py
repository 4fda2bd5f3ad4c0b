r"""Which file a command such as \input or \subimport brings in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from derive.formula.latex.tokens import Stream, Token, joined
from derive.paper.manuscript.macros import Macros

PACKAGES = (r"\usepackage", r"\RequirePackage")
IF_EXISTS = r"\InputIfFileExists"
_IMPORTS = (r"\import", r"\inputfrom", r"\includefrom")
_SUBIMPORTS = (r"\subimport", r"\subinputfrom", r"\subincludefrom")
_PLAIN = (r"\input", r"\include", r"\subfile", r"\subfileinclude", r"\includestandalone", IF_EXISTS)
INPUTS = frozenset([*PACKAGES, *_IMPORTS, *_SUBIMPORTS, *_PLAIN])


@dataclass(frozen=True)
class Input:
    name: str
    path: Path | None  # None if there is no such file
    folders: tuple[Path, ...]  # where its own inputs are looked for; the manuscript's folder is the last


def _name(command: Token, stream: Stream, macros: Macros) -> str:
    if stream.peek() == "{":
        written = stream.argument(command)
    else:
        written = []
        while stream.pending and not re.match(r"[\s\\%{}]", stream.pending[-1].text):
            written.append(stream.pop())
    return "".join(joined(macros[t.text].body) if t.text in macros else t.text for t in written).strip(' "')


def inputs(
    command: Token, stream: Stream, macros: Macros, folders: tuple[Path, ...], beside: Path
) -> Iterator[Input]:
    """Take the command's arguments. `beside` is the folder of the file that it is in."""
    stream.skip("*")
    stream.option(command)
    searched = (*folders, beside)  # TeX's rule, then that of subfiles
    if command.text in (*_IMPORTS, *_SUBIMPORTS):
        folder = _name(command, stream, macros)
        starts = (folders[-1],) if command.text in _IMPORTS else (folders[0], beside)
        searched = tuple(start / folder for start in starts)
    names = _name(command, stream, macros)
    is_package = command.text in PACKAGES
    for name in reversed(names.split(",")) if is_package else [names]:
        endings = [".sty"] if is_package else [".tex", ""]
        places = ((start, start / (name.strip() + ending)) for start in searched for ending in endings)
        start, path = next((place for place in places if os.path.isfile(place[1])), (beside, None))
        if path and command.text.startswith(r"\subfile"):
            start = path.parent
        elif command.text not in (*_IMPORTS, *_SUBIMPORTS):
            start = folders[0]
        yield Input(name, path, (start, *folders) if start != folders[0] else folders)
