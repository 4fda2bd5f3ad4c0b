"""Collects the claim files that the user names, one test a claim.

Every run of pytest loads this module, so it imports the rest of derive only once it meets such a file.
"""

from __future__ import annotations

import re
from pathlib import Path

import pytest

_FILES = pytest.StashKey[set[Path]]()
NAMES = pytest.StashKey[set[str]]()  # those that can be set in the files collected so far
# Other plugins may have their own use for a .toml or .tex file on the command line.
_OURS = rb"\[\[?\s*(claim|extremum|rate|statement)s?\b|%\s*derive\s*:|\\(input|include)\b"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("derive_files", "claim files, models and manuscripts to check (globs)", type="args")
    group = parser.getgroup("derive", "checking claims with derive")
    group.addoption("--derive-timeout", type=float, default=10.0, metavar="SECONDS", help="for each claim")
    group.addoption("--derive-seed", type=int, default=0, metavar="N", help="vary the random search")
    group.addoption("--derive-set", action="append", default=[], metavar="NAME=VALUE", help="as --set")
    group.addoption("--derive-no-cache", action="store_true", help="do not use the proof cache")
    group.addoption("--derive-allow-tested", action="store_true", help="xfail what is tested but not proved")


def pytest_configure(config: pytest.Config) -> None:
    files = config.stash[_FILES] = set()
    for pattern in config.getini("derive_files"):
        whole = config.rootpath / pattern
        if not (found := set(Path(whole.anchor).glob(str(whole.relative_to(whole.anchor))))):
            raise pytest.UsageError(f"derive_files: no file matches '{pattern}'")
        files |= {path.resolve() for path in found}
    if files and config.args_source != pytest.Config.ArgsSource.ARGS:
        config.args += map(str, sorted(files))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    listed = parent.config.stash[_FILES]
    named = file_path.suffix.lower() in (".toml", ".tex") and parent.session.isinitpath(file_path)
    if (listed and file_path.resolve() in listed) or (named and re.search(_OURS, file_path.read_bytes())):
        from derive.cli.pytest_items import ClaimFile

        return ClaimFile.from_parent(parent, path=file_path)
    return None


def pytest_collection_modifyitems(config: pytest.Config) -> None:
    if NAMES in config.stash:
        from derive.cli.pytest_items import check_settings

        check_settings(config)
