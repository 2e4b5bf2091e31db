"""Links and course files of earlier releases, rewritten as today's.

A link of version 1 is first rewritten as one of version 2. Releases 0.2 and 0.3 wrote version 2,
with a few settings that have since gone. Today's links have none of those, and pass unchanged.
"""

from collections.abc import Mapping
from typing import Any

from gridrl.errors import GridRLError
from gridrl.parameters import SEED, Values
from gridrl.settings.homework import checked_answers
from gridrl.settings.section import group
from gridrl.settings.views import MAX_DRIVE, PAGES
from gridrl.settings.whole import Settings
from gridrl.worlds.base import Move
from gridrl.worlds.grid.cells import DIRECTIONS
from gridrl.worlds.grid.world import World
from gridrl.worlds.walking import drive, paid_by


def settings_of_link(content: object, version: str) -> Settings:
    """The settings that a link holds, whichever release made it. The content is changed."""
    if version == "1":
        _rewrite_version_1(content)
    _rewrite_version_2(content)
    settings = group(Settings).check(content)
    _pay_walk_by_variant(settings)
    if settings.before_course:
        _pay_walk_by_variant(settings.before_course.settings)
    return settings


def current_view(page: str, view: Values) -> Values:
    """A page's settings, from a link or a lesson, with the retired ones replaced."""
    view = dict(view)
    if page in ("monte_carlo", "td"):
        view.pop("mistakes", None)  # mistakes are now always marked
    if page == "compare" and view.get("layer") == "mistakes":
        view["layer"] = "values"
    return view


# Version 2. Content of an unexpected form is left as it is, for the settings to refuse.


def _rewrite_version_2(content: object) -> None:
    _rewrite_settings(content)
    match content:
        case {"before_course": [_, earlier_settings]}:
            _rewrite_settings(earlier_settings)


def _rewrite_settings(content: object) -> None:
    if not isinstance(content, dict):
        return
    _rewrite_views(content)
    exercise = content.get("exercise")
    if isinstance(exercise, dict) and isinstance(exercise.get("kept"), dict):
        _rewrite_views(exercise["kept"])
    homework = content.get("homework")
    if isinstance(homework, dict) and "revision" in homework:
        # Release 0.3 had one time for all the answers.
        answers = checked_answers(homework.get("answers", {}))
        homework["times"] = dict.fromkeys(answers, homework.pop("revision"))


def _rewrite_views(content: Values) -> None:
    for page in PAGES:
        if isinstance(content.get(page), dict):
            content[page] = current_view(page, content[page])


def _pay_walk_by_variant(settings: Settings) -> None:
    """In a link of release 0.2, a variant changed the world's rewards but not the walk's."""
    if settings.exercise and settings.exercise.variant and not settings.left_behind:
        settings.environment.walk = paid_by(settings.world, settings.environment.walk)
        settings.keep_for_question()


# Version 1.

_OFF_POLICY_TD = ("q_learning", "double_q", "dyna_q")
_ROW_LENGTH = 64  # a cell was one number: row × 64 + column
_STEPS_IN_PART = 150  # an episode was shown in parts of 300 moves and updates

# Each tab of version 1, as the settings that show the same thing today.
_LEARNING_TABS = {
    "result": {"tab": "training"},
    "playback": {"tab": "training", "grid": "values"},
    "episode": {"tab": "update"},
    "what_if": {"tab": "update"},
    "exploration": {"tab": "training", "grid": "two_epsilons"},
}
_TABS: dict[str, Mapping[str, Mapping[str, str]]] = {
    "environment": {
        "world": {"tab": "play"},
        "moves": {"tab": "transitions"},
        "trajectory": {"tab": "play", "driver": "policy"},
        "drive": {"tab": "play"},
        "load": {"tab": "edit", "tool": "load"},
    },
    "planning": {
        "values": {"tab": "iterate"},
        "playback": {"tab": "iterate"},
        "race": {"tab": "experiments", "experiment": "race"},
        "flips": {"tab": "experiments"},
    },
    "monte_carlo": _LEARNING_TABS,
    "td": _LEARNING_TABS,
    "compare": {"seeds": {"tab": "curves"}},
}


def _rewrite_version_1(content: Any) -> None:
    try:
        _move_learners(content)
        _move_planning(content)
        _move_environment(content)
        _turn_part_into_step(content["monte_carlo"])
        _turn_part_into_step(content["td"])
        for page, tabs in _TABS.items():
            old_tab = content[page]["tab"]
            content[page] |= tabs.get(old_tab, {})
    except (KeyError, TypeError, AttributeError):
        raise GridRLError("It does not hold the settings of a version 1 link.") from None


def _move_learners(content: Values) -> None:
    learners = content.pop("training")
    content["learners"] = learners
    content["compare"] |= learners.pop("shared") | {"layer": "values"}
    for learner in (learners["monte_carlo"], learners["td"], *learners["entries"]):
        _spell_out_schedules(learner)


def _spell_out_schedules(learner: Values) -> None:
    """Version 1 left a decaying α or ε empty, and each family of learners had its own decay."""
    algorithm = learner["algorithm"]
    if learner.get("alpha") is None:
        if algorithm.startswith("mc_"):
            learner["alpha"] = "1/n"
        elif algorithm in _OFF_POLICY_TD:
            learner["alpha"] = "n^-0.8"
        else:
            learner["alpha"] = "n^-0.6"
    if "epsilon" in learner and learner["epsilon"] is None:
        power = 1 if algorithm in _OFF_POLICY_TD else 8
        learner["epsilon"] = f"1 to 0.05, power {power}"
    if algorithm == "mc_off_policy" and learner["behaviour"] is None:
        learner["behaviour"] = "uniform"


def _move_planning(content: Values) -> None:
    view = content["planning"]
    content["painted"] = view.pop("painted")
    view["cell"] = _row_and_column(view["cell"])
    # Only policy evaluation could sweep in place.
    view["in_place"] = view["in_place"] and view["method"] == "evaluation"


def _move_environment(content: Values) -> None:
    view = content["environment"]
    view["cell"] = _row_and_column(view["cell"])
    world = World.from_dict(content["world"])
    view["walk"] = _driven_walk(world, view.pop("driven"), SEED.check(view["seed"]))
    # The World tab had no blindfold.
    view["blindfold"] = view["blindfold"] and view["tab"] != "world"


def _row_and_column(cell: int | None) -> tuple[int, int] | None:
    return None if cell is None else divmod(cell, _ROW_LENGTH)


def _driven_walk(world: World, driven: str, seed: int) -> list[Move]:
    """A walk was a digit for each move, which gave its place among all the directions."""
    directions = list(DIRECTIONS)
    digits = [str(directions.index(action)) for action in world.names.actions]
    actions = [digits.index(digit) for digit in driven[:MAX_DRIVE] if digit in digits]
    return drive(world, actions, seed)[0]


def _turn_part_into_step(view: Values) -> None:
    part = view.pop("part")
    if view["tab"] != "what_if":
        view["step"] = _STEPS_IN_PART * (part - 1) + 1
