"""The textbook worlds, each with its source and the settings that suit it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from gridrl.parameters import Choice
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.examples import Bandit, Blackjack, CarRental, Gambler
from gridrl.worlds.grid.cells import Cell
from gridrl.worlds.grid.fields import Change
from gridrl.worlds.grid.world import World
from gridrl.worlds.tables.text import rows_in
from gridrl.worlds.tables.world import MDP

TrainingSettings = Mapping[str, Any]  # by the name of the parameter


@dataclass(frozen=True)
class Preset:
    title: str
    source: str
    world: AnyWorld
    naming: str = "row-column"  # how the source names a cell; see grid/layout.py
    training: TrainingSettings = field(default_factory=dict)  # its α and ε are for TD learners
    learners: tuple[str, ...] = ("mc_control", "sarsa", "q_learning")
    # By learner, the settings that replace those in `training`. None means the learner's default.
    exceptions: Mapping[str, TrainingSettings] = field(default_factory=dict)
    # What the Compare page opens with. If there are no entries, it compares the `learners`.
    entries: tuple[TrainingSettings, ...] = ()
    seeds: int = 10  # in a comparison; fewer where each run takes long


def _grid(rows: Sequence[str], kinds: Mapping[str, float | Cell], **rules: Any) -> World:
    """A number among the kinds of cell is a terminal state's reward."""
    cells = {}
    for symbol, kind in kinds.items():
        cells[symbol] = kind if isinstance(kind, Cell) else Cell(kind, "end")
    return World(tuple(rows), cells, **rules)


def _four_by_three(**rules: object) -> World:
    """The room with one wall, a goal and a pit, which many courses use under their own rules."""
    return _grid(["...G", ".#.P", "S..."], {"G": 1, "P": -1}, **rules)


def _changing_maze(barrier: str, after_steps: int, later_barrier: str) -> World:
    """A row of walls lies between the start and the goal, and its gaps change."""
    above = ("........G", ".........", ".........")
    below = (".........", "...S.....")
    change = Change(after_steps, (*above, later_barrier, *below))
    return _grid([*above, barrier, *below], {"G": 1}, change=change)


# The rows of the small MDPs: state, action, next state, probability, reward.
_RACING_CAR = """
cool  slow  cool        1      1
cool  fast  cool        0.5    2
cool  fast  warm        0.5    2
warm  slow  cool        0.5    1
warm  slow  warm        0.5    1
warm  fast  overheated  1    -10
"""
_STUDENT = """
Class 1, study,  Class 2, 1,   -2
Class 1, scroll, Phone,   1,   -1
Class 2, study,  Class 3, 1,   -2
Class 2, sleep,  Asleep,  1,    0
Class 3, study,  Asleep,  1,   10
Class 3, pub,    Class 1, 0.2,  1
Class 3, pub,    Class 2, 0.4,  1
Class 3, pub,    Class 3, 0.4,  1
Phone,   scroll, Phone,   1,   -1
Phone,   quit,   Class 1, 1,    0
"""
_RECYCLING_ROBOT = """
high  search    high  0.8   2
high  search    low   0.2   2
high  wait      high  1     1
low   search    low   0.4   2
low   search    high  0.6  -3
low   wait      low   1     1
low   recharge  high  1     0
"""

# The rules that a bare map can borrow.
RULE_SETS: dict[str, dict[str, Any]] = {
    "FrozenLake": {"step_reward": 0, "gamma": 0.99, "noise": 2 / 3, "reward_on": "enter"},
    "Berkeley": {"step_reward": 0, "gamma": 0.9, "noise": 0.2, "reward_on": "leave"},
    "AIMA": {"step_reward": -0.04, "gamma": 1, "noise": 0.2, "reward_on": "enter"},
}
_LAKE = RULE_SETS["FrozenLake"]
_BERKELEY = RULE_SETS["Berkeley"]
_AIMA = RULE_SETS["AIMA"]
_SHORTEST_PATH = {"step_reward": -1, "gamma": 1}

_BOOK = "Sutton & Barto, 2nd ed., "
_TD = ("sarsa", "q_learning")

# Training settings that several worlds share.
_CONSTANT_RATES = {"episodes": 500, "alpha": 0.5, "epsilon": 0.1}
_MANY_EPISODES: dict[str, float | None] = {"episodes": 2000}
_OWN_ALPHA = {"alpha": None}
_OWN_CAP = {"max_steps": None}
_OWN_SCHEDULES = {"alpha": None, "epsilon": None}
_SMALL_BONUS = {"bonus": 1e-5}  # in a long run, the usual bonus outgrows a distant reward of 1
_FOR_LONG_PATHS: dict[str, TrainingSettings] = {
    "mc_exploring_starts": {"episodes": 5000, "alpha": 0.3},
    "mc_control": _MANY_EPISODES,
    "mc_off_policy": {"episodes": 5000, "alpha": 0.5, "epsilon": 0.1, "max_steps": 30},
    "n_step_sarsa": {"alpha": 0.1},
}
_BOLD_CRITIC = {"alpha": 1.0, "value_alpha": 0.5}  # for rewards that are small and far away
_FOR_CHANGING_MAZES = {"alpha": 1.0, "epsilon": 0.1, "model": "last", "max_steps": 10_000}

