"""Everything that a visitor can set, declared once. A link holds exactly this."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from typing import Any

from gridrl.algorithms import LEARNERS
from gridrl.declaring import AGENT_SETTINGS, ALPHA, EPISODES, MAX_STEPS, POLICY
from gridrl.errors import GridRLError, quote
from gridrl.exact.flips import RULE
from gridrl.exact.policies import Behaviour, Policy, policy_names
from gridrl.experiments.comparing import AXIS, MEASURE, SEEDS
from gridrl.experiments.planning import IN_PLACE, MAX_SWEEPS, TOLERANCE
from gridrl.parameters import SEED, Choice, Flag, Number, Parameter, Text
from gridrl.worlds.editing import HEIGHT, WIDTH
from gridrl.worlds.presets import PRESET, PRESETS, RULE_SETS
from gridrl.worlds.sampling import Move
from gridrl.worlds.world import DIRECTIONS, MAX_SIDE, Position, World, reward_parameter

Settings = dict[str, Any]
MAX_ENTRIES, MAX_DRIVE = 6, 500
_CEILINGS = {
    "episodes": 100_000,
    "max_steps": 10_000,
    "max_sweeps": 10_000,
    "seeds": 100,
    "planning_steps": 100,
}


class Walk(Parameter):
    """The moves driven so far. They are kept whole, so that a change of rules cannot alter them."""

    def check(self, value: Any) -> list[Move]:
        def cell(pair: Any) -> Position:
            row, column = map(Number("cell", "", 0, high=MAX_SIDE - 1, whole=True).check, pair)
            return row, column

        way, reward = _ACTION.check, Number("reward", "", 0, low=-2e6, high=2e6).check
        try:
            return [
                Move(cell(s), way(a), way(went), cell(onto), reward(r), to and cell(to))
                for s, a, went, onto, r, to in value[:MAX_DRIVE]
            ]
        except (TypeError, ValueError, KeyError):
            raise self.refuse(value, "a list of moves") from None


def for_app(parameter: Parameter) -> Parameter:
    """A parameter of the Python API, narrowed to what a control can hold and a class can share."""
    plain = parameter.name, parameter.label, parameter.default, parameter.help
    if isinstance(parameter, Behaviour):
        return Text(*plain, unset=parameter.unset)
    if isinstance(parameter, Policy):
        return Choice(*plain, policy_names(tuple(DIRECTIONS)))
    if isinstance(parameter, Number) and parameter.name in _CEILINGS:
        return replace(parameter, high=_CEILINGS[parameter.name])
    return parameter


def _section(*parameters: Parameter) -> dict[str, Parameter]:
    return {parameter.name: for_app(parameter) for parameter in parameters}


def _choice(name: str, label: str, help: str = "", **options: str) -> Choice:
    return Choice(name, label, next(iter(options)), help, options)


def _count(
    name: str, label: str, default: int | None, help: str, low: int, unset: str = ""
) -> Number:
    return Number(name, label, default, help, low, 10**10, 1, whole=True, unset=unset)


# A cell is held as row × MAX_SIDE + column.
_CELL = Number(
    "cell", "Cell", None, "Or click the grid.", 0, MAX_SIDE**2, whole=True, unset="start"
)
_ACTION = _choice("action", "Action", **{name: name.capitalize() for name in DIRECTIONS})
_LEARNING = _section(
    _choice(
        "tab",
        "",
        result="Result",
        playback="Playback",
        episode="One episode",
        what_if="What if",
        exploration="Exploration",
        algorithm="Algorithm",
    ),
    _choice(
        "grid",
        "Show",
        "Q has a triangle for each action. Visits are steps taken from a cell.",
        values="Values",
        q="Q",
        visits="Visits",
    ),
    _count("episode", "Episode", 0, "Episodes count from 0.", 0),
    _count("part", "Part", 1, "A long episode is played a part at a time.", 1),
    _count("step", "Step", 1, "A step of the episode.", 1),
    Number(
        "what_if_alpha", "Step size", None, "How far the estimate moves.", symbol="α", unset="own"
    ),
    Number(
        "what_if_gamma", "Discount", None, "How much the future counts.", symbol="γ", unset="own"
    ),
    Number("low_epsilon", "Low", 0.05, "Mostly greedy.", symbol="ε"),
    Number("high_epsilon", "High", 0.8, "Mostly random.", symbol="ε"),
)

SECTIONS = {
    "environment": _section(
        _choice(
            "tab",
            "",
            world="World",
            moves="Moves",
            trajectory="Trajectory",
            drive="Drive",
            edit="Edit",
            load="Import",
        ),
        _CELL,
        _ACTION,
        replace(POLICY, default="optimal", help="The policy that the agent follows."),
        SEED,
        Walk("walk", "", []),
        Flag(
            "blindfold",
            "Blindfold",
            False,
            "See only what has been experienced, as a learner does.",
        ),
        _choice(
            "brush",
            "Brush",
            wall="Wall",
            floor="Floor",
            start="Start",
            goal="Goal",
            pit="Pit",
            cliff="Cliff",
            mud="Mud",
            teleport="Teleport",
        ),
        replace(
            reward_parameter("brush_reward", "Its reward", "What the painted cells pay."),
            default=-1.0,
        ),
        Flag("overlay", "Show the optimum", False, "Solve the world again after each stroke."),
        replace(HEIGHT, default=8, help=""),
        replace(WIDTH, default=10, help=""),
        _choice(
            "rules",
            "Rules",
            "A bare map carries no rules.",
            plain="Plain",
            **{n: n for n in RULE_SETS},
        ),
    ),
    "planning": _section(
        _choice(
            "tab",
            "",
            values="Values",
            playback="Playback",
            backup="Backup",
            race="Value vs policy iteration",
            flips="Policy flips",
            paint="Paint a policy",
        ),
        _choice(
            "method",
            "Method",
            "Find the best policy, or find what a fixed one is worth.",
            value_iteration="Value iteration",
            policy_iteration="Policy iteration",
            evaluation="Evaluate a policy",
        ),
        replace(
            POLICY, help="The policy to evaluate, or the one that policy iteration starts from."
        ),
        IN_PLACE,
        TOLERANCE,
        replace(MAX_SWEEPS, default=1000, low=1),
        replace(SEED, help="Draws the random arrows."),
        _CELL,
        _count("sweep", "Sweep", None, "Left empty, the exact answer is shown.", 1, "converged"),
        RULE,
        reward_parameter("low", "From", unset="auto"),
        reward_parameter("high", "To", unset="auto"),
        _ACTION,
        Text("painted", "", "", longest=MAX_SIDE * (MAX_SIDE + 1)),  # rows of arrows
    ),
    "monte_carlo": _LEARNING,
    "td": _LEARNING,
    "compare": _section(
        _choice(
            "tab",
            "",
            policies="Policies",
            curves="Curves",
            seeds="Every seed",
            study="Parameter study",
        ),
        SEEDS,
        MEASURE,
        AXIS,
        _count(
            "shown_seed",
            "Seed shown",
            None,
            "At first, the first seed whose policies all arrive.",
            0,
            "first",
        ),
        Text("parameter", "Vary", ALPHA.name, "The setting to try at several values."),
        Text("values", "Values", None, "Numbers, with commas between them.", unset="usual"),
    ),
}
SHARED = _section(replace(EPISODES, default=500), MAX_STEPS, replace(SEED, label="First seed"))
ORIGIN = replace(PRESET, options={**PRESET.options, None: "Your own world"})
LESSON = Text("lesson", "", None, unset="none")


@cache
def learner_parameters(algorithm: str) -> dict[str, Parameter]:
    return _section(*LEARNERS[algorithm].parameters.values())


@cache
def algorithm_choice(family: str | None = None) -> Choice:
    titles = {name: item.title for name, item in LEARNERS.items() if family in (None, item.family)}
    return Choice("algorithm", "Algorithm", next(iter(titles)), "How the agent learns.", titles)


def defaults(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    return {name: parameter.default for name, parameter in parameters.items()}


def entry(algorithm: str, /, **settings: Any) -> dict[str, Any]:
    """An algorithm with all its settings. Others' are kept, for when the algorithm changes back."""
    return defaults(learner_parameters(algorithm)) | settings | {"algorithm": algorithm}


