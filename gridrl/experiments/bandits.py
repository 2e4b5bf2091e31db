"""A bandit's controls and results, in the words of the book's chapter 2."""

from dataclasses import replace

from gridrl.experiments.solving import solve
from gridrl.experiments.trials import Entry, labelled
from gridrl.parameters import Parameter
from gridrl.worlds.base import AnyWorld

# A bandit's action is an arm, and its episode is one pull.
_WORDS = {
    # Controls
    "Episodes": "Pulls",
    "How many episodes to learn from.": "How many pulls to learn from.",
    "Episode": "Pull",
    "Your episodes": "Your pulls",
    "Seed and step cap": "Seed",
    "Training return": "Reward per pull",
    "Best action": "Best arm",
    # Figures
    "Return earned while training": "Reward earned while training",
    "Return (not discounted)": "Reward per pull",
    "Return, last fifth (not discounted)": "Reward per pull, last fifth",
    "Expected return (discounted)": "Expected reward of a pull",
    "How often the first action is a best one": "How often the best arm is pulled",
    "Share of episodes": "Share of pulls",
    # The table of means
    "expected return": "expected reward",
    "Late training return": "Late reward per pull",
    "Optimal arrows": "Best arm chosen",
    "Steps": "Pulls",
    # Sentences
    "episode": "pull",
    "step": "pull",
    "episodes": "pulls",
    "earns the most in its last episodes": "earns the most in its last pulls",
    "the late training return is {}": "a pull late in training earns {}",
    "the late share of best actions is {}": "the best arm's share of the late pulls is {}",
    "takes a best action most often late in training": (
        "pulls the best arm most often late in training"
    ),
}


def worded(world: AnyWorld, phrase: str) -> str:
    """The phrase, or on a bandit what the book says in its place."""
    if world.rules.is_bandit:
        return _WORDS.get(phrase, phrase)
    return phrase


def worded_caption(world: AnyWorld, caption: str) -> str:
    """A caption of settings, which on a bandit counts pulls."""
    return caption.replace("episodes", worded(world, "episodes"))


def worded_parameter(world: AnyWorld, parameter: Parameter) -> Parameter:
    label = worded(world, parameter.label)
    return replace(parameter, label=label, help=worded(world, parameter.help))


def idle_limits(world: AnyWorld, total_steps: object) -> list[str]:
    """A pull is one step, so a bandit needs no control for a limit on steps, unless one is set."""
    if not world.rules.is_bandit:
        return []
    if total_steps:
        return ["max_steps"]
    return ["max_steps", "total_steps"]


def with_book_names(world: AnyWorld, entries: list[Entry]) -> list[Entry]:
    """On a bandit, the entries labelled by the methods that their settings amount to.

    In a study, the entries of one line share a label. They get a name that is true of them all.
    """
    if not world.rules.is_bandit:
        return entries
    lines: dict[str, list[Entry]] = {}
    for entry in entries:
        lines.setdefault(entry.label, []).append(entry)
    best_mean = solve(world).start_value
    names = [_book_name(line, best_mean) for line in lines.values()]
    renamed = labelled([line[0] for line in lines.values()], names)
    new_labels = {old: entry.label for old, entry in zip(lines, renamed, strict=True)}
    return [Entry(entry.algorithm, entry.settings, new_labels[entry.label]) for entry in entries]


def _book_name(line: list[Entry], best_mean: float) -> str:
    learner = line[0].learner
    if learner.name == "reinforce":
        return "Gradient"
    if learner.name != "q_learning":
        return learner.title
    exploration = line[0].settings["exploration"]
    if exploration == "ucb":
        return "UCB"
    if exploration == "softmax":
        return "Softmax"
    if all(_is_optimistic(entry, best_mean) for entry in line):
        return "Optimistic"
    if all(entry.settings["epsilon"] == 0 for entry in line):
        return "Greedy"
    return "ε-greedy"


def _is_optimistic(entry: Entry, best_mean: float) -> bool:
    """Whether every estimate starts above the best arm's mean."""
    initial_value = entry.settings["initial_value"]
    return isinstance(initial_value, float | int) and initial_value > best_mean
