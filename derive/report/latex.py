"""The LaTeX files of checked papers. The same papers and verdicts always give the same bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from derive.formula.reading import Formula
from derive.paper.cache import cache_folder
from derive.paper.loading import Target, papers_of, with_settings
from derive.paper.model import Paper
from derive.paper.outcome import Outcome
from derive.paper.runner import Options, run_tasks, tasks_of
from derive.report.files import SIGNATURE
from derive.report.findings import reasoning
from derive.report.latex_paper import paper_file
from derive.report.latex_values import Checked, comment, macros_file, rates_file, settings_in_words
from derive.search.explain import Line

WRITERS = {"rates.tex": rates_file, "macros.tex": macros_file, "paper.tex": paper_file}


def check_papers(
    papers: Sequence[Paper], options: Options, advance: Callable[[], None] = lambda: None
) -> list[Checked]:
    outcomes: list[Outcome] = []
    workings: list[list[Line]] = []

    def deliver(outcome: Outcome) -> None:
        outcomes.append(outcome)
        workings.append(reasoning(outcome))

    run_tasks(tasks_of(papers), replace(options, explained=True), deliver, advance)
    ends = list(accumulate((len(tasks_of([paper])) for paper in papers), initial=0))
    return [
        Checked(paper, outcomes[start:end], workings[start:end])
        for paper, (start, end) in zip(papers, pairwise(ends), strict=True)
    ]


def latex_files(everything: Sequence[Checked]) -> dict[str, str]:
    settings = dict.fromkeys(filter(None, (settings_in_words(checked.paper) for checked in everything)))
    head = f"% {SIGNATURE}; edits will be overwritten. It needs amsmath and amssymb.\n"
    head += "".join(f"% Settings: {comment(words)}\n" for words in settings)
    return {name: f"{head}{write(everything)}\n" for name, write in WRITERS.items()}


def latex(
    target: Target,
    /,
    *more: Target,
    set: Mapping[str, Formula] | Iterable[str] = (),
    timeout: float = 10.0,
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
) -> dict[str, str]:
    """Check as `derive.check` does, and return the text of rates.tex, macros.tex and paper.tex by name."""
    papers = with_settings(list(papers_of([target, *more])), set)
    return latex_files(check_papers(papers, Options(timeout, seed, jobs, cache_folder() if cache else None)))