def own_settings(item: Mapping[str, Any]) -> dict[str, Any]:
    return {name: item[name] for name in learner_parameters(item["algorithm"])}


def training_for(preset: str) -> dict[str, Any]:
    """The learners' settings that suit a preset."""
    suited, learners = PRESETS[preset].training, PRESETS[preset].learners
    on_pages = {"monte_carlo": "mc_control", "td": "q_learning"}
    if LEARNERS[learners[0]].predicts:
        on_pages = {LEARNERS[name].family: name for name in learners}
    return {page: entry(name, **suited) for page, name in on_pages.items()} | {
        "shared": {name: suited.get(name, p.default) for name, p in SHARED.items()},
        "entries": [entry(name, **suited) for name in learners],
    }


def carried_over(training: Mapping[str, Any], old: str | None, new: str) -> dict[str, Any]:
    """The new preset's settings, keeping the algorithms and entries that the visitor chose."""
    usual, suited = training_for(old or PRESET.default), training_for(new)
    for page in ("monte_carlo", "td"):
        if (algorithm := training[page]["algorithm"]) != usual[page]["algorithm"]:
            shared = {parameter.name for parameter in AGENT_SETTINGS}
            own = {
                name: v for name, v in own_settings(training[page]).items() if name not in shared
            }
            suited[page] = entry(algorithm, **own, **PRESETS[new].training)
    if training["entries"] != usual["entries"]:
        suited["entries"] = deepcopy(training["entries"])
    return suited


