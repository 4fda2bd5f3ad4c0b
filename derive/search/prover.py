"""Best-first search for a proof. A goal is proved once every goal that one of its moves leaves is."""

from __future__ import annotations

from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count
from math import inf

import numpy as np

from derive.formula.claim import Claim
from derive.kernel.domain import is_trivial
from derive.kernel.goal import FALSE, Fact, Goal, ProofError
from derive.kernel.proof import Proof, Step, starting_goals
from derive.kernel.terms import negate
from derive.search.clock import Clock, running
from derive.search.cloud import SIZE, Cloud, Clouds
from derive.search.draft import FORCED, Draft, FalseGoal, Later, Move, Moves, Technique, complexity
from derive.search.techniques import techniques_for
from derive.search.techniques.generality import generalised
from derive.search.techniques.hints import hinted

EVIDENT = Step("evident")
REPETITION = 0.08  # for each open goal that has the same target
PREFERRED = 0.06  # a move this cheap sets the goal's other techniques aside for a while
SET_ASIDE = 0.25
DOUBTED = 1.0
SUNK = 0.3
NEXT_MOVE = 0.005  # each further move of one technique waits a little longer


@dataclass(eq=False)
class _Node:
    goal: Goal
    cloud: Cloud
    proof: Step | None = None
    cost: float = inf  # of the cheapest path from the root
    agenda: list[tuple[float, int, Technique | Moves | Move]] | None = None
    attempts: list[_Attempt] = field(default_factory=list)
    wanted_by: list[_Attempt] = field(default_factory=list)
    looks: float = 0.0  # how hard it looks
    is_false: bool = False
    has_favourite: bool = False
    asleep: bool = False
    ticket: int = 0  # of its one live entry in the queue


@dataclass(eq=False)
class _Attempt:
    """A move whose goals are taken one at a time, the last first."""

    owner: _Node
    move: Move
    children: list[_Node]

    @property
    def cost(self) -> float:
        """A move looks better once all but one of its goals are proved."""
        is_last = len(self.children) > 1 and sum(not child.proof for child in self.children) == 1
        return self.move.cost * (SUNK if is_last else 1)

    @property
    def is_viable(self) -> bool:
        return not any(child.is_false for child in self.children)

    @property
    def current(self) -> _Node | None:
        return next((child for child in reversed(self.children) if not child.proof), None)


def _is_doubtful(node: _Node) -> bool:
    """A sample fails it; or it is strict where a hypothesis is weak, and doubles miss the tie."""
    term, operator = node.goal.target
    weak = {Fact(term, ">="), Fact(negate(term), ">=")} if operator in (">", "!=") else set()
    return not node.cloud.allows(node.goal.target) or not weak.isdisjoint(node.goal.hypotheses)


