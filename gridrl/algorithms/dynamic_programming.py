"""Planning with the true model (Sutton & Barto, chapter 4).

`s` stands for a group of states that are updated together: all of them with two arrays, and the
next few in order when sweeping in place.
"""

from collections.abc import Iterator

from gridrl.exact.improvement import Evaluation, PolicyImprovement
from gridrl.exact.sweeps import Sweeps
from gridrl.mdp.model import Array

_BACKUP = r"\sum_{s',r} p(s',r \mid s,a)\,\big[\,r + \gamma V(s')\,\big]"
EQUATIONS = {
    "policy_evaluation": rf"V(s) \leftarrow \sum_a \pi(a \mid s) {_BACKUP}",
    "value_iteration": rf"V(s) \leftarrow \max_a {_BACKUP}",
    "policy_iteration": rf"V \leftarrow v_\pi, \qquad \pi(s) \leftarrow \arg\max_a {_BACKUP}",
}


def policy_evaluation(sweeps: Sweeps, pi: Array) -> None:
    """Update each state's value under a fixed policy, pi[a, s], until the values stop changing.

    Section 4.1. The book's box sweeps in place, and this uses two arrays unless `in_place` is set.
    """
    V = sweeps.V
    action_values = sweeps.action_values
    for sweep in sweeps:  # until no value changes by more than theta
        for s in sweep:
            V[s] = (pi[:, s] * action_values(s)).sum(axis=0)


def policy_iteration(steps: PolicyImprovement, pi: Array) -> Iterator[tuple[Array, Evaluation]]:
    """Evaluate a policy, make it greedy on its values, and repeat until it stops changing.

    Section 4.3. Evaluation is an exact linear solve, or sweeps from the last values as in the book.
    An action gives way only to a strictly better one, or tied actions could swap for ever.
    """
    while True:
        evaluation = steps.evaluate(pi)
        yield pi, evaluation
        improved = steps.improve(pi, evaluation)
        if improved is pi:
            return
        pi = improved


def value_iteration(sweeps: Sweeps) -> None:
    """Update each state's value from its best action, until the values stop changing.

    Section 4.4. The book's box sweeps in place, and this uses two arrays unless `in_place` is set.
    """
    V = sweeps.V
    action_values = sweeps.action_values
    for sweep in sweeps:  # until no value changes by more than theta
        for s in sweep:
            V[s] = action_values(s).max(axis=0)
