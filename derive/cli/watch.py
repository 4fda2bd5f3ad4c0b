"""Run a check again whenever its sources are saved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import click
from watchfiles import DefaultFilter, watch

from derive.errors import InputError

# A manuscript reads these, from its folder and below, through \input and \usepackage.
_TEX_SOURCES = (".tex", ".sty")


def repeat_on_save(check: Callable[[], object], files: Sequence[Path]) -> None:
    if not files:
        raise InputError("--watch needs a file to watch")
    for file in files:
        if not file.is_file():
            raise InputError("there is no such file to watch", (str(file),))
    named = {file.resolve() for file in files}
    manuscripts = any(file.suffix.lower() == ".tex" for file in files)
    is_visible = DefaultFilter()
    # Folders are watched, because editors save by replacing the file.
    batches = watch(
        *{file.parent for file in named},
        watch_filter=lambda change, path: (
            Path(path) in named or (manuscripts and path.endswith(_TEX_SOURCES) and is_visible(change, path))
        ),
        recursive=manuscripts,
        rust_timeout=100,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    # The first, empty batch shows that the watch is on, so a save during the first check is not missed.
    for index, changes in enumerate(batches):
        if changes or index == 0:
            try:
                check()
            except InputError as error:
                click.echo(f"error: {error}", err=True)
            click.echo("watching for changes; Ctrl-C stops\n", err=True)
