"""What an agent remembers of the world's transitions, to plan with."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import floor
from operator import itemgetter

import numpy as np

from gridrl.agent import Agent
from gridrl.exact.linear_system import HIGH_GAMMA, solver
from gridrl.learning.estimates import Pair
from gridrl.mdp.sampling import Step

FEW_OUTCOMES = 9  # going through more outcomes than this counts as work
MOST_REWARDS = 16  # so many rewards are kept apart for one next state, and the rest are averaged
SOLVING_WORK = 200  # the work of one linear solve, however small
ALWAYS_STOPS = 1e-12  # a chance of ending at every step, which keeps a loop's value finite at γ = 1


class _Outcomes:
    """What followed one state and action."""

    def __init__(self) -> None:
        self.total = 0
        self.counts: list[tuple[int, Step]] = []  # (times seen, step) for each distinct step
        self.assumed = False  # True while it holds only a guess


class LearnedModel:
    """It counts every outcome of a pair, or if its kind is "last" keeps only the latest."""

    def __init__(self, agent: Agent, kind: str = "counted") -> None:
        agent.learned_model = self
        self.random = agent.random
        self.recorder = agent.recorder
        self.budget = agent.budget
        self.keeps_only_last = kind == "last"
        self.outcomes: dict[Pair, _Outcomes] = {}
        self.tried: list[_Outcomes] = []  # the same outcomes, as a list to draw from
        # By state, the pairs that led there. Each inner dict serves as an ordered set.
        self._predecessors: dict[int, dict[Pair, None]] = defaultdict(dict)

    def add(self, s: int, a: int, r: float, s_next: int) -> None:
        s = int(s)  # a recorder's states also carry a time, which must not be remembered
        seen = self.outcomes.get((s, a))
        if seen is None:
            seen = _Outcomes()
            self.outcomes[s, a] = seen
            self.tried.append(seen)
        elif self.keeps_only_last or seen.assumed:
            for _, (_, _, _, forgotten) in seen.counts:
                self._predecessors[forgotten].pop((s, a), None)
            seen.total = 0
            seen.counts = []
            seen.assumed = False
        seen.total += 1

        step = s, a, r, s_next
        counts = seen.counts
        place = 0  # counted by hand, which is quicker than enumerate on so short a list
        for times, known in counts:
            if known == step:
                counts[place] = times + 1, known
                return
            place += 1  # noqa: SIM113
        self._add_new(step, counts)

    def _add_new(self, step: Step, counts: list[tuple[int, Step]]) -> None:
        s, a, r, s_next = step
        same_arrival = []
        for place, (_, (_, _, _, arrival)) in enumerate(counts):
            if arrival == s_next:
                same_arrival.append(place)
        if len(same_arrival) < MOST_REWARDS:
            counts.append((1, step))
            self._predecessors[s_next][s, a] = None
        else:  # a reward with a deviation never repeats, so the last place keeps a mean
            place = same_arrival[-1]
            times, (_, _, mean, _) = counts[place]
            mean += (r - mean) / (times + 1)
            counts[place] = times + 1, (s, a, mean, s_next)

    def assume_untried(self, s: int, actions: Iterable[int]) -> None:
        """Until it is tried, an action is taken to lead back to s, for no reward."""
        for a in actions:
            if (s, a) not in self.outcomes:
                self.add(s, a, 0.0, int(s))
                self.outcomes[s, a].assumed = True

    def sample(self, count: int) -> Iterator[Step]:
        """Steps from random known pairs, with each outcome as often as it was seen."""
        tried = self.tried
        random = self.random
        recording = self.recorder.on
        n_pairs = float(len(tried))
        for _ in range(count):
            seen = tried[floor(random() * n_pairs)]
            left = random() * seen.total
            for times, step in seen.counts:  # noqa: B007
                left -= times
                if left < 0:
                    break
            if recording:
                _, _, r, s_next = step
                self.recorder.note(kind="planned", reward=r, s_next=s_next)
            yield step
        self.budget.spend(count)

    def expected(self, s: int, a: int, value: Callable[[int], float]) -> tuple[float, float]:
        """The mean reward of a pair, and the mean value of where it led."""
        seen = self.outcomes[s, a]
        reward = 0.0
        ahead = 0.0
        for times, (_, _, r, s_next) in seen.counts:
            reward += times * r
            ahead += times * value(s_next)
        if len(seen.counts) > FEW_OUTCOMES:
            self.budget.spend_overhead(len(seen.counts) // 2)
        return reward / seen.total, ahead / seen.total

    def plan(self, s: int, a: int, value: Callable[[int], float]) -> tuple[float, float]:
        """As `expected`, for an update that is about to be made. It counts as work."""
        reward, ahead = self.expected(s, a, value)
        self.budget.spend(1)
        if self.recorder.on:
            counts = self.outcomes[s, a].counts
            _, (_, _, _, likeliest) = max(counts, key=itemgetter(0))
            self.recorder.note(kind="planned", reward=reward, s_next=likeliest)
            self.recorder.note(outcomes=len(counts))
        return reward, ahead

    def leading_to(self, s: int) -> Iterable[Pair]:
        """The pairs that are predicted to lead to s. Going through them counts as work."""
        pairs = self._predecessors[s]
        self.budget.spend_overhead(len(pairs))
        return pairs

    def solve(self, V: list[float], gamma: float) -> list[float]:
        """The values that are exact if the counts are. A state that was never left keeps its V."""
        transitions = []
        for seen in self.tried:
            for times, (s, _, r, s_next) in seen.counts:
                transitions.append((s, s_next, r, times / seen.total))
        states, next_states, rewards, probabilities = map(np.array, zip(*transitions, strict=True))
        values = np.array(V)

        # The unknowns are the values of the states that were left. Other states get number −1.
        unknowns = np.unique(states)
        number_of = np.full(len(V), -1)
        number_of[unknowns] = np.arange(len(unknowns))
        source = number_of[states]
        target = number_of[next_states]
        to_known = target < 0
        to_other_unknown = ~to_known & (target != source)

        earned = rewards + np.where(to_known, gamma * values[next_states], 0.0)
        mean_earned = np.bincount(source, probabilities * earned)
        chance_of_known = np.bincount(source, probabilities * to_known)
        chance_of_stopping = 1 - gamma + gamma * chance_of_known + ALWAYS_STOPS
        total = solver(
            source[to_other_unknown],
            target[to_other_unknown],
            gamma * probabilities[to_other_unknown],
            chance_of_stopping,
            refine=gamma > HIGH_GAMMA,
        )
        values[unknowns] = total(mean_earned)
        self.budget.spend_overhead(SOLVING_WORK + len(transitions))
        return values.tolist()
