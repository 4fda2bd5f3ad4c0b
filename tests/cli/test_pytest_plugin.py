import subprocess
import sys

import pytest

CLAIMS = '[[claim]]\nname = "true"\nshow = "x^2 >= 0"\n[[claim]]\nname = "false"\nshow = "x^2 > 0"\n'


@pytest.fixture
def run(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    (tmp_path / "test_other.py").write_text("def test_other():\n    assert 1 + 1 == 2\n")

    def pytest_output(*arguments):
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return pytest_output


def test_a_named_file_gives_one_test_a_claim(run):
    output = run("claims.toml")
    assert "1 failed, 1 passed" in output
    assert "FAILED claims.toml::false" in output
    assert "at x = 0" in output


def test_files_in_the_ini_option_join_the_other_tests_once(run, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\nderive_files = *.toml\n")
    assert "3 passed" in run("--derive-set", "x=1..2")


def test_an_unrelated_run_collects_and_imports_nothing_of_ours(run, tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_modules():\n"
        "    ours = {name for name in sys.modules if name.partition('.')[0] in ('derive', 'click')}\n"
        "    assert ours == {'derive', 'derive.cli', 'derive.cli.pytest_plugin'}\n"
    )
    assert run().splitlines()[-1].startswith("1 passed")


def test_a_setting_needs_to_be_in_only_one_file(run, tmp_path):
    (tmp_path / "other.toml").write_text('[[claim]]\nshow = "M > 2"\n')
    assert "3 passed" in run("claims.toml", "other.toml", "--derive-set", "M=3", "--derive-set", "x=1")
    assert "no tests ran" in run("claims.toml", "other.toml", "--derive-set", "absent=3")
