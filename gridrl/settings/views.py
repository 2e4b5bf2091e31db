"""Each page's own settings."""

from collections.abc import Sequence
from dataclasses import replace

from gridrl.declaring import ALPHA, EPISODES, MAX_STEPS, POLICY, TOTAL_STEPS
from gridrl.experiments.comparing import AXIS, MEASURE, SEEDS
from gridrl.experiments.planning import IN_PLACE, MAX_SWEEPS, TOLERANCE
from gridrl.experiments.solving import RULE
from gridrl.parameters import MAX_REWARD, SEED, Count, Flag, Number, Text, reward_parameter
from gridrl.reading import MAX_CHARACTERS
from gridrl.settings.section import Checked, Section, Setting, choice, long_text
from gridrl.settings.worlds import ACTION
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.grid.editing import HEIGHT, WIDTH
from gridrl.worlds.names import checked_name
from gridrl.worlds.presets import RULE_SETS

PAGES = {
    "environment": "Environment",
    "planning": "Planning",
    "monte_carlo": "Monte Carlo",
    "td": "TD",
    "compare": "Compare",
}
MAX_DRIVE = 500
_BRUSHES = ("wall", "floor", "start", "goal", "pit", "cliff", "mud", "teleport", "pick-up")


_CELL = Checked("", optional=True, read=checked_name)
_MOVE_REWARD = Number("A reward", low=-2 * MAX_REWARD, high=2 * MAX_REWARD)


def _read_state_or_end(name: object) -> State:
    """None stands for the terminal state. TOML has no None, so a course file has empty text."""
    if name == "":
        return None
    return _CELL.check(name)


def _read_walk(moves: Sequence[Sequence[object]]) -> list[Move]:
    walk = []
    for state, action, went, arrival, reward, next_state in moves[:MAX_DRIVE]:
        move = Move(
            checked_name(state),
            ACTION.check(action),
            ACTION.check(went),
            _read_state_or_end(arrival),
            _MOVE_REWARD.check(reward),
            _read_state_or_end(next_state),
        )
        walk.append(move)
    return walk


def _count(label: str, help: str, low: int, unset: str) -> Number:
    return Number("", label=label, help=help, low=low, high=10**10, step=1, whole=True, unset=unset)


_PHASE = choice("Map", before="Before the change", after="After it")


def in_phase(phase: str, world: AnyWorld) -> AnyWorld:
    """The world before or after its change."""
    return world.timeline.worlds[-1] if phase == "after" else world


class View(Section):
    """One page's settings. Every page has tabs."""

    tab: Setting[str]


class EnvironmentView(View):
    scope = "environment"
    tab = Setting[str](choice(play="Play", transitions="Transitions", edit="Edit"))
    driver = Setting[str](choice("Who drives", you="You drive", policy="A policy drives"))
    policy = Setting[str](replace(POLICY, default="optimal", help=""))
    seed = Setting[int](SEED)
    # Moves are kept whole, so that a change of noise cannot rewrite them.
    walk = Setting[list[Move]](Checked("", default=[], read=_read_walk))
    restarts = Setting[int](Count("", default=0, low=0, high=10**9))  # presses of Start again
    blindfold = Setting[bool](
        Flag("", label="Blindfold", default=False, help="See only what a learner sees.")
    )
    cell = Setting[State](_CELL)
    action = Setting[str](ACTION)
    tool = Setting[str](choice("Tool", paint="Paint", text="Map as text", load="Import"))
    # A table as it was typed, for as long as it cannot be read as an MDP.
    draft = Setting[str](long_text("A table is", MAX_CHARACTERS))
    brush = Setting[str](choice("Brush", **{name: name.capitalize() for name in _BRUSHES}))
    phase = Setting[str](_PHASE)
    brush_reward = Setting[float](replace(reward_parameter("", "Its reward"), default=-1.0))
    overlay = Setting[bool](Flag("", label="Show the optimum", default=False))
    height = Setting[int](replace(HEIGHT, default=8, help=""))
    width = Setting[int](replace(WIDTH, default=10, help=""))
    rules = Setting[str](
        choice(
            "Rules",
            "A bare map carries no rules.",
            plain="Plain",
            **{name: name for name in RULE_SETS},
        )
    )

    @property
    def walk_seed(self) -> int:
        """Each new start has new luck, and a link still holds the luck of its own walk."""
        return self.seed + self.restarts


