"""Survey: each learner as it comes on each preset, held against the exact answer

Run: python -m tests.benchmarks.survey [--seeds 40] [--compare] [preset or learner ...]
"""

from argparse import ArgumentParser
from statistics import median

import numpy as np

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.experiments.scoring import Scorer
from gridrl.settings.requests import comparison_of, training_of
from gridrl.settings.whole import Settings
from gridrl.worlds.presets import PRESETS

NEAR = 0.1
FIRST_SEED = 1000  # the presets' settings were chosen on lower seeds
SEEDS = 3
BUDGET = 1_500_000  # the work after which a run is given up


def on_its_page(preset, name):
    settings = Settings.fresh(preset)
    page = LEARNERS[name].family
    settings.switch(settings.learners.on(page), name)
    _, given = training_of(settings, page)
    return given


def as_an_entry(preset, name):
    """In place of the first entry that Compare opens with."""
    settings = Settings.fresh(preset)
    settings.switch(settings.learners.entries[0], name)
    entries, shared = comparison_of(settings)
    return LEARNERS[name].accepted(shared | entries[0])


def shortfall(run):
    """The gap as a share of the optimum, or a prediction's error as a share of the largest value.

    Where the optimum or the largest value is 0, it is the gap or the error itself.
    """
    scorer = Scorer(run)
    score = scorer.score()
    exact = scorer.exact()
    if not run.learner.predicts:
        return score.gap / (abs(exact.start_value) or 1)
    values = exact.by_state.values
    largest = abs(values[np.isfinite(values)]).max()
    return score.value_error / (largest or 1)


def shortfalls(preset, name, given, seeds, budget=None):
    """One for each seed, or None if a run is over the budget."""
    found = []
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        run = gridrl.train(gridrl.preset(preset), name, budget=budget, **given | {"seed": seed})
        if not run.complete:
            return None
        found.append(shortfall(run))
    return found


def main(names=(), seeds=SEEDS, budget=BUDGET, route=on_its_page):
    presets = [name for name in PRESETS if name in names] or PRESETS
    learners = [name for name in LEARNERS if name in names] or LEARNERS
    for preset in presets:
        for name in learners:
            found = shortfalls(preset, name, route(preset, name), seeds, budget)
            if found is None:
                outcome = "over the budget"
            else:
                near = sum(share <= NEAR for share in found)
                outcome = f"{near} of {seeds} near, median {median(found):.0%} short"
            print(f"{preset:18} {name:21} {outcome}", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="presets and learners; by default, all")
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--budget", type=int, default=BUDGET)
    parser.add_argument("--compare", action="store_true", help="as an entry of Compare")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in PRESETS and name not in LEARNERS:
            parser.error(f"There is no preset or learner {name!r}.")
    route = as_an_entry if arguments.compare else on_its_page
    main(arguments.names, arguments.seeds, arguments.budget, route)
