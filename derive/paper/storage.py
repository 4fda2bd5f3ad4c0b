"""Reading a user's file, and replacing a file in one step."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from derive.errors import InputError

MAX_FILE_BYTES = 20_000_000
# What the running command has read, however it came to: it must not write over these.
inputs: set[Path] = set()


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Also through a link, or in another case where the file system ignores case."""
    return path.exists() and any(file.exists() and file.samefile(path) for file in files)


def read_source(path: Path) -> str:
    """A file's text. The error for one that cannot be read names the file."""
    inputs.add(path.absolute())
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than {MAX_FILE_BYTES // 10**6} MB", (str(path),))
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it as UTF-8", (str(path),)) from None
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", (str(path),)) from None


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        advice = "; write LaTeX between single quotes" if "\\" in str(error) else ""
        raise InputError(f"not valid TOML: {error}{advice}", (str(path),)) from None
    except RecursionError:
        raise InputError("its lists or tables nest too deeply", (str(path),)) from None


def replace_file(path: Path, content: bytes) -> None:
    """Write beside the file and rename, so that a reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".derive-{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