class PlanningView(View):
    scope = "planning"
    tab = Setting[str](
        choice(
            iterate="Iterate",
            backup="Bellman backup",
            paint="Your policy",
            experiments="Experiments",
        )
    )
    method = Setting[str](
        choice(
            "Algorithm",
            value_iteration="Value iteration",
            policy_iteration="Policy iteration",
            evaluation="Policy evaluation",
        )
    )
    policy = Setting[str](
        replace(
            POLICY, help="The policy to evaluate, or the one that policy iteration starts from."
        )
    )
    phase = Setting[str](_PHASE)
    by_sweeps = Setting[bool](
        Flag(
            "",
            "Evaluate by sweeps",
            False,
            "Evaluate each policy by sweeps, as the book does. If this is off, a linear system "
            "is solved instead.",
        )
    )
    in_place = Setting[bool](IN_PLACE)
    tolerance = Setting[float](TOLERANCE)
    max_sweeps = Setting[int](replace(MAX_SWEEPS, default=1000, low=1))
    seed = Setting[int](replace(SEED, help="Draws the random arrows."))
    cell = Setting[State](_CELL)
    sweep = Setting[int | None](
        _count("Sweep", "Leave this empty to see the exact answer.", 1, "converged")
    )
    expanded = Setting[str | None](
        replace(ACTION, label="Expand", default=None, options={None: "", **ACTION.options})
    )
    action = Setting[str](ACTION)
    experiment = Setting[str](
        choice("Experiment", flips="Policy flips", race="Value against policy iteration")
    )
    rule = Setting[str](RULE)
    low = Setting[float | None](reward_parameter("", "From", unset="auto"))
    high = Setting[float | None](reward_parameter("", "To", unset="auto"))


class LearningView(View):
    tab = Setting[str](choice(training="Training", update="One update", algorithm="Algorithm"))
    grid = Setting[str](
        choice(
            "Show",
            values="Values",
            q="Q",
            visits="Visits",
            two_epsilons="Low and high ε",
            model="Model",
            features="Features",
            fit="Fit",
        )
    )
    curve = Setting[str](
        choice(
            "Curve",
            usual="Policy value",
            rewards="Training return",
            errors="Value error",
            changes="Largest change",
        )
    )
    source = Setting[str](choice("Experience", sampled="Sampled", given="Your episodes"))
    cell = Setting[State](_CELL)
    episode = Setting[int | None](_count("Episode", "", 0, "first"))
    step = Setting[int | None](_count("Go to step", "", 1, "any"))
    what_if_alpha = Setting[float | None](
        Number("", label="What if", symbol="α", unset="as trained")
    )
    what_if_gamma = Setting[float | None](
        Number("", label="What if", symbol="γ", unset="as trained")
    )
    low_epsilon = Setting[float](Number("", label="Low", default=0.05, symbol="ε"))
    high_epsilon = Setting[float](Number("", label="High", default=0.8, symbol="ε"))


class MonteCarloView(LearningView):
    scope = "monte_carlo"


class TDView(LearningView):
    scope = "td"


class CompareView(View):
    scope = "compare"
    tab = Setting[str](choice(policies="Policies", curves="Curves", study="Parameter study"))
    episodes = Setting[int](replace(EPISODES, default=500))
    max_steps = Setting[int | None](replace(MAX_STEPS, default=None, unset="each one’s own"))
    seed = Setting[int](replace(SEED, label="First seed"))
    total_steps = Setting[int | None](TOTAL_STEPS)
    seeds = Setting[int](SEEDS)
    layer = Setting[str](choice("Show", routes="Routes", values="Values"))
    shown_seed = Setting[int | None](_count("Seed shown", "", 0, "first"))
    measure = Setting[str | None](
        replace(MEASURE, default=None, options={None: "", **MEASURE.options})
    )
    x = Setting[str | None](replace(AXIS, default=None, options={None: "", **AXIS.options}))
    average = Setting[bool](Flag("", label="Mean over episodes", default=False))
    second = Setting[str | None](Text("", label="A line for each", unset="entry"))
    second_values = Setting[str | None](Text("", label="Its values", unset="usual"))
    parameter = Setting[str](Text("", label="Vary", default=ALPHA.name))
    values = Setting[str | None](
        Text("", label="Values", help="Numbers, with commas between them.", unset="usual")
    )
