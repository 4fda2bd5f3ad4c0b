"""Load a model written in Python. Unlike the other kinds of file, this runs it."""

from __future__ import annotations

import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from runpy import run_path

from derive.errors import InputError
from derive.paper.model import Paper
from derive.paper.storage import read_source


def load_python_model(path: Path) -> Paper:
    """The Paper that the file names `paper`. It may import the modules beside it."""
    read_source(path)
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        # Standard output carries the results, which may be JSON.
        with redirect_stdout(sys.stderr):
            names = run_path(str(path), run_name="derive_model")
    except (Exception, SystemExit) as error:
        raise _located(error, path) from None
    finally:
        sys.path.remove(folder)
    if not isinstance(paper := names.get("paper"), Paper):
        raise InputError("it must define `paper = derive.Paper(...)`", (str(path),))
    paper.file = paper.file or str(path)
    return paper


def _located(error: BaseException, path: Path) -> InputError:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    cause = error if isinstance(error, InputError) else InputError(f"{type(error).__name__}: {error}")
    return cause.within(f"{path}:{line}" if line else str(path))
