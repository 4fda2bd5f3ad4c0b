import pytest

from derive import Claim, InputError
from derive.paper.loading import load

GOOD = '[[claim]]\nname = "good"\ngiven = ["0 < x <= 1"]\nshow = "x^2 <= x"\n'


@pytest.fixture
def entries(tmp_path):
    def read(text, encoding="utf-8"):
        path = tmp_path / "énoncés.toml"
        path.write_bytes(text.encode(encoding))
        return load(path).entries

    return read


def test_entries_of_all_kinds_keep_their_order_and_lines(entries):
    text = (
        '[[rate]]\nminimize = "h + 1/(n*h)"\nover = "h"\nlarge = "n"\n'
        f'{GOOD}[[extremum]] # top\nsup = "-x^2"\nvalue = "0"\n[[claim]]\nshow = "1 < 2"\nuse = "good"\n'
    )
    found = entries(text)
    assert [(e.name, e.line) for e in found] == [
        ("rate-1", 1),
        ("good", 5),
        ("extremum-1", 9),
        ("claim-2", 12),
    ]
    assert found[3].item.use == (found[1].item,)


def test_a_file_as_windows_saves_it_and_people_type_it(entries):
    typed = '[[claim]]\r\nname = "α"\r\ngiven = "0 < α ≤ 1"\r\nlet = { b = "2α" }\r\nshow = "α² ≤ b"\r\n'
    (entry,) = entries(typed, "utf-8-sig")
    assert entry.item == Claim("alpha^2 <= b", "0 < alpha <= 1", let="b = 2*alpha", name="α")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('show = "x > 0"\ngivn = "x > 1"', "unknown key 'givn'; did you mean 'given'?"),
        ('given = "x > 1"', "the key 'show' is missing"),
        ('name = "good"\nshow = "x > 0"', "duplicate name: line 1 has it too"),
        ('name = ["a"]\nshow = "x > 0"', "name: expected text"),
        ('show = "x > 0"\ngiven = ["x > 1", "x < 0,5"]', "given 2: column 5: '0,5' has a comma"),
        ('show = "lgo(x) > 0"', "show: column 1: unknown function 'lgo'"),
        ('show = "a > 0"\nlet = ["a = b", "b = a"]', "let 1: 'a' is circular"),
        ("show = true", "show: expected text"),
        ('show = "x > 0"\ngiven = [["x > 1"]]', "given: expected text"),
        ('show = "x > 0"\nuse = ["god"]', "use: 'god' is no earlier claim; did you mean 'good'?"),
        ('show = "x > 0"\nuse = ["last"]', "use: 'last' is no earlier claim"),
        ('show = "\\theta > 0"', "between single quotes"),
        ('show = "\\nu > 0"', "between single quotes"),
        ('show = "\\alpha > 0"', "between single quotes"),
        ('show = "x > 0', "line 6"),
        ('show = "x > 0"\nshow = "x > 1"', "line 7"),
    ],
)
def test_a_bad_entry_costs_only_itself(entries, body, message):
    first, bad, last = entries(f'{GOOD}[[claim]]\n{body}\n[[claim]]\nname = "last"\nshow = "1 < 2"\n')
    assert isinstance(first.item, Claim)
    assert isinstance(last.item, Claim)
    assert isinstance(bad.item, InputError)
    assert bad.line == 5
    assert message in str(bad.item)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to check"),
        ('[[claims]]\nshow = "1 < 2"', "did you mean 'claim'?"),
        ('[claim]\nshow = "1 < 2"', "in double brackets"),
        ("claim = " + "[" * 100_000, "nest too deeply"),
        ("claim = " + "9" * 5000, "not valid TOML"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_by_name(entries, text, message):
    with pytest.raises(InputError, match=r"énoncés\.toml") as error:
        entries(text)
    assert message in str(error.value)


def test_another_encoding_is_refused(entries):
    with pytest.raises(InputError, match="save it as UTF-8"):
        entries(GOOD, "utf-16")
