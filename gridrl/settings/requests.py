"""The work that the settings ask for. A page and a question both start from these."""

from gridrl.checking.answers import read_answer
from gridrl.declaring import INITIAL_VALUE, MAX_STEPS, TABLE
from gridrl.errors import GridRLError
from gridrl.experiments.requests import METHODS, SWEEPING, FlipsRequest, PlanRequest
from gridrl.parameters import Values
from gridrl.settings.learners import SHARED, Chosen
from gridrl.settings.views import PlanningView, in_phase
from gridrl.settings.whole import Settings
from gridrl.worlds.base import AnyWorld, Move
from gridrl.worlds.episodes import Episodes, episode_labels, read_episodes
from gridrl.worlds.policies import behaviour_table, fitting_policy, policy_names
from gridrl.worlds.walking import last_episode, trajectory, walk_on


def plan_of(world: AnyWorld, view: PlanningView, method: str | None = None) -> PlanRequest:
    """The plan that the page shows. A `method` replaces the page's, and ignores `by_sweeps`."""
    names = METHODS[method or view.method].settings
    if not method and view.method == "policy_iteration" and view.by_sweeps:
        names += SWEEPING
    values = view.plain | {"policy": fitting_policy(view.policy, world)}
    settings = {name: values[name] for name in names}
    return PlanRequest(in_phase(view.phase, world), method or view.method, settings)


def plan_caption(request: PlanRequest) -> str:
    declared = PlanningView.declared()
    phrases = []
    for name, value in request.settings.items():
        if name == "seed" and request.settings["policy"] != "random":
            continue  # only a random policy uses the seed
        if name == "policy" and isinstance(value, str):
            phrases.append(f"policy: {policy_names(request.world).get(value, value).lower()}")
        else:
            phrases.append(declared[name].describe(value))
    return " · ".join(phrases)


def flips_of(world: AnyWorld, view: PlanningView) -> FlipsRequest:
    if view.rule not in world.rules.variable:
        return FlipsRequest(world, "gamma", *world.rules.usual_range("gamma"))
    usual_low, usual_high = world.rules.usual_range(view.rule)
    low = usual_low if view.low is None else view.low
    high = usual_high if view.high is None else view.high
    return FlipsRequest(world, view.rule, low, high)


def fitted(settings: Values, world: AnyWorld) -> Values:
    """A learner's settings, with stand-ins for those that this world does not allow."""
    settings = dict(settings)
    if "policy" in settings:
        settings["policy"] = fitting_policy(settings["policy"], world)
    if settings.get("features", TABLE) not in world.rules.feature_sets:
        settings["features"] = TABLE
    if settings.get("behaviour") is not None:
        try:
            behaviour_table(world, settings["behaviour"])
        except GridRLError:
            settings["behaviour"] = "uniform"
    return settings


def training_of(settings: Settings, page: str) -> tuple[str, Values]:
    """A learning page's algorithm, and what `train` takes. Unreadable episodes are refused."""
    chosen = settings.learners.on(page)
    world = settings.named_world
    view = settings.monte_carlo if page == "monte_carlo" else settings.td
    fitting = fitted(chosen.settings, world)
    if view.source == "given":
        episodes = read_episodes(world, settings.experience)
        fitting |= {"experience": _plain(episodes), "episodes": len(episodes), "total_steps": None}
        if settings.starting_table.strip():
            fitting["initial_value"] = _starting_table(settings.starting_table, world)
    return chosen.algorithm, fitting


def _plain(episodes: Episodes) -> object:
    """The episodes as a snippet or a cache's key can hold them, with any labels."""
    lists = [list(map(tuple, steps)) for steps in episodes]
    labels = episode_labels(episodes)
    if labels:
        return dict(zip(labels, lists, strict=True))
    return lists


def given_fits(settings: Settings) -> bool:
    """Whether the visitor's episodes and starting table can be read in the present world."""
    try:
        read_episodes(settings.named_world, settings.experience)
        if settings.starting_table.strip():
            _starting_table(settings.starting_table, settings.named_world)
    except GridRLError:
        return False
    return True


def _starting_table(text: str, world: AnyWorld) -> list[object]:
    """V or Q, in any form that Check my answer reads. A blank is 0."""
    try:
        table = read_answer(text, world, "values").table[..., 0]
    except GridRLError as error_as_values:
        try:
            table = read_answer(text, world, "q").table
        except GridRLError:
            raise GridRLError(f"The starting table cannot be read. {error_as_values}") from None
    return INITIAL_VALUE.check(table)


def comparison_of(settings: Settings) -> tuple[list[Values], Values]:
    """Compare's entries, and the settings that they share."""
    view = settings.compare
    entries = []
    for chosen in settings.learners.entries:
        entry = fitted(chosen.entry, settings.world)
        if view.max_steps is None and _had_the_long_cap(chosen):
            entry["max_steps"] = MAX_STEPS.default
        entries.append(entry)
    idle = "episodes" if view.total_steps else "total_steps"
    return entries, {name: view.plain[name] for name in SHARED if name != idle}


def _had_the_long_cap(chosen: Chosen) -> bool:
    """In a link of an earlier release, exploring starts has a number for its cap.

    Its own cap was then that of the other learners, and the link must keep its numbers.
    """
    return chosen.algorithm == "mc_exploring_starts" and chosen.given["max_steps"] is not None


def played_episode(settings: Settings) -> list[Move]:
    """The episode that Play shows."""
    world = settings.world
    view = settings.environment
    if view.driver == "you":
        return last_episode(walk_on(world, view.walk))
    return trajectory(world, fitting_policy(view.policy, world), view.seed)
