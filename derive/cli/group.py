"""The `derive` command. A subcommand's module is imported only when it runs, so `--help` is instant."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from derive.errors import InputError, suggestion

BAD_INPUT = 2
INTERRUPTED = 130

# Each command's module in this package, its name there, and its line in `derive --help`.
COMMANDS = {
    "check": ("check", "command", "Check the paper, a claim file, a model or a LaTeX manuscript."),
    "prove": ("prove", "command", "Prove or refute one claim."),
    "verify": ("verify", "command", "Replay saved proofs through the kernel alone."),
    "constants": ("constants", "command", "Show constants: their formulas, values and ranges."),
    "latex": ("latex", "command", "Write the rates, macros and statements as LaTeX."),
    "show": ("show", "command", "Print a statement, its steps and what it rests on."),
    "bound": ("bound", "command", "Give the third of sample size, accuracy and failure probability."),
    "sup": ("extrema", "sup", "Enclose the supremum of an expression."),
    "inf": ("extrema", "inf", "Enclose the infimum of an expression."),
    "best": ("extrema", "best", "Find the best constant or threshold in a claim."),
    "rate": ("rate", "command", "Balance the terms of a bound, and give its rate."),
    "simulate": ("simulate", "command", "Set a classifier's error probability beside its bounds."),
    "plot": ("plot", "command", "Draw a figure."),
    "init": ("init", "command", "List the displays of a manuscript that can be checked."),
    "report": ("report", "command", "Write the results of a check as one offline HTML file."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise click.UsageError(f"no command '{cmd_name}'{suggestion(cmd_name, COMMANDS)}", ctx)
        module, attribute, _ = COMMANDS[cmd_name]
        return getattr(import_module(f"derive.cli.{module}"), attribute)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, _, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        from derive.paper.storage import inputs

        inputs.clear()
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)


@click.group(
    cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="derive", prog_name="derive")
def main() -> None:
    """Prove, refute and sharpen the inequalities of statistical learning theory.

    Exit status: 0 when all is proved, cited or argued; 1 when anything is refuted, undefined or
    vacuous; 2 for bad input; 3 when nothing is wrong but something is only tested or unknown.
    """
    # We use the cores through processes. BLAS threads would only slow the start and reserve memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Formulas are many small objects with no cycles.
    atexit.register(gc.freeze)  # Python would scan them all, several times, before it exits.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
