"""Giving a student numbers of their own. Practice and sheets both go through `vary`."""

from collections.abc import Mapping
from random import Random

from gridrl.errors import GridRLError, Unfair, errors_at, quote
from gridrl.parameters import MAX_REWARD, reward_parameter
from gridrl.reading import table_text
from gridrl.settings.exercises import MOST_VARIANTS, Exercise
from gridrl.settings.learners import SHARED, Chosen, learner_parameters
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import fitting_the_app
from gridrl.worlds.base import AnyWorld, State
from gridrl.worlds.episodes import COLUMNS, named_rows, read_episodes
from gridrl.worlds.policies import policy_names
from gridrl.worlds.walking import walk_on

REWARDS = "rewards"
VARIANT = "variant"  # among a student's values, the number that `variants = true` gives them
MOST_VALUES = 100
_REWARD = reward_parameter("A reward", "")

Picks = Mapping[str, object]  # a student's value for each name that is varied


def read_vary(content: Mapping[str, object]) -> dict[str, list[object]]:
    """Each list by its name. A list in the table of rewards is named as in "rewards.G"."""
    named = dict(content)
    rewards = named.get(REWARDS)
    if isinstance(rewards, dict):
        del named[REWARDS]
        named |= {f"{REWARDS}.{label}": values for label, values in rewards.items()}
    lists = {}
    for name, values in named.items():
        if not isinstance(values, list) or not 1 <= len(values) <= MOST_VALUES:
            raise GridRLError(f"{quote(name)} must be a list of 1 to {MOST_VALUES} values.")
        lists[name] = values
    return lists


def varied(world: AnyWorld, variant: int) -> AnyWorld:
    """Each reward times its own factor from 0.5 to 1.5. Variant 0 is the world itself."""

    def scaled(name: str, reward: float) -> float:
        factor = 0.5 + Random(f"{variant} {name}").random()
        short = float(f"{reward * factor:.2g}")  # two digits can be worked by hand
        return max(-MAX_REWARD, min(short, MAX_REWARD))

    return world.editor.with_rewards(scaled) if variant else world


def vary(settings: Settings, page: str, picks: Picks) -> None:
    """Episodes that are given, or were driven, then pay what the varied world pays."""
    before = settings.named_world
    for name, value in picks.items():
        if name != VARIANT:
            with errors_at(f"{name} = {quote(value)}"):
                _set(settings, page, name, value)
    if VARIANT in picks:  # last, as it scales whatever rewards the other values have set
        settings.world = varied(settings.world, Exercise.variant.parameter.check(picks[VARIANT]))
    _repay(settings, before)


def choose_variant(settings: Settings, variant: int | str) -> None:
    """Starts a practice question again, on that variant of the world that it was set on."""
    old = settings.exercise
    if old is None or not old.question.variants:
        raise GridRLError("It names a variant, but holds no question that has variants.")
    is_from_link = isinstance(variant, str) and len(variant) <= len(str(MOST_VARIANTS))
    if is_from_link and str(variant).isdecimal():
        variant = int(variant)
    new = Exercise(question=old.question.plain, variant=variant)
    settings.return_to_question()
    if old.unvaried:
        before = settings.named_world
        settings.world = old.unvaried
        _repay_walk(settings, before)
        settings.experience = old.unvaried_experience or settings.experience
    new.unvaried = settings.world
    new.unvaried_experience = settings.experience
    settings.exercise = new
    vary(settings, new.question.page, {VARIANT: new.variant})
    settings.keep_for_question()


def can_vary(settings: Settings, page: str, name: str) -> bool:
    is_of_world = name in settings.world.rules or name == "start" or name.startswith(f"{REWARDS}.")
    return is_of_world or _is_of_view(settings, page, name) or bool(_takers(settings, page, name))


def _is_of_view(settings: Settings, page: str, name: str) -> bool:
    return name in settings.view(page).plain and name in (*SHARED, "policy")


def _takers(settings: Settings, page: str, name: str) -> list[Chosen]:
    """The page's learners that have this setting."""
    if page in ("environment", "planning"):
        return []
    chosen = settings.learners.entries if page == "compare" else [settings.learners.on(page)]
    return [each for each in chosen if name in learner_parameters(each.algorithm)]


