"""The one error that bad input raises."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be read, with its cause and place. `place` runs from outermost to innermost."""

    def __init__(self, cause: str, place: tuple[str, ...] = ()) -> None:
        super().__init__(cause, place)
        self.cause = cause
        self.place = place

    def within(self, *outer: str) -> InputError:
        return InputError(self.cause, (*outer, *self.place))

    def __str__(self) -> str:
        return ": ".join((*self.place, self.cause))


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in sorted(known)}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    return f"; did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
