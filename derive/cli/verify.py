"""derive verify"""

from __future__ import annotations

import json

import click

from derive.cli import options
from derive.paper.outcome import exit_status, tally
from derive.paper.replay import Replay, proof_files, replay_all
from derive.report.terminal import Progress, printable, styled


def _as_json(replay: Replay) -> str:
    claim = replay.claim
    about = {"name": claim.name, "claim": str(claim)} if claim else {"reason": replay.reason}
    return json.dumps({"file": str(replay.file), "verdict": replay.verdict} | about)


def _for_people(replay: Replay) -> str:
    about = str(replay.claim or replay.reason)
    return f"{printable(str(replay.file))}: {styled(replay.verdict)}: {printable(about)}"


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="DIR|FILE ...")
@options.json_option
@options.timeout_option
@options.jobs_option
def command(paths: tuple[str, ...], as_json: bool, timeout: float, jobs: int | None) -> None:
    """Replay the proofs that --save-proofs wrote, by the kernel alone, and show what each one proves."""
    files, verdicts = proof_files(paths), []
    with Progress(len(files)) as progress:
        for replay in replay_all(files, timeout, jobs):
            verdicts.append(replay.verdict)
            progress.advance()
            progress.echo(_as_json(replay) if as_json else _for_people(replay))
    if not as_json:
        click.echo(f"\n{tally(verdicts)}")
    raise SystemExit(exit_status(verdicts))
