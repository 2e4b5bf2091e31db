"""A student's function, and the form of environment and of policy that it expects."""

from collections.abc import Callable, Iterator
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

from gridrl.checking.code.arguments import Signature
from gridrl.checking.code.calling import Outcome, call
from gridrl.checking.code.constants import Constants
from gridrl.checking.code.environment import RecordingEnv
from gridrl.checking.code.probes import N_ACTIONS, Probe
from gridrl.checking.code.report import CodeReport, Stopped
from gridrl.mdp.model import Array

# A policy's probabilities. They move along from state to state, and one action is never taken.
_CHANCES = (0.5, 0.3, 0.2, 0.0)
# The ways in which assignments write a policy. The first that raises no error is used.
_POLICY_FORMS = ("matrix", "actions", "dicts", "function", "function of probabilities")


class Dialect(NamedTuple):
    is_old_gym: bool
    model_is_table: bool  # whether a parameter named mdp or model is P, or else the environment
    policy_form: str


class Attempt(NamedTuple):
    """One call of the function."""

    probe: Probe
    env: RecordingEnv
    returned: object  # or else the table that it was given to fill in
    policy: Array  # that it was given, by (observation, the function's number for the action)


class Failed(NamedTuple):
    """A call that raised an error, and how far it got."""

    dialect: Dialect
    steps: int
    lines: int
    report: CodeReport


def _real_failure(failed: list[Failed]) -> CodeReport:
    """The error under the function's own dialect, which is the one that got furthest.

    The older Gym counts only if a whole step worked there. Otherwise the function mixes the two.
    """
    real = max(failed, key=lambda each: (each.steps > 1, not each.dialect.is_old_gym, each.lines))
    if real.steps == 0 and any(each.dialect.is_old_gym and each.steps for each in failed):
        advice = "Gymnasium's reset returns two things, so write: state, info = env.reset()"
        return real.report.with_lines([advice])
    return real.report


class Student:
    def __init__(self, function: Callable[..., object], algorithm: str, is_planner: bool) -> None:
        self.signature = Signature(function, algorithm, is_planner)
        self.constants = Constants(function, is_planner)
        self._function = function
        forms = _POLICY_FORMS if self.signature.has("policy") else _POLICY_FORMS[:1]
        gyms = [False] if is_planner else [False, True]
        models = [False, True] if self.signature.has("model") else [False]
        self._dialects = [Dialect(*choices) for choices in product(gyms, models, forms)]

    def attempt(self, probe: Probe, seed: int = 0, **settings: object) -> Attempt:
        """`settings` has the value for each role, such as alpha. A failure stops the check."""
        failed = []
        for dialect in self._dialects:
            attempt, outcome = self._call(probe, dialect, seed, settings)
            if outcome.failure is None:
                self._dialects = [dialect]
                return attempt
            if not outcome.has_raised:
                raise Stopped(outcome.failure)
            failed.append(Failed(dialect, attempt.env.steps, outcome.lines, outcome.failure))
        raise Stopped(_real_failure(failed))

    def _call(
        self, probe: Probe, dialect: Dialect, seed: int, settings: dict[str, object]
    ) -> tuple[Attempt, Outcome]:
        env = RecordingEnv(probe, seed, dialect.is_old_gym)
        n_states = len(probe.world.places)
        chances = _chances(n_states, dialect.policy_form)
        values = settings | {
            "env": env,
            "model": env.P if dialect.model_is_table else env,
            "nS": n_states,
            "nA": N_ACTIONS,
            "policy": _written(chances, dialect.policy_form),
            "V": np.zeros(n_states),
            "Q": np.zeros((n_states, N_ACTIONS)),
            "seed": seed,
            "rng": np.random.default_rng(seed),
            "generate_episode": _episode_maker(chances, seed),
        }
        if self.signature.has("P"):
            values["P"] = env.P
        outcome = call(self._function, self.signature.bound(values), env, seed)
        filled_in = [values[role] for role in ("Q", "V") if self.signature.has(role)]
        return Attempt(probe, env, (outcome.returned, *filled_in), chances), outcome


def _chances(n_states: int, form: str) -> Array:
    chances = np.array([np.roll(_CHANCES, s) for s in range(n_states)])
    if form in ("actions", "function"):  # these can hold only one action for each state
        return np.eye(N_ACTIONS)[chances.argmax(axis=1)]
    return chances


def _written(chances: Array, form: str) -> object:
    actions = chances.argmax(axis=1)
    if form == "matrix":
        return chances.copy()
    if form == "actions":
        return actions
    if form == "dicts":
        return {s: dict(enumerate(row)) for s, row in enumerate(chances.tolist())}
    if form == "function":
        return lambda state: int(actions[state])
    return lambda state: chances[state].copy()


def _episode_maker(chances: Array, seed: int) -> Callable[..., list[tuple[int, int, float]]]:
    """Some assignments pass in a function that plays one episode."""
    random = Random(seed)

    def steps(env: RecordingEnv) -> Iterator[tuple[int, int, float]]:
        env.reset()
        terminated = False
        while not terminated:
            state = env.s
            assert state is not None
            [action] = random.choices(range(N_ACTIONS), chances[state])
            _, reward, terminated, *_ = env.step(action)
            yield state, action, reward

    return lambda env, *policy: list(steps(env))
