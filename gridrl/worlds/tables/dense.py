"""An MDP from large, full arrays. Listing their outcomes takes far longer than solving them."""

from typing import Any

import numpy as np

from gridrl.lazy import lazy
from gridrl.mdp.afterstates import AfterstateModel
from gridrl.mdp.model import FULL_SHARE, FULL_STATES, Array, Model
from gridrl.parameters import MAX_REWARD
from gridrl.worlds.names import State
from gridrl.worlds.roles.rules import GAMMA
from gridrl.worlds.tables.arrays import rows_of_arrays
from gridrl.worlds.tables.places import TablePlaces
from gridrl.worlds.tables.rows import MAX_ROWS, Rows, adds_up_to_one
from gridrl.worlds.tables.world import MDP


def dense_mdp(P: object, R: object, start: object, gamma: float) -> "DenseMDP | None":
    """None unless P[a, s, s′] and R[s, a] are such arrays, and no state is terminal.

    Anything else, including any mistake, is left to `rows_of_arrays`.
    """
    if not isinstance(P, np.ndarray) or not isinstance(R, np.ndarray):
        return None
    if P.ndim != 3 or P.dtype != float or R.dtype.kind not in "fi":
        return None
    n_actions, n_states, width = P.shape
    if width != n_states or R.shape != (n_states, n_actions):
        return None
    if n_states < FULL_STATES or not 0 < P.size <= MAX_ROWS:
        return None
    if np.count_nonzero(P[0]) <= FULL_SHARE * P[0].size:
        return None

    rewards_by_action = R.T
    totals = P @ np.ones(n_states)
    is_allowed = (totals != 0) & (rewards_by_action > -np.inf)  # (action, state)
    totals[~is_allowed] = 1
    stays_put = P.diagonal(axis1=1, axis2=2) == totals
    may_be_terminal = (stays_put | ~is_allowed).all(axis=0)
    is_valid = adds_up_to_one(totals, terms=1).all() and P.min() >= 0
    if (
        not is_valid
        or may_be_terminal.any()
        or abs(rewards_by_action[is_allowed]).max() > MAX_REWARD
    ):
        return None
    # Both are copies, so the caller may go on to change the arrays.
    chances = np.divide(P, totals[..., None], order="C")
    rewards = np.where(is_allowed.T, R, -np.inf)
    return DenseMDP(chances, rewards, start, gamma)


class DenseMDP(MDP):
    """No rows are built until they are needed."""

    _chances: Array  # (action, state, next state)
    _rewards: Array  # (state, action), with −∞ where the action is not allowed

    def __init__(self, chances: Array, rewards: Array, start: object, gamma: float) -> None:
        # A frozen dataclass refuses assignment, so the checked fields go straight into its dict.
        vars(self).update(_chances=chances, _rewards=rewards, gamma=GAMMA.check(gamma), axes=())
        vars(self).update(start=self._checked_start(start))

    def replace(self, /, **changes: Any) -> Any:
        if not changes.keys() <= {"start", "gamma"}:
            return MDP(self.rows, self.start, self.gamma).replace(**changes)
        fields: dict[str, Any] = {"start": self.start, "gamma": self.gamma} | changes
        return DenseMDP(self._chances, self._rewards, fields["start"], fields["gamma"])

    @lazy
    def rows(self) -> Rows:
        return rows_of_arrays(self._chances, self._rewards)

    @lazy
    def states(self) -> tuple[int, ...]:
        return tuple(range(self._rewards.shape[0]))

    @lazy
    def actions(self) -> tuple[int, ...]:
        return tuple(range(self._rewards.shape[1]))

    @property
    def _possible_starts(self) -> list[State]:
        return self.nonterminal

    @lazy
    def places(self) -> TablePlaces:
        return TablePlaces(self.states, nonterminal_slots=np.arange(len(self.states)))

    @lazy
    def model(self) -> Model:
        """Each pair is its own afterstate. Sharing a model would mean comparing all the rows."""
        n_actions, n_states, _ = self._chances.shape
        allowed = self._rewards > -np.inf
        # In a model, an action that a state does not allow repeats the first allowed action.
        actions = np.where(allowed.T, np.arange(n_actions)[:, None], allowed.argmax(axis=1))
        states = np.arange(n_states)
        return AfterstateModel(
            self.gamma,
            self.start_chances,
            allowed,
            probabilities=self._chances.reshape(-1, n_states),
            next_states=actions * n_states + states,
            outcome_rewards=self._rewards[states, actions],
        )

    def outcome(self, s: int, action: int, outcome: int) -> tuple[float, State]:
        return self._rewards[s, action].item(), outcome