def fresh(preset: str = PRESET.default) -> Settings:
    chosen = {"world": PRESETS[preset].world, "preset": preset, "lesson": None}
    views = {name: defaults(section) for name, section in SECTIONS.items()}
    return chosen | views | {"training": training_for(preset)}


def checked(content: Any) -> Settings:
    """Settings from a link's content. Anything that a control could not hold is an error."""
    given = _known(content, fresh())
    training = _known(given["training"], fresh()["training"])
    entries = training["entries"]
    if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_ENTRIES:
        raise GridRLError(f"Compare takes 1 to {MAX_ENTRIES} entries.")
    return {name: _checked_section(given[name], section) for name, section in SECTIONS.items()} | {
        "world": World.from_dict(given["world"]),
        "preset": ORIGIN.check(given["preset"]),
        "lesson": LESSON.check(given["lesson"]),
        "training": {page: _checked_entry(training[page], page) for page in ("monte_carlo", "td")}
        | {
            "shared": _checked_section(training["shared"], SHARED),
            "entries": [_checked_entry(item) for item in entries],
        },
    }


def _known(content: Any, usual: Mapping[str, Any]) -> dict[str, Any]:
    """A setting that is newer than the link takes its default."""
    if not isinstance(content, dict):
        raise GridRLError(f"{quote(content)} stands where a group of settings should.")
    for name in content:
        if name not in usual:
            raise GridRLError(f"There is no setting {quote(name)}.")
    return {**usual, **content}


def _checked_section(content: Any, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
    given = _known(content, defaults(parameters))
    return {name: parameters[name].check(value) for name, value in given.items()}


def _checked_entry(content: Any, family: str | None = None) -> dict[str, Any]:
    choice = algorithm_choice(family)
    algorithm = choice.check(content.get("algorithm") if isinstance(content, dict) else content)
    others = {
        n: p for other in LEARNERS for n, p in learner_parameters(other).items() if n in content
    }
    return _checked_section(content, others | learner_parameters(algorithm) | {"algorithm": choice})
