"""The arithmetic of a Bellman backup and of a learner's update, written out for a student to check.

The pages, the captions of figures and the working of questions all take their sums from here.
"""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

import numpy as np

from gridrl.experiments.planning import Plan
from gridrl.experiments.replay import Replay, Update
from gridrl.mdp.model import Array
from gridrl.wording import number
from gridrl.worlds.base import AnyWorld, State, Transition
from gridrl.worlds.walking import running_returns

# A backup: Q(s, a) = Σ P × (r + γ V(s′)), summed over the outcomes of the action.


class Term(NamedTuple):
    """One term of a backup's sum."""

    transition: Transition
    ahead: float  # V(s′), which is 0 for the terminal state


def values_read(plan: Plan, s: int) -> Array:
    """The values that the plan's last sweep read when it backed up state `s`."""
    before, after = plan.state_history[-2:]
    if not plan.in_place:
        return before
    already_updated = np.arange(len(before)) < s
    return np.where(already_updated, after, before)


def outcomes(world: AnyWorld, V: Array, state: State, action: int) -> list[Term]:
    """The terms of Q(state, action), the likeliest first."""
    terms = []
    for transition in world.transitions(state, action):
        if transition.next_state is None:
            ahead = 0.0
        else:
            ahead = V[world.places.state_index[transition.next_state]]
        terms.append(Term(transition, ahead))
    return terms


def action_value(terms: Iterable[Term], gamma: float) -> float:
    with np.errstate(invalid="ignore"):  # +∞ and −∞ add up to NaN
        return sum(
            transition.probability * (transition.reward + gamma * ahead)
            for transition, ahead in terms
        )


class BackupWriter(NamedTuple):
    """Writes the sums of a backup, with as many digits as their reader needs."""

    write_value: Callable[[float], str] = number  # for a V or a Q
    gamma_digits: int = 6
    policy_digits: int = 4

    def outcome(self, term: Term, gamma: float) -> str:
        """Such as "0.8 × (−1 + 0.9 × 2.5)"."""
        probability = number(term.transition.probability)
        reward = number(term.transition.reward)
        discount = f"{gamma:.{self.gamma_digits}g}"
        return f"{probability} × ({reward} + {discount} × {self._factor(term.ahead)})"

    def average(self, probabilities: Iterable[float], action_values: Iterable[float]) -> str:
        """Σ π(a | s) × Q(s, a), such as "0.5 × 2 + 0.5 × (−1)". Unused actions are left out."""
        return " + ".join(
            f"{number(probability, self.policy_digits)} × {self._factor(q)}"
            for probability, q in zip(probabilities, action_values, strict=True)
            if probability
        )

    def _factor(self, value: float) -> str:
        text = self.write_value(value)
        return f"({text})" if value < 0 else text


# An update: new = old + step size × change.


class RuleNumber(NamedTuple):
    """A number that has a role in the update's rule. A caption colours the number by its role."""

    text: str
    role: Literal["old", "reward", "ahead"]


Piece = str | RuleNumber  # of a line of arithmetic


def entry_name(world: AnyWorld, state: State, action: str | None) -> str:
    """An entry of a table: "state" for V, and "state, action" for Q."""
    return ", ".join(filter(None, [world.names.of(state), action]))


def update_in_brief(update: Update) -> str:
    """Such as "1 + 0.5 × (3) = 2"."""
    change = update.error
    if update.trace is not None:
        change *= update.trace
    step_size = number(update.step_size)
    pieces = _equation(number(update.old), step_size, [f"({number(change)})"], update.new)
    return "".join(map(str, pieces))


