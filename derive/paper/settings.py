"""`--set NAME=VALUE` and `--set NAME=LOW..HIGH`: reading them, and putting them into a claim."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from derive.errors import InputError, suggestion
from derive.formula.claim import Claim
from derive.formula.reading import Formula, read_expression, read_name
from derive.formula.tree import Expr, Relation, call, variable

_INFINITY = ("inf", "+inf", "∞", "oo", "infinity")


@dataclass(frozen=True)
class Setting:
    """A value (`low is high`), a range (None is an unbounded end), or the case NAME = inf."""

    name: str
    low: Expr | None
    high: Expr | None
    low_open: bool = False
    high_open: bool = False
    infinite: bool = False

    @property
    def value(self) -> Expr | None:
        return self.low if self.low is self.high else None

    @property
    def variables(self) -> frozenset[str]:
        """Only a value may be a formula of other names, as in k=2/a."""
        return self.value.variables if self.value else frozenset()

    @property
    def relations(self) -> tuple[Relation, ...]:
        """The setting as hypotheses."""
        name = variable(self.name)
        if self.value:
            return (Relation.of(name, "==", self.value),)
        below, above = "<" if self.low_open else "<=", "<" if self.high_open else "<="
        if self.low and self.high:
            return (Relation((self.low, name, self.high), (below, above)),)
        if self.low:
            return (Relation.of(name, below.replace("<", ">"), self.low),)
        return (Relation.of(name, above, self.high),) if self.high else ()

    def __str__(self) -> str:
        if self.infinite or self.value:
            return f"{self.name}={self.value or 'inf'}"
        dots = f"{'<' * self.low_open}..{'<' * self.high_open}"
        return f"{self.name}={self.low or '-inf'}{dots}{self.high or 'inf'}"


Settings = Mapping[str, Setting]


def _read_setting(name: str, source: Formula) -> Setting:
    """`source` is a value, "inf", "LOW..HIGH" ("0<..<1" leaves out the ends) or a (low, high) pair."""
    try:
        return _read(read_name(name), source)
    except InputError as error:
        raise error.within(f"{name}={source}") from None


def _read(name: str, source: Formula) -> Setting:
    if isinstance(source, tuple | list) and len(source) == 2:
        source = f"{source[0]}..{source[1]}"
    if str(source).strip().lower() in _INFINITY:
        return Setting(name, None, None, infinite=True)
    if not isinstance(source, str) or ".." not in source:
        value = read_expression(source)
        if not value.variables:
            _value(value)
        return Setting(name, value, value)
    if "..." in source or source.count("..") > 1:
        raise InputError("a range is written LOW..HIGH")
    low_text, high_text = (end.strip() for end in source.split(".."))
    low_open, high_open = low_text.endswith("<"), high_text.startswith("<")
    low = _end(low_text.removesuffix("<").strip(), [f"-{word}" for word in _INFINITY])
    high = _end(high_text.removeprefix("<").strip(), _INFINITY)
    gap = _value(high - low) if low and high else 1
    if gap < 0 or (gap == 0 and (low_open or high_open)):
        raise InputError("the range is empty; it is written LOW..HIGH")
    high = low if gap == 0 else high
    return Setting(name, low, high, low_open and bool(low), high_open and bool(high))


def _end(text: str, unbounded: Iterable[str]) -> Expr | None:
    if not text or text.lower() in unbounded:
        return None
    end = read_expression(text)
    if end.variables:
        raise InputError(f"an end of a range is a number, but '{text}' has a name in it")
    _value(end)
    return end


def _value(number: Expr) -> Any:
    from derive.numeric.point import Undecided, Undefined, value_at

    try:
        return value_at(number)
    except Undefined as error:
        raise InputError(f"{error.part} has no real value") from None
    except Undecided:
        raise InputError(f"the value of {number} is out of reach") from None


def may_be_whole(setting: Setting) -> bool:
    """False if it certainly allows no integer."""
    if not (setting.low and setting.high) or setting.variables:
        return True
    with suppress(InputError):
        return not _value(setting.high - call("ceil", setting.low)) < 0
    return True


def read_settings(sources: Iterable[str] | Mapping[str, Formula]) -> dict[str, Setting]:
    """From texts such as "alpha=1/2..4", or from a mapping of names to values, ranges or Settings."""
    if isinstance(sources, Mapping):
        pairs = list(sources.items())
    else:
        pairs = [_split(text) for text in ([sources] if isinstance(sources, str) else sources)]
    settings: dict[str, Setting] = {}
    for name, source in pairs:
        setting = source if isinstance(source, Setting) else _read_setting(name, source)
        if settings.setdefault(setting.name, setting) != setting:
            raise InputError(f"'{setting.name}' is set twice")
    return settings


def _split(text: str) -> tuple[str, str]:
    name, _, source = text.partition("=")
    if not (name.strip() and source.strip()):
        raise InputError("expected NAME=VALUE or NAME=LOW..HIGH", (text,))
    return name.strip(), source


def require_known(settings: Settings, known: Collection[str]) -> None:
    for setting in settings.values():
        for name in sorted({setting.name, *setting.variables}):
            if name not in known:
                cause = f"'{name}' is no parameter or constant{suggestion(name, known)}"
                raise InputError(cause, (str(setting),))


def _without_range(given: Iterable[Relation], names: Iterable[str]) -> list[Relation]:
    """Drop each link that compares one of `names` with a number. Links between variables stay."""
    replaced = set(map(variable, names))

    def is_range(left: Expr, right: Expr) -> bool:
        return (left in replaced and not right.variables) or (right in replaced and not left.variables)

    kept = []
    for relation in given:
        links = [link for link in relation.links if not is_range(link[0], link[2])]
        kept += [relation] if len(links) == len(relation.links) else [Relation.of(*link) for link in links]
    return kept


def apply_to_claim(settings: Settings, claim: Claim) -> Claim:
    """A variable that is set stays a variable, so that it shows in a witness and stays an integer."""
    mine = {name: settings[name] for name in sorted(names_of(claim)) if name in settings}
    if not mine:
        return claim
    for setting in mine.values():
        if setting.infinite:
            raise InputError(f"there is no case {setting}; for large values write {setting.name}=1..inf")
    definitions = dict(claim.let)
    values = {name: s.value for name, s in mine.items() if s.value and name in definitions}
    ranged = [name for name in mine if name not in values]
    given = _without_range(claim.given, ranged) + [r for name in ranged for r in mine[name].relations]
    let = [(name, values.get(name, body)) for name, body in definitions.items() if name not in ranged]
    use = [apply_to_claim(settings, lemma) for lemma in claim.use]
    return Claim(
        claim.show,
        given,
        claim.integer,
        let,
        claim.name,
        use=use,
        split=claim.split,
        substitute=claim.substitute,
    )


def names_of(claim: Claim) -> set[str]:
    """What may be set in a claim."""
    return {*claim.variables, *dict(claim.let)}
