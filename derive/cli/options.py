"""Options that several commands share. Each decorator's comment names the parameter that it passes."""

from __future__ import annotations

from collections.abc import Callable
from string import digits
from typing import Any, TypeVar

import click

from derive.errors import InputError
from derive.formula.reading import leaves, read_each, read_relation
from derive.formula.text_doubts import constrained_constant, refuse_doubtful_command
from derive.paper.pool import check_timeout

F = TypeVar("F", bound=Callable[..., Any])


class FormulaCommand(click.Command):
    """A command with typed formulas. One may begin with a minus sign, as in "-log(x) >= 1 - x"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        # A space in front keeps Click from reading options in it. "-j2" is still an option.
        signed = {a for a in args if a[:1] == "-" and a[:2] != "--" and a.rstrip(digits) not in options}
        rest = super().parse_args(ctx, [f" {arg}" if arg in signed else arg for arg in args])
        typed = {f" {arg}": arg for arg in signed}
        for name, value in ctx.params.items():
            many = isinstance(value, tuple)
            ctx.params[name] = tuple(typed.get(v, v) for v in value) if many else typed.get(value, value)
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        values = ctx.params
        texts = [text for text in leaves(list(values.values())) if isinstance(text, str)]
        refuse_doubtful_command(
            values.get("show") or values.get("source", ""), texts, values.get("integer", ())
        )
        for hypothesis in read_each("given", values.get("given", ()), read_relation):
            if constant := constrained_constant(hypothesis):
                cause = f"'{constant}' is the constant; a variable needs another name"
                raise InputError(cause, (f"given {hypothesis}",))
        return super().invoke(ctx)


def split_names(ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip() for value in values for name in value.split(","))


# targets: tuple[str, ...]
targets_argument = click.argument("targets", nargs=-1, metavar="[ID|FILE ...]")
# settings: tuple[str, ...]
set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE|LOW..HIGH",
    help="Replace a parameter's stated range, or a constant's value.",
)
# as_json: bool
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
# timeout: float
timeout_option = click.option(
    "--timeout",
    default=10.0,
    callback=lambda ctx, parameter, seconds: check_timeout(seconds),
    metavar="SECONDS",
    show_default=True,
    help="The time limit for each entry.",
)
# jobs: int | None
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Worker processes.  [default: one a core]"
)
# seed: int
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Vary the random search.  [default: 0]"
)
# force: bool
force_option = click.option("--force", is_flag=True, help="Overwrite files that derive did not write.")
# explain: bool
explain_option = click.option("--explain", is_flag=True, help="Print the reasoning behind each answer.")
# no_cache: bool
no_cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write the proof cache.")
# given: tuple[str, ...]
given_option = click.option("--given", multiple=True, metavar="RELATION", help="A hypothesis; repeatable.")
# integer: tuple[str, ...]
integer_option = click.option(
    "--integer", multiple=True, callback=split_names, metavar="NAME", help="An integer variable; repeatable."
)
# let: tuple[str, ...]
let_option = click.option("--let", multiple=True, metavar="NAME=FORMULA", help="A definition; repeatable.")


def hypothesis_options(command: F) -> F:
    """--given, --integer and --let."""
    return given_option(integer_option(let_option(command)))