def update_in_full(replay: Replay, update: Update, gamma: float) -> list[Piece]:
    """Such as "1 + 0.5 × [ 2 + 0.5 × 4 − 1 ] = 2.5", which shows what the target is made of."""
    old = old_estimate(update)
    step_size = _step_size(update)
    trace = number(update.trace or 0, 3)
    if update.target is None:  # a trace or a preference, which borrows another update's error
        return _equation(old, step_size, [f"{_factor(update.error)} × {trace}"], update.new)
    if update.next_estimate is None:
        target: list[Piece] = [_factor(update.target)]
    else:
        target = _target(replay, update, update.next_estimate, gamma)
    if replaces_estimate(update):
        return [*target, f" = {number(update.new)}"]
    if update.trace not in (None, 1):
        step_size += f" × {trace}"
    return _equation(old, step_size, ["[ ", *target, " − ", old, " ]"], update.new)


def update_as_text(replay: Replay, update: Update) -> str:
    """The update in full, as plain text."""
    pieces = update_in_full(replay, update, replay.world.gamma)
    return "".join(piece if isinstance(piece, str) else piece.text for piece in pieces)


def replaces_estimate(update: Update) -> bool:
    """Whether the target simply takes the old estimate's place, as it does in a backup."""
    return update.alpha is None and update.step_size == 1


def old_estimate(update: Update) -> RuleNumber:
    return RuleNumber(_factor(update.old), "old")


def update_by_hand(
    replay: Replay, update: Update, as_written: Callable[[float], float]
) -> tuple[list[str], float]:
    """The facts that a student needs for an update, and the new estimate that follows from them.

    The student sees each number rounded, as `as_written` rounds it, and so works with that number.
    """
    facts = []

    def tell(words: str, value: float) -> float:
        facts.append(f"{words} {number(value)}")
        return as_written(value)

    old = as_written(update.old)
    step_size = tell("the step size is", update.step_size)
    if update.kind == "preference":
        gradient = tell("the gradient of ln π is", update.trace or 0)
        multiplier = tell("the error that multiplies it is", update.error)
        change = gradient * multiplier
    elif update.trace is not None:
        error = tell("the TD error is", update.error)
        trace = tell("the trace is", update.trace)
        change = error * trace
    elif update.next_estimate is None or update.weight is not None:
        target = tell("the target is", update.old + update.error)
        change = target - old
    else:
        rewards = replay.rewards(update)
        words = "the reward is" if update.horizon == 1 else "the rewards are"
        facts.append(f"{words} {', '.join(map(number, rewards))}")
        ahead = tell("the next estimate is", update.next_estimate)
        target = _discounted_sum([*map(as_written, rewards), ahead], replay.world.gamma)
        change = target - old
    return facts, old + step_size * change


def _equation(old: Piece, step_size: str, change: list[Piece], new: float) -> list[Piece]:
    return [old, f" + {step_size} × ", *change, f" = {number(new)}"]


def _step_size(update: Update) -> str:
    """Under weighted importance sampling, the step size is written as α × W / mean W."""
    if update.alpha and update.weight and update.mean_weight:
        alpha = number(update.alpha * update.length, 3)
        return f"{alpha} × {number(update.weight)} / {_factor(update.mean_weight)}"
    return number(update.step_size, 3)


def _target(replay: Replay, update: Update, ahead: float, gamma: float) -> list[Piece]:
    """The discounted rewards, plus any bonus, plus γⁿ times the estimate that lies ahead."""
    earned = _discounted_sum(replay.rewards(update), gamma)
    pieces: list[Piece] = [RuleNumber(_factor(earned - update.bonus), "reward")]
    if update.bonus:
        pieces.append(f" + {_factor(update.bonus)}")
    if update.next_state is not None or update.horizon == 1:
        pieces.append(f" + {number(gamma**update.horizon)} × ")
        pieces.append(RuleNumber(_factor(ahead), "ahead"))
    if update.target != update.G:  # ordinary importance sampling has weighted the target
        return [f"{number(update.weight or 0)} × (", *pieces, ")"]
    return pieces


def _discounted_sum(terms: list[float], gamma: float) -> float:
    return running_returns(terms, gamma)[-1]


def _factor(value: float) -> str:
    """A number inside a product. It is in brackets if it is negative, or written as 5×10⁻⁹."""
    text = number(value)
    if value < 0 or "×" in text:
        return f"({text})"
    return text
