"""Forget the hypotheses that the target holds without."""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.goal import Goal
from derive.search.cloud import Cloud
from derive.search.draft import Move, is_sign_condition, start

MAX_TRIALS = 6


def unneeded(goal: Goal, cloud: Cloud) -> Iterator[Move]:
    involved = [
        h for h in goal.hypotheses if h.term.size > 7 or not h.term.variables <= goal.target.term.variables
    ]
    involved = [
        h
        for h in involved
        if (len(h.term.variables) > 1 or h.term.size > 7) and not is_sign_condition(goal, h)
    ]
    weaker = goal
    for hypothesis in sorted(involved, key=lambda h: -h.term.size)[:MAX_TRIALS]:
        trial = weaker.under(h for h in weaker.hypotheses if h != hypothesis)
        wider = cloud.for_goal(trial)
        if wider.size and wider.allows(goal.target) and wider.defines(goal.target.term):
            weaker = trial
    if weaker != goal and set(start(weaker).then("simplify").goal.hypotheses) != set(goal.hypotheses):
        yield Move(start(goal).then("keep", weaker.hypotheses), 0.03)
    for name in sorted(goal.variables - goal.target.term.variables)[:3]:
        yield Move(start(goal).then("eliminate", name), 0.25)