def _set(settings: Settings, page: str, name: str, value: object) -> None:
    world = settings.world
    if not can_vary(settings, page, name):
        names = [*world.rules, "start", REWARDS]
        if _takers(settings, page, "seed"):
            names.append("a setting of its algorithm")
        raise GridRLError(f"Vary one of: {', '.join(names)}.")
    # A page would put the uniform policy in the place of a policy that the world lacks.
    if name == "policy" and str(value) not in policy_names(world):
        raise Unfair(f"This world has no such policy. Use: {', '.join(policy_names(world))}.")

    if name in world.rules:
        settings.world = fitting_the_app(world.replace(**{name: value}))
    elif name == "start":
        settings.world = world.editor.with_start(value)
    elif name.startswith(f"{REWARDS}."):
        reward = _REWARD.check(value)
        settings.world = world.editor.with_reward(name.removeprefix(f"{REWARDS}."), reward)
    elif _is_of_view(settings, page, name):
        view = settings.view(page)
        view.plain[name] = view.declared()[name].check(value)
    else:
        for each in _takers(settings, page, name):
            each.given[name] = learner_parameters(each.algorithm)[name].check(value)


# Paying steps that were written down before the world was varied


def _repay(settings: Settings, before: AnyWorld) -> None:
    after = settings.named_world
    if after.replace(gamma=before.gamma) == before:
        return
    if settings.experience:
        episodes = read_episodes(before, settings.experience)
        for steps in episodes:
            for t, (state, action, reward, to) in enumerate(steps):
                if reward is not None:  # otherwise the step only names the next action
                    paid = _repaid(before, after, state, action, reward, to)
                    steps[t] = steps[t]._replace(reward=paid)
        settings.experience = table_text([COLUMNS, *named_rows(after, episodes)])
    _repay_walk(settings, before)


def mispaid_step(settings: Settings) -> str:
    """The first given step that the world would pay otherwise, in words, or nothing."""
    world = settings.named_world
    for steps in read_episodes(world, settings.experience):
        for state, action, reward, to in steps:
            possible = _rewards(world, state, action, to)
            if (
                reward is not None
                and possible
                and reward not in possible
                and not world.model.spreads
            ):
                return f"the step from {world.names.of(state)} pays {reward:g}, not {possible[0]:g}"
    return ""


def _repay_walk(settings: Settings, before: AnyWorld) -> None:
    walk = []
    for move in walk_on(before, settings.environment.walk):
        to = before.places.ending(move.arrival) if move.next_state is None else move.next_state
        paid = _repaid(before, settings.named_world, move.state, move.action, move.reward, to)
        walk.append(move._replace(reward=paid))
    settings.environment.walk = walk


def _rewards(world: AnyWorld, state: State, action: str | None, to: State) -> list[float]:
    """What each outcome that makes this step pays. A prediction's step may name no action."""
    if state not in world.places.state_index:
        return []
    taken = list(world.model.actions[world.places.state_index[state]])
    if action in world.names.actions:
        taken = [a for a in taken if world.names.actions[a] == action]
    rewards = []
    for a in taken:
        for _, arrival, reward, next_state in world.transitions(state, a):
            ends_there = next_state is None and world.places.ending(arrival) == to
            if next_state == to or ends_there:
                rewards.append(reward)
    return rewards


def _repaid(
    before: AnyWorld, after: AnyWorld, state: State, action: str | None, reward: float, to: State
) -> float:
    old = _rewards(before, state, action, to)
    new = _rewards(after, state, action, to)
    if not old and not new:  # the step never followed the world's rules
        return reward
    if before.model.spreads and len(set(old)) == len(set(new)) == 1:
        return round(reward + new[0] - old[0], 10)  # a random reward keeps its luck
    if len(set(new)) == 1:
        return new[0]
    if reward in old and len(old) == len(new):
        return new[old.index(reward)]
    step = f"{action or 'a step'} from {before.names.of(state)} to {before.names.of(to)}"
    problem = "could pay several rewards" if new else "cannot happen"
    raise GridRLError(f"An episode has {step}, which {problem} in the varied world.")