PRESETS = {
    "aima": Preset(
        "AIMA 4×3",
        "Russell & Norvig, 4th ed., the 4×3 world",
        _four_by_three(**_AIMA),
        naming="xy-from-1",
    ),
    "aima-3e": Preset(
        "AIMA 4×3, 3rd edition",
        "Russell & Norvig, 3rd ed., Fig. 17.3",
        _four_by_three(**(_AIMA | {"reward_on": "leave"})),
        naming="xy-from-1",
    ),
    "fire": Preset(
        "Goal and fire",
        "The 4×3 goal-and-fire world",
        _four_by_three(step_reward=-0.1, gamma=0.95, slip="any"),
    ),
    "teleport": Preset(
        "Teleports",
        _BOOK + "Figs. 3.2 and 3.5",
        _grid(
            [
                ".A.B.",
                ".....",
                ".....",
                ".....",
                ".....",
            ],
            {"A": Cell(10, (4, 1)), "B": Cell(5, (2, 3))},
            gamma=0.9,
            reward_on="leave",
            bump_reward=-1,
        ),
        training={"episodes": 500, "max_steps": 50},
        exceptions={"mc_exploring_starts": _MANY_EPISODES, "mc_off_policy": {"episodes": 5000}},
    ),
    "corners": Preset(
        "Two corners",
        _BOOK + "Fig. 4.1",
        _grid(["G...", "....", "....", "...G"], {"G": -1}, **_SHORTEST_PATH),
    ),
    "random-walk": Preset(
        "Random walk",
        _BOOK + "Example 6.2",
        _grid(["H..S..G"], {"H": 0, "G": 1}, gamma=1, moves=2),
        naming="letters",
        training={"episodes": 100, "alpha": 0.1, "initial_value": 0.5},
        learners=("mc_prediction", "td_prediction"),
        exceptions={
            "mc_prediction": {"alpha": 0.03},
            "n_step_td": _OWN_ALPHA,
            "td_lambda": _OWN_ALPHA,
        },
    ),
    "random-walk-19": Preset(
        "Random walk, 19 states",
        _BOOK + "Example 7.1",
        _grid(["P.........S.........G"], {"P": -1, "G": 1}, gamma=1, moves=2),
        naming="letters",
        training={"episodes": 10, "alpha": 0.4, "max_steps": 10_000},
        learners=("td_prediction", "n_step_td"),
        exceptions={
            "td_lambda": _OWN_ALPHA,
            "reinforce": {"episodes": 200},
            "actor_critic": _BOLD_CRITIC | {"episodes": 100},
        },
    ),
    "windy": Preset(
        "Windy grid",
        _BOOK + "Example 6.5",
        _grid(
            [
                "..........",
                "..........",
                "..........",
                "S......G..",
                "..........",
                "..........",
                "..........",
            ],
            {"G": -1},
            wind=(0, 0, 0, 1, 1, 1, 2, 2, 1, 0),
            **_SHORTEST_PATH,
        ),
        training=_CONSTANT_RATES | {"episodes": 200},
        learners=_TD,
        exceptions={
            **_FOR_LONG_PATHS,
            "expected_sarsa": {"episodes": 500},
            "double_q": _MANY_EPISODES | {"alpha": 0.2},
            "sarsa_lambda": {"episodes": 1000, "alpha": 0.1},
            "reinforce": _MANY_EPISODES | {"alpha": 0.001, "max_steps": 200},
            "actor_critic": _MANY_EPISODES | {"value_alpha": 0.5},
        },
    ),
    "cliff": Preset(
        "Cliff walk",
        _BOOK + "Example 6.6",
        _grid(
            [
                "............",
                "............",
                "............",
                "SCCCCCCCCCCG",
            ],
            {"G": -1, "C": Cell(-100, "start")},
            **_SHORTEST_PATH,
        ),
        training=_CONSTANT_RATES,
        learners=_TD,
        exceptions=_FOR_LONG_PATHS,
    ),
    "dyna-maze": Preset(
        "Dyna maze",
        _BOOK + "Fig. 8.2",
        _grid(
            [
                ".......#G",
                "..#....#.",
                "S.#....#.",
                "..#......",
                ".....#...",
                ".........",
            ],
            {"G": 1},
        ),
        training={"episodes": 50, "alpha": 0.1, "epsilon": 0.1, "max_steps": 10_000},
        learners=("q_learning", "dyna_q"),
        exceptions={
            "mc_exploring_starts": _OWN_CAP | {"episodes": 5000},
            "mc_off_policy": _MANY_EPISODES | _OWN_CAP,
            "expected_sarsa": _OWN_SCHEDULES | {"episodes": 500},
            "double_q": _OWN_SCHEDULES | {"episodes": 500},
            "sarsa_lambda": _OWN_SCHEDULES | {"episodes": 500},
            "reinforce": _MANY_EPISODES | {"alpha": 0.5},
            "actor_critic": _BOLD_CRITIC | _MANY_EPISODES,
        },
    ),
    "blocking-maze": Preset(
        "Blocking maze",
        _BOOK + "Fig. 8.4",
        _changing_maze("########.", after_steps=1000, later_barrier=".########"),
        training=_FOR_CHANGING_MAZES | {"total_steps": 3000, "planning_steps": 10, "bonus": 1e-4},
        learners=("dyna_q", "dyna_q_plus"),
    ),
    "shortcut-maze": Preset(
        "Shortcut maze",
        _BOOK + "Fig. 8.5",
        _changing_maze(".########", after_steps=3000, later_barrier=".#######."),
        training=_FOR_CHANGING_MAZES | {"total_steps": 6000, "planning_steps": 50, "bonus": 1e-3},
        learners=("dyna_q", "dyna_q_plus"),
    ),
    "four-rooms": Preset(
        "Four rooms",
        "Sutton, Precup & Singh (1999), without the outer wall",
        _grid(
            [
                "S....#.....",
                ".....#.....",
                "...........",
                ".....#.....",
                ".....#.....",
                "#.####.....",
                ".....###.##",
                ".....#.....",
                ".....#.....",
                "...........",
                ".....#....G",
            ],
            {"G": 1},
        ),
        training={"episodes": 500},
        learners=("q_learning", "dyna_q"),
        exceptions={
            "mc_exploring_starts": {"episodes": 5000},
            "mc_off_policy": _MANY_EPISODES,
            "dyna_q_plus": _SMALL_BONUS,
        },
    ),
    "zhao": Preset(
        "Zhao's 5×5",
        "Zhao, Mathematical Foundations of Reinforcement Learning",
        _grid(
            [
                ".....",
                ".ff..",
                "..f..",
                ".fTf.",
                ".f...",
            ],
            {"f": Cell(-1), "T": Cell(1)},
            gamma=0.9,
            moves=5,
            bump_reward=-1,
        ),
        training={"episodes": 1000, "max_steps": 50},
        exceptions={"mc_off_policy": {"episodes": 3000}},
    ),
    "berkeley-book": Preset(
        "Berkeley book grid",
        "UC Berkeley CS188, BookGrid",
        _four_by_three(**_BERKELEY),
        naming="xy-from-0",
    ),
    "berkeley-bridge": Preset(
        "Berkeley bridge",
        "UC Berkeley CS188, BridgeGrid",
        _grid(["#PPPPP#", "gS....G", "#PPPPP#"], {"g": 1, "G": 10, "P": -100}, **_BERKELEY),
        naming="xy-from-0",
    ),
    "berkeley-discount": Preset(
        "Berkeley discount grid",
        "UC Berkeley CS188, DiscountGrid",
        _grid(
            [
                ".....",
                ".#...",
                ".#g#G",
                "S....",
                "PPPPP",
            ],
            {"g": 1, "G": 10, "P": -10},
            **_BERKELEY,
        ),
        naming="xy-from-0",
    ),
    "frozen-lake": Preset(
        "Frozen lake",
        "Gymnasium, FrozenLake-v1",
        _grid(["S...", ".H.H", "...H", "H..G"], {"G": 1, "H": 0}, **_LAKE),
        training={"episodes": 10_000, "max_steps": 100},
        exceptions={
            "double_q": {"alpha": 0.1},
            "dyna_q_plus": _SMALL_BONUS,
            "reinforce": {"alpha": 0.5},
            "actor_critic": {"alpha": 1.0},
        },
    ),
    "frozen-lake-8x8": Preset(
        "Frozen lake 8×8",
        "Gymnasium, FrozenLake8x8-v1",
        _grid(
            [
                "S.......",
                "........",
                "...H....",
                ".....H..",
                "...H....",
                ".HH...H.",
                ".H..H.H.",
                "...H...G",
            ],
            {"G": 1, "H": 0},
            **_LAKE,
        ),
        training={"episodes": 10_000, "max_steps": 200, "alpha": 0.1},
        exceptions={
            "dyna_q": _OWN_ALPHA,
            "dyna_q_plus": _OWN_ALPHA | _SMALL_BONUS,
            "prioritized_sweeping": _OWN_ALPHA,
            "actor_critic": {"alpha": 1.0, "value_alpha": 0.3},
        },
        seeds=7,
    ),
    "aliased": Preset(
        "Aliased corridor",
        "After David Silver's lectures on reinforcement learning, lecture 7",
        _grid([".....", "P#G#P"], {"G": 1, "P": -1}, step_reward=-0.1, gamma=1),
        training={"features": "view", "episodes": 2000, "max_steps": 100},
        learners=("q_learning", "reinforce"),
    ),
    "casino": Preset(
        "Casino",
        "Our own, for the maximisation bias of " + _BOOK + "§6.7",
        _grid(
            [
                "##W#",
                "#LLL",
                "#LLL",
                "#WWW",
                "#LLL",
                "HS.#",
            ],
            {"W": 1.7, "L": -1, "H": 0},
            gamma=1,
            wind=(0, 0, 3, 0),
            gusts=True,
            bump_reward=-1,
        ),
        training={"episodes": 300, "alpha": 0.1, "epsilon": 0.1},
        learners=("q_learning", "double_q"),
        exceptions={"mc_control": {"alpha": 0.1, "epsilon": 0.1}},
    ),
    "mouse": Preset(
        "Mouse and cheese",
        "After Hugging Face's deep reinforcement learning course, unit 2",
        _grid(["Sc.", ".PG"], {"c": Cell(1, once=True), "P": -10, "G": 10}, gamma=0.99),
        training={"episodes": 500, "max_steps": 100},
    ),
    "racing-car": Preset(
        "Racing car",
        "UC Berkeley CS188",
        MDP(rows_in(_RACING_CAR), "cool", gamma=0.5),
        training={"episodes": 200, "max_steps": 20},
    ),
    "student": Preset(
        "Student",
        "After David Silver's lectures on reinforcement learning, lecture 2",
        MDP(rows_in(_STUDENT), "Class 1", gamma=1),
        training={"episodes": 1000, "max_steps": 100},
    ),
    "recycling-robot": Preset(
        "Recycling robot",
        _BOOK + "Example 3.3",
        MDP(rows_in(_RECYCLING_ROBOT), "high", gamma=0.9),
        training={"episodes": 500, "max_steps": 50},
    ),
    "bandit": Preset(
        "Ten-armed bandit",
        _BOOK + "§2.3",
        Bandit(),
        training={"episodes": 1000, "alpha": "1/n", "epsilon": 0.1, "confidence": 2},
        learners=("q_learning",),
        exceptions={"mc_control": {"epsilon": 0.1}, "reinforce": {"value_alpha": "1/n"}},
        entries=(
            {"algorithm": "q_learning", "epsilon": 0},
            {"algorithm": "q_learning"},
            {"algorithm": "q_learning", "epsilon": 0, "alpha": 0.1, "initial_value": 5},
            {"algorithm": "q_learning", "exploration": "ucb"},
            {"algorithm": "reinforce"},
        ),
        seeds=20,
    ),
    "gambler": Preset(
        "Gambler",
        _BOOK + "Example 4.3",
        Gambler(),
        training={"episodes": 50_000, "max_steps": 200},
        learners=("mc_control", "sarsa"),
        seeds=3,
    ),
    "car-rental": Preset(
        "Car rental",
        _BOOK + "Example 4.2",
        CarRental(),
        training={"episodes": 2000, "max_steps": 50, "initial_value": 500},
        learners=_TD,
        seeds=3,
    ),
    "blackjack": Preset(
        "Blackjack",
        _BOOK + "Example 5.1",
        Blackjack(),
        training={"episodes": 100_000, "policy": "stick on 20"},
        learners=("mc_exploring_starts", "q_learning"),
        exceptions={"mc_exploring_starts": {"alpha": "1/n"}},
        seeds=3,
    ),
}

PRESET = Choice(
    "preset",
    label="World",
    default="aima",
    help="A textbook world, with the settings that suit it.",
    options={name: entry.title for name, entry in PRESETS.items()},
)


def _menus_by_group() -> dict[str, Choice]:
    """`PRESET`, cut into a menu for each group of worlds."""
    titles: dict[str, dict[str, str]] = {}
    for name, entry in PRESETS.items():
        in_group = titles.setdefault(entry.world.editor.menu, {})
        in_group[name] = entry.title
    return {group: replace(PRESET, options=options) for group, options in titles.items()}


GROUPS = _menus_by_group()

# What the editor starts from, when a user makes a new MDP.
NEW_MDP = MDP(
    [
        ("A", "safe", "End", 1, 1),
        ("A", "risky", "B", 0.5, 0),
        ("A", "risky", "A", 0.5, -1),
        ("B", "safe", "End", 1, 5),
    ],
    start="A",
    gamma=0.9,
)


def preset(name: str = PRESET.default) -> Any:
    """The textbook world of this name."""
    return PRESETS[PRESET.check(name)].world