class ProofSearch:
    """A search that can be run in instalments."""

    def __init__(
        self, claim: Claim, seed: int = 0, vacuous: bool = False, sampling_filter: bool = True
    ) -> None:
        self._claim, self._vacuous = claim, vacuous
        self._nodes: dict[Goal, _Node] = {}
        self._clouds = Clouds(seed, sampling_filter)
        self._queue: list[tuple[float, int, _Node]] = []
        self._alike: dict[Fact, list[_Node]] = {}
        self._order = count()
        self._root = _Node(Goal((), FALSE, frozenset()), Cloud({}), cost=0.0, agenda=[])
        self._starts = starting_goals(claim, vacuous)
        with np.errstate(all="ignore"):
            self._attempt(
                self._root, Move(Draft(tuple(self._starts), (("claim", (), len(self._starts)),)), 0.0)
            )

    def run(self, seconds: float) -> Proof | None:
        with running(Clock(seconds)) as clock, np.errstate(all="ignore"):
            while self._queue and not self._root.proof and clock.left > 0:
                _, ticket, node = heappop(self._queue)
                if ticket == node.ticket and node.agenda and not node.proof:
                    node.asleep = not self._is_wanted(node, set())
                    if not node.asleep:
                        self._work_on(node)
        return Proof(self._claim, self._root.proof.then, self._vacuous) if self._root.proof else None

    @property
    def open_goal(self) -> Goal | None:
        """Where the most promising line stopped: followed while it loses little."""
        node, seen = self._root, set()
        while near := [
            a for a in node.attempts if a.move.cost < 0.25 and a.current and a.current not in seen
        ]:
            node = min(near, key=lambda attempt: attempt.move.cost).current or node
            seen.add(node)
        return None if node is self._root else node.goal

    def _is_wanted(self, node: _Node, seen: set[_Node]) -> bool:
        if node.proof or node in seen:
            return False
        seen.add(node)
        return node is self._root or any(
            a.is_viable and self._is_wanted(a.owner, seen) for a in node.wanted_by
        )

    def _work_on(self, node: _Node) -> None:
        assert node.agenda
        wait, _, task = heappop(node.agenda)
        if isinstance(task, Move):
            self._attempt(node, task)
        else:
            moves = task(node.goal, node.cloud) if callable(task) else task
            try:
                move = next(moves, None)
            except (ProofError, ArithmeticError, RecursionError):
                move = None
            except FalseGoal:
                move = None
                self._give_up(node)
            if move:
                heappush(node.agenda, (wait + NEXT_MOVE, next(self._order), moves))
            if isinstance(move, Later):
                heappush(node.agenda, (move.cost, next(self._order), move.moves))
            elif move and not move.draft.refusal:
                heappush(node.agenda, (move.cost if move.draft.open else 0, next(self._order), move))
        self._schedule(node)

    def _give_up(self, node: _Node) -> None:
        node.is_false, node.agenda = True, []
        for attempt in node.wanted_by:
            if attempt.move.cost == FORCED and not attempt.owner.is_false:
                self._give_up(attempt.owner)

    def _schedule(self, node: _Node) -> None:
        if node.agenda and not node.proof:
            node.ticket = -next(self._order)
            heappush(self._queue, (node.cost + node.looks + node.agenda[0][0], node.ticket, node))

    def _attempt(self, owner: _Node, move: Move) -> None:
        children = []
        for goal in reversed(move.draft.open):
            child = self._nodes.get(goal) or self._new_node(goal, owner, move)
            if (
                child is owner
                or child.is_false
                or not (child.proof or move.cost <= FORCED or child.cloud.allows(goal.target))
            ):
                return
            children.append(child)
        attempt = _Attempt(owner, move, children[::-1])
        owner.attempts.append(attempt)
        if FORCED < move.cost <= PREFERRED and not owner.has_favourite:
            owner.has_favourite, owner.looks = True, owner.looks + SET_ASIDE
        self._advance(attempt)

    def _new_node(self, goal: Goal, parent: _Node, move: Move) -> _Node:
        if is_trivial(goal):
            node = _Node(goal, parent.cloud, EVIDENT)
        elif self._vacuous and goal.target == FALSE and goal.variables:
            # No point has been certified, so any in doubles is likely to be an error of rounding.
            node = _Node(goal, Cloud({name: np.empty(0) for name in goal.variables}, self._clouds))
        else:
            cloud = self._clouds.of(goal, same_as=self._inherited(goal, parent, move))
            if not cloud.size and goal.variables <= set(parent.cloud.points):
                cloud = parent.cloud.restricted_to(goal)
            node = _Node(goal, cloud)
        self._nodes[goal] = node
        return node

    def _inherited(self, goal: Goal, parent: _Node, move: Move) -> Cloud | None:
        """The parent's points serve if the region is the same."""
        if parent is self._root or goal.variables != set(parent.cloud.points):
            return None
        same_region = all(rule in ("have", "simplify", "apply_increasing") for rule, *_ in move.draft.applied)
        return parent.cloud if same_region and parent.cloud.size > SIZE // 20 else None

    def _advance(self, attempt: _Attempt) -> None:
        owner, child = attempt.owner, attempt.current
        if owner.proof:
            return
        if child:
            child.wanted_by.append(attempt)
            self._wake(child, owner.cost + attempt.cost, owner.looks)
            return
        owner.proof = attempt.move.draft.completed([c.proof for c in attempt.children if c.proof])
        for waiting in owner.wanted_by:
            self._advance(waiting)

    def _wake(self, node: _Node, cost: float, parent_looks: float) -> None:
        if node.agenda is None:
            node.agenda = []
            if node.goal in self._starts:
                node.agenda.append((0.0, next(self._order), hinted(self._claim, node.goal, node.cloud)))
                if not self._vacuous and node.goal is self._starts[-1]:
                    moves = generalised(self._claim, node.goal, node.cloud)
                    node.agenda.append((0.0, next(self._order), moves))
            techniques, is_tidy = techniques_for(node.goal, node.cloud)
            node.looks = complexity(node.goal) if is_tidy else min(parent_looks, complexity(node.goal))
            node.looks += DOUBTED if _is_doubtful(node) else 0
            if is_tidy:
                alike = self._alike.setdefault(node.goal.target, [])
                node.looks += REPETITION * min(
                    sum(not (other.proof or other.has_favourite) for other in alike), 8
                )
                alike.append(node)
            for technique, wait in techniques:
                heappush(node.agenda, (wait, next(self._order), technique))
        node.cost, node.asleep = min(cost, node.cost), False
        self._schedule(node)
        pending, seen = [node], {node}
        for above in pending:
            for attempt in above.attempts:
                if (child := attempt.current) and child not in seen:
                    seen.add(child)
                    pending.append(child)
                    if child.asleep or above.cost + attempt.cost < child.cost:
                        child.cost, child.asleep = min(child.cost, above.cost + attempt.cost), False
                        self._schedule(child)


def find_proof(claim: Claim, seconds: float, seed: int = 0) -> Proof | None:
    return ProofSearch(claim, seed).run(seconds)
