"""Minimise a gap over the admissible region: many short, independent random descents run as one array."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from derive.formula.tree import Expr
from derive.numeric.arrays import ROUNDING, Array, Points, Values, approximate
from derive.search.plan import Plan, Step
from derive.search.region import Link
from derive.search.sampling import admissible, margin, select, walk

MUTANTS = 12  # tried for each chain in each generation
# What a chain's steps in one variable are measured from.
NEAREST_END, ORIGIN, SHIFT, NEIGHBOUR = range(4)


def tightness(goal: Link, points: Points, known: dict[Expr, Values], measure: Any) -> Array:
    """How comfortably the goal holds. No one measure leads to every failure, so `measure` picks one of
    three: the gap against the smaller side, the gap itself, and the gap against the terms that cancel."""
    gap, error = margin(goal, points, known)
    left, right = (np.abs(known[side].value) for side in goal[::2])
    smaller = np.minimum(left, right)
    scale = np.choose(measure % 3, [np.where(smaller > 0, smaller, 1.0), 1.0, error / ROUNDING + 1e-300])
    # Rounding noise must not pass for progress.
    return np.nan_to_num((gap + 2 * error) / scale, nan=np.inf, posinf=np.inf)


class Descent:
    """Each chain keeps its own coordinates, step size and momentum, and holds some variables still: that
    stops it sliding to a trivial equality, and leaves plain values in the others."""

    def __init__(self, plan: Plan, goal: Link, starts: Points, rng: np.random.Generator, free: float) -> None:
        """`free` is the chance that a chain may move a given variable."""
        self.plan, self.goal, self.rng = plan, goal, rng
        self.rows = {step.name: row for row, step in enumerate(plan.steps)}
        # One row a variable and one column a chain.
        self.values = np.array([starts[name] for name in self.rows])
        size, chains = shape = self.values.shape
        self.measure = rng.choice([0, 0, 1, 2], chains)
        self.moving = rng.random(shape) < free
        self.moving[rng.integers(0, size, chains), np.arange(chains)] = True
        self.origin = rng.choice([NEAREST_END] * 5 + [ORIGIN, SHIFT, NEIGHBOUR], shape)
        self.neighbour = rng.integers(0, size, shape)
        self.reach, self.momentum = np.ones(chains), np.zeros(shape)
        self.limits = np.empty((2, *shape))
        walk(plan, chains, self._stay)
        with np.errstate(all="ignore"):
            self.score = tightness(goal, starts, {}, self.measure)

    def _stay(self, step: Step, low: Array, high: Array, _: Points) -> Array:
        self.limits[:, self.rows[step.name]] = low, high
        return self.values[self.rows[step.name]]

    def best(self) -> dict[str, Array]:
        return dict(zip(self.rows, self.values, strict=True))

    def _moves(self) -> Array:
        """For each variable, mutant and chain, the logarithm of the factor by which it moves."""
        size, chains = self.values.shape
        moves = self.rng.standard_normal((size, MUTANTS, chains))
        moves[:, :4] *= self.rng.integers(0, size, (4, chains)) == np.arange(size)[:, None, None]
        moves[:, 4] = moves[0, 4]
        moves *= self.reach * np.exp(self.rng.uniform(-2.5, 1.5, (MUTANTS, chains)))
        moves[:, 0] *= 3 / self.reach  # a long jump, to leave a plateau
        moves[:, -4:] = 0.1 * moves[:, -4:] + self.momentum[:, None] * np.array([0.2, 0.5, 1.5, 4])[:, None]
        return np.clip(moves, -30, 30) * self.moving[:, None]

    def _moved(self, step: Step, low: Array, high: Array, points: Points, move: Array) -> Array:
        row, chains = self.rows[step.name], np.arange(self.values.shape[1])
        value, origin, (old_low, old_high) = self.values[row], self.origin[row], self.limits[:, row]
        from_low = value - old_low <= old_high - value
        old_end, end = np.where(from_low, old_low, old_high), np.where(from_low, low, high)
        # A variable keeps its place relative to limits that the variables before it have moved.
        stretch = np.where(
            np.isfinite(old_high - old_low), (high - low) / (old_high - old_low), np.abs(end / old_end)
        )
        away = np.where(np.abs(value - old_end) > 4 * ROUNDING * np.abs(value), value - old_end, 0.0)
        moved = end + away * np.where(np.isfinite(stretch), stretch, 1.0) * np.exp(move)
        leaving = end + np.where(from_low, move, -move) * np.minimum(np.abs(end) + (end == 0), high - low) / 4
        moved = np.where(
            (away == 0) & (move > 0), leaving, np.where((move < -2) & (np.abs(end) > 1e-200), end, moved)
        )
        scaled = np.where(value == 0, move, value * np.exp(move))
        moved = np.where((origin == ORIGIN) | ~np.isfinite(moved), scaled, moved)
        moved = np.where(origin == SHIFT, value + move * np.minimum(1 + np.abs(value), high - low) / 4, moved)
        if row:
            other = self.neighbour[row] % row
            mark = np.array(list(points.values())).reshape(row, MUTANTS, -1)[other, :, chains].T
            moved = np.where(
                origin == NEIGHBOUR, mark + (value - self.values[other, chains]) * np.exp(move), moved
            )
        if step.integer:
            moved = np.where(
                np.abs(moved - value) < 0.5, value + np.sign(move) * (np.abs(move) > self.reach), moved
            )
        if step.roots:
            roots = np.array([approximate(root, points or {"": low.ravel()}) for root in step.roots])
            distances = np.nan_to_num(np.abs(roots - moved.ravel()), nan=np.inf)
            return roots[distances.argmin(axis=0), np.arange(moved.size)]
        return np.clip(moved, low, high).ravel()

    def generations(self, count: int) -> Iterator[None]:
        """Advance every chain, pausing after each generation."""
        size, chains = self.values.shape
        columns, limits = np.arange(chains), np.empty((2, size, MUTANTS, chains))
        for _ in range(count):
            moves = self._moves()
            known: dict[Expr, Values] = {}

            def choose(step: Step, low: Array, high: Array, points: Points, moves: Array = moves) -> Array:
                row = self.rows[step.name]
                limits[:, row] = low.reshape(MUTANTS, chains), high.reshape(MUTANTS, chains)
                return self._moved(step, limits[0, row], limits[1, row], points, moves[row])

            points = walk(self.plan, MUTANTS * chains, choose)
            with np.errstate(all="ignore"):
                scores = tightness(self.goal, points, known, np.tile(self.measure, MUTANTS))
            scores = np.where(admissible(self.plan, points, known), scores, np.inf).reshape(MUTANTS, chains)
            winner = scores.argmin(axis=0)
            better, move = scores[winner, columns] < self.score, moves[:, winner, columns]
            self.score = np.where(better, scores[winner, columns], self.score)
            self.values = np.where(
                better, list(select(points, winner * chains + columns).values()), self.values
            )
            self.limits = np.where(better, limits[:, :, winner, columns], self.limits)
            self.momentum = 0.5 * self.momentum + better * move
            taken = np.sqrt(self.reach * np.abs(move).max(axis=0))
            self.reach = np.clip(np.where(better, 1.3 * taken, 0.3 * self.reach), 1e-13, 3)
            yield
