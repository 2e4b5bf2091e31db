"""Checking a learner: its steps are recorded, and our own learner replays them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, product

import numpy as np

from gridrl.algorithms import LEARNERS
from gridrl.checking import reruns
from gridrl.checking.code import exploring, probes, slips, step_sizes
from gridrl.checking.code.environment import STEP_CAP
from gridrl.checking.code.learner_case import LONGEST_SHOWN, with_case
from gridrl.checking.code.probes import END, N_ACTIONS, UNREACHABLE, Probe
from gridrl.checking.code.readings import (
    ALPHA,
    EPSILON,
    GAMMA,
    Reading,
    knows_every_setting,
    may_have_schedule,
    readings,
)
from gridrl.checking.code.report import (
    UNKNOWN_MISTAKE,
    CodeReport,
    Stopped,
    right,
    unsure,
    wrong,
)
from gridrl.checking.code.returned import (
    Path,
    are_whole_numbers,
    by_state,
    is_policy,
    no_table,
    table_at,
    tables_in,
)
from gridrl.checking.code.samples import (
    Sample,
    completions,
    has_ended,
    length,
    starting_table,
    table_of,
    visited,
    wrong_entries,
)
from gridrl.checking.code.student import Attempt, Student
from gridrl.checking.recognising import known_miscalculations
from gridrl.experiments.training import Run, checked_setup, run_of
from gridrl.lazy import lazy
from gridrl.mdp.model import Array
from gridrl.parameters import Values
from gridrl.wording import counted
from gridrl.worlds.roles.rules import Mistake

EPISODES = 400
LEVEL_EPISODES = 100  # in the world where estimates tie
GROWING_RUNS = 16  # of 1 episode, of 2, and so on, which show the step sizes
FEWEST_EPISODES = 5  # a function may stop once it has converged, but not so soon
SHORTEST_CAP = 5  # a function that leaves an episode sooner has no step cap, but a bug
SEEDS = 12  # for each size of small case
READINGS_WITH_MISTAKES = 4
WHOLE_NUMBERS = "Its estimates are all whole numbers. A table of integers drops every fraction."
# A prediction may estimate Q. Its updates are then those of this learner.
_FOR_Q = {"mc_prediction": "mc_control", "td_prediction": "sarsa"}


class LearnerCheck:
    def __init__(self, student: Student, algorithm: str, stated: Values) -> None:
        self._student = student
        self._algorithm = algorithm
        self._predicts = LEARNERS[algorithm].predicts
        self._readings = readings(student, algorithm, stated)
        self._table_at: Path = ()
        self._initial: float | None = 0.0  # None if the estimates start at random

    def report(self) -> CodeReport:
        attempt = self._deciding_attempt(probes.large_for_learners(), EPISODES)
        self._check_episodes(attempt)
        self._find_table(attempt)
        sample = self._sample(attempt)
        fit = self._fit(sample, self._readings)
        if fit is None:
            return self._failure(sample)

        level = self._sample(self._deciding_attempt(probes.level_for_learners(), LEVEL_EPISODES))
        if level.episodes and self._fit(level, self._readings) is None:
            return self._failure(level)

        reading, run = fit
        steps = counted(int(run.steps.sum()), "step")
        report = right(f"All its updates held over {steps}, with {reading.describe()}.")
        if self._predicts:
            return exploring.of_prediction(self._student, attempt, report)

        def replayed(probe: Probe, episodes: int, seed: int, epsilon: float) -> Run | None:
            again = self._attempt(probe, episodes, seed, epsilon)
            if not again.env.episodes:
                return None
            return next(self._replays(self._sample(again, seed), reading))

        return exploring.of_control(self._student, attempt, run, replayed, report)

    # Calling the function

    def _attempt(
        self, probe: Probe, episodes: int, seed: int = 0, epsilon: float = EPSILON
    ) -> Attempt:
        limit = STEP_CAP if self._student.signature.has("episodes") else episodes
        return self._student.attempt(
            probe, seed, alpha=ALPHA, gamma=GAMMA, epsilon=epsilon, episodes=episodes, length=limit
        )

    def _deciding_attempt(self, probe: Probe, episodes: int) -> Attempt:
        """An error counts against the function only if its own number of episodes raises it too."""
        try:
            return self._attempt(probe, episodes)
        except Stopped as stop:
            own = self._student.signature.default_of("episodes")
            if stop.report.mistake != "raises" or not isinstance(own, int):
                raise
            if self._raises_with(probe, own):
                raise
            error = stop.report.text.removeprefix("Not correct. ")
            report = unsure(
                f"It runs with its own {own:,} episodes, but not with the check's {episodes}. "
                "Move any code that needs that number out of the function."
            )
            raise Stopped(report.with_lines([error])) from None

    def _raises_with(self, probe: Probe, episodes: int) -> bool:
        try:
            self._attempt(probe, episodes)
        except Stopped as stop:
            return stop.report.mistake == "raises"
        return False

    @property
    def _takes_episodes(self) -> bool:
        return self._student.signature.has("episodes")

    def _check_episodes(self, attempt: Attempt) -> None:
        episodes = attempt.env.episodes
        if not episodes:
            raise Stopped(wrong("It never takes a step in the environment that it is given."))
        if self._takes_episodes and len(episodes) < FEWEST_EPISODES:
            why = f"It played {counted(len(episodes), 'episode')}, where {EPISODES} were asked for."
            if attempt.env.steps_past_the_end:
                raise Stopped(wrong(f"{why} Reset the environment before each.", "no_reset"))
            advice = "See where it returns, and that done is False again in each episode."
            raise Stopped(wrong(f"{why} {advice}", "too_few_episodes"))
        left = [len(steps) for steps in episodes[:-1] if not has_ended(steps)]
        if left and min(left) < SHORTEST_CAP:
            why = f"It left an episode after {counted(min(left), 'step')}, before its end."
            raise Stopped(wrong(f"{why} Go on until it is terminated.", "leaves_early"))

    def _find_table(self, attempt: Attempt) -> None:
        """Its estimates, and not its policy, counts or sums. If several could be, any may fit."""
        tables = tables_in(attempt)
        name = "V" if self._predicts else "Q"
        usual_axes = 1 if self._predicts else 2

        def unlikeliness(path: Path) -> tuple[bool, bool, bool, float]:
            table = np.nan_to_num(tables[path])
            is_unnamed = str(path[-1]).upper() != name
            is_whole = not (table % 1).any()
            return is_unnamed, is_whole, table.ndim != usual_axes, abs(table).max()

        paths = [path for path, table in tables.items() if not is_policy(table)]
        if not paths:
            raise Stopped(no_table(attempt, name))
        paths.sort(key=unlikeliness)
        if len(paths) > 1:
            for path in paths:
                with suppress(Stopped):
                    self._choose_table(path, tables[path])
                    if self._fit(self._sample(attempt), self._readings):
                        return
        self._choose_table(paths[0], tables[paths[0]])

    def _choose_table(self, path: Path, table: Array) -> None:
        if _has_one_row(table):
            why = "Every state has the same row of Q, so an update changes them all."
            advice = "[[0] * nA] * nS repeats one list. Make a new row for each state."
            raise Stopped(wrong(f"{why} {advice}", "shared_row"))
        self._table_at = path
        untouched = np.unique(np.nan_to_num(table[UNREACHABLE]))
        is_constant = len(untouched) == 1 and untouched[0] == round(untouched[0], 4)
        self._initial = float(untouched[0]) if is_constant else None

    def _table(self, attempt: Attempt) -> Array:
        table = table_at(self._table_at, attempt)
        if table is None:
            raise Stopped(unsure("It does not return its table in the same way every time."))
        return table

    def _sample(self, attempt: Attempt, seed: int = 0) -> Sample:
        table = self._table(attempt)
        yours = by_state(table, attempt).reshape(attempt.probe.world.model.n_states, -1)
        episodes = attempt.env.episodes
        if self._takes_episodes and len(episodes) > EPISODES + 1:  # the rest may only be a test
            episodes = episodes[:EPISODES]
        initial = self._initial
        if initial is None:
            return Sample(attempt, episodes, yours, self._random_start(attempt, table, seed))
        return Sample(attempt, episodes, yours, initial)

    def _random_start(self, attempt: Attempt, last_table: Array, seed: int) -> object:
        """With the same luck and no episodes, the function returns the table that it began with."""
        cannot = unsure(
            "Its estimates start at random, in a way that cannot be repeated. Start at 0."
        )
        if not self._takes_episodes:
            raise Stopped(cannot)
        try:
            table = self._table(self._attempt(attempt.probe, 0, seed))
        except Stopped:
            raise Stopped(cannot) from None
        if len(table) > UNREACHABLE and not np.array_equal(
            table[UNREACHABLE], last_table[UNREACHABLE]
        ):
            raise Stopped(cannot)
        return attempt.probe.world.places.view(np.nan_to_num(by_state(table, attempt))).tolist()

    # Replaying its steps

    def _replays(self, sample: Sample, reading: Reading) -> Iterator[Run]:
        """Each run that is right on these steps, under this reading."""
        algorithm = self._algorithm
        if sample.yours.shape[1] > 1:
            algorithm = _FOR_Q.get(algorithm, algorithm)
        world = sample.attempt.probe.at(reading.gamma).world
        settings = reading.settings | {"initial_value": sample.initial}
        for episodes in completions(sample, algorithm):
            run = run_of(checked_setup(world, LEARNERS[algorithm], settings, episodes))
            yield run
            yield from reruns.equally_right(run)

    def _fit(self, sample: Sample, readings: list[Reading]) -> tuple[Reading, Run] | None:
        for reading in readings:
            for run in self._replays(sample, reading):
                if not wrong_entries(sample, run).any():
                    return reading, run
        return None

    # The report on a function that fits no reading

    def _failure(self, sample: Sample) -> CodeReport:
        """Short runs match a mistake by chance, so the long run names it."""
        if not np.nan_to_num(sample.yours).any():
            why = "Its estimates stay at 0. See that the update uses the reward, and is stored."
            return wrong(why, "no_update")
        # In a long run, a mistake may make the estimates overflow.
        named = self._mistake(sample) or self._mistake_in_one_episode()
        if named:
            reading, mistake = named
            report = wrong(f"It gives the answer {mistake.how}. {mistake.advice}", mistake.name)
            failures = []
            for small in self._small_failures([reading]):
                if mistake in self._mistakes_that_fit(small, reading):
                    return self._with_case(report, small, reading)
                failures.append(small)
            return self._with_case(report, failures[0] if failures else sample, reading)

        if doubt := self._doubt(sample):
            return unsure(doubt)
        smallest = next(self._small_failures(self._readings), sample)
        if are_whole_numbers(sample.yours):
            report = wrong(WHOLE_NUMBERS, "whole_numbers")
        elif self._updates_the_end(sample):
            report = wrong(
                "It updates the terminal state, from which no step is taken. Update the state "
                "that the step was taken from. An episode's first is the one that reset returns.",
                "updates_terminal",
            )
        elif doubt := self._doubt_of_a_schedule(sample):
            return unsure(doubt)
        elif self._algorithm == "sarsa" and self._has_other_next_actions(smallest):
            report = wrong(
                "Its numbers fit a target with another next action than the one that it takes. "
                "Choose the next action once, and use it both in the target and for the next step.",
                "other_next_action",
            )
        else:
            report = wrong(UNKNOWN_MISTAKE)
        return self._with_case(report, smallest, self._nearest(smallest))

    def _updates_the_end(self, sample: Sample) -> bool:
        if self._initial is None:
            return False
        estimates = np.nan_to_num(self._table(sample.attempt)[END])
        return not np.isin(estimates, (0, self._initial)).all()

    def _mistake(self, sample: Sample) -> tuple[Reading, Mistake] | None:
        for reading in self._readings[:READINGS_WITH_MISTAKES]:
            mistake = next(self._mistakes_that_fit(sample, reading), None)
            if mistake is not None:
                return reading, mistake
        return None

    def _mistakes_that_fit(self, sample: Sample, reading: Reading) -> Iterator[Mistake]:
        run = next(self._replays(sample, reading))
        for mistake, made in chain(known_miscalculations(run), slips.of_learner(run)):
            assert isinstance(made, Run)
            if not wrong_entries(sample, made).any():
                yield mistake

    def _doubt(self, sample: Sample) -> str:
        """Why the function may be right, though it fits no reading."""
        if not knows_every_setting(self._student, self._algorithm):
            return "Its α, γ or ε is unknown. Have it take them, as alpha, gamma and epsilon."
        if not all(map(has_ended, sample.episodes[:-1])):
            return "Its own step cap cut episodes short. Have it take the cap, as max_steps."
        if len(sample.attempt.env.episodes) > len(sample.episodes):
            return "It plays more episodes than it is asked for. Leave out any that only test it."
        return ""

    def _doubt_of_a_schedule(self, sample: Sample) -> str:
        """Why the function may be right, with an α or an ε that decays in a way of its own."""
        if (
            not may_have_schedule(self._student)
            or sample.attempt.probe != probes.large_for_learners()
        ):
            return ""
        how_to_state = 'say how, as in check_code(..., alpha="0.5 to 0.01, rate 0.99").'
        cause = step_sizes.explanation(self._last_changes())
        if cause == "schedule":
            return (
                "Each update moves toward the right target, but not always by α. "
                f"If α decays, {how_to_state} If not, look at your step size."
            )
        has_epsilon_in_target = self._algorithm == "expected_sarsa"
        if (cause == "unknown" or has_epsilon_in_target) and self._is_right_in_one_episode():
            return (
                f"It is right for one episode, but not for many. If α or ε decays, {how_to_state} "
                "If not, see what it carries over from one episode to the next."
            )
        return ""

    def _last_changes(self) -> list[step_sizes.Change]:
        """What the last episode changes in ever longer runs. Empty if that cannot be seen."""
        if not self._takes_episodes:
            return []
        probe = probes.one_way_for_learners()
        try:
            samples = [self._sample(self._attempt(probe, n + 1)) for n in range(GROWING_RUNS)]
        except Stopped:
            return []
        if [len(sample.episodes) for sample in samples] != list(range(1, GROWING_RUNS + 1)):
            return []
        if not self._predicts and samples[0].yours.shape[1] == 1:  # V does not show Q's changes
            return []

        likeliest = self._readings[0]
        whole_steps = likeliest._replace(settings=likeliest.settings | {"alpha": 1.0})
        changes = []
        before = starting_table(samples[0])
        for sample in samples:
            after = np.where(np.isnan(sample.yours), before, sample.yours)
            initial = probe.world.places.view(before.squeeze()).tolist()
            last = sample._replace(episodes=sample.episodes[-1:], initial=initial)
            targets = table_of(next(self._replays(last, whole_steps)), last)
            changes.append(step_sizes.Change(before, after, targets, visited(last)))
            before = after
        return changes

    def _samples(self, probe: Probe, episodes: int) -> Iterator[Sample]:
        """A call for each seed. A call that fails in some other way is passed over."""
        for seed in range(1, SEEDS + 1):
            try:
                attempt = self._attempt(probe, episodes, seed)
                if attempt.env.episodes:
                    yield self._sample(attempt, seed)
            except Stopped:
                return

    @lazy
    def _single_episodes(self) -> list[Sample]:
        """No schedule that goes by episodes has had time to change anything."""
        if not self._takes_episodes:
            return []
        return list(self._samples(probes.long_for_learners(), 1))

    def _is_right_in_one_episode(self) -> bool:
        samples = self._single_episodes
        return bool(samples) and all(self._fit(sample, self._readings) for sample in samples)

    def _mistake_in_one_episode(self) -> tuple[Reading, Mistake] | None:
        longest = max(self._single_episodes, key=length, default=None)
        if longest is None or self._fit(longest, self._readings):
            return None
        named = self._mistake(longest)
        if named is None:
            return None
        # A table forgets its early updates, so short episodes must fit the mistake too.
        reading, mistake = named
        for sample in self._single_episodes:
            if mistake not in self._mistakes_that_fit(sample, reading):
                return None
        return named

    def _small_failures(self, readings: list[Reading]) -> Iterator[Sample]:
        """From the shortest."""
        if not self._takes_episodes:
            return
        samples: list[Sample] = []
        for probe, episodes in product(probes.small_for_learners(), (1, 2, 4)):
            samples += self._samples(probe, episodes)
        short = [sample for sample in samples if length(sample) <= LONGEST_SHOWN]
        for sample in sorted(short, key=length):
            if self._fit(sample, readings) is None:
                yield sample

    def _nearest(self, sample: Sample) -> Reading:
        """The reading under which the fewest entries are wrong."""

        def count_wrong(reading: Reading) -> float:
            counts = [wrong_entries(sample, run).sum() for run in self._replays(sample, reading)]
            return min(counts, default=np.inf)

        # A case is worked with the ε that the function was given, even if another ε comes nearer.
        epsilon = self._readings[0].settings.get("epsilon")
        likely = self._readings[:READINGS_WITH_MISTAKES]
        alike = [reading for reading in likely if reading.settings.get("epsilon") == epsilon]
        return min(alike, key=count_wrong)

    def _has_other_next_actions(self, sample: Sample) -> bool:
        """Whether some choice of next actions, other than those taken, gives its very table."""
        steps = [
            step for episode in sample.episodes for step in episode if step.next_state is not None
        ]
        if len(steps) > 3:
            return False
        run = next(self._replays(sample, self._readings[0]))
        for choices in product(range(N_ACTIONS), repeat=len(steps)):
            made = _with_next_actions(run, iter(choices))
            if not wrong_entries(sample, made).any():
                return True
        return False

    def _with_case(self, report: CodeReport, sample: Sample, reading: Reading) -> CodeReport:
        return with_case(report, sample, reading, next(self._replays(sample, reading)))


def _with_next_actions(run: Run, actions: Iterator[int]) -> Run:
    return reruns.Reruns(run).one_step(lambda Q, s, a, s_next: Q[s_next][next(actions)])


def _has_one_row(table: Array) -> bool:
    return table.ndim == 2 and len(np.unique(table[0])) > 1 and bool((table == table[0]).all())
