from pathlib import Path

import pytest

from derive import InputError
from derive.report.files import SIGNATURE, file_stem, write_file, write_files

OURS = f"% {SIGNATURE}\n"


def test_our_file_is_replaced_and_keeps_its_mode(tmp_path):
    path = tmp_path / "new" / "a.tex"
    write_file(path, OURS + "1")
    path.chmod(0o640)
    write_file(path, OURS + "2")
    assert path.read_text() == OURS + "2"
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("theirs", ["my thesis", "my thesis\n" * 500 + OURS], ids=["plain", "pasted"])
def test_a_foreign_file_stops_every_write_unless_forced(tmp_path, theirs):
    (tmp_path / "b").write_text(theirs)
    contents = {tmp_path / "a": OURS, tmp_path / "b": OURS}
    with pytest.raises(InputError, match="--force"):
        write_files(contents)
    assert [path.read_text() for path in tmp_path.iterdir()] == [theirs]
    write_files(contents, force=True)
    assert (tmp_path / "b").read_text() == OURS


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "a"
    write_file(path, OURS + "old")

    def full_disk(self, content):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_file(path, OURS + "new")
    assert [each.read_text() for each in tmp_path.iterdir()] == [OURS + "old"]


def test_names_give_distinct_files_in_the_folder():
    names = ["a/1", "a-1", "A-1", "a\\1", "../../x", "/etc/x", "..", "", "nul", "α", "β", "x" * 999, "a\0"]
    stems = [file_stem(name) for name in names]
    assert len({stem.lower() for stem in stems}) == len(names)
    assert all(stem.replace("-", "").isalnum() and stem.isascii() and len(stem) < 100 for stem in stems)
    assert "nul" not in stems
    assert file_stem("kl-step") == "kl-step"
