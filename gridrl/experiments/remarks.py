"""Sentences about a world, a policy or a run that take an exact answer to find."""

import numpy as np

from gridrl.declaring import in_effect, is_linear
from gridrl.exact.chains import Chain, policy_values, reachable
from gridrl.exact.optimum import optimum, pays_for_ever
from gridrl.experiments.scoring import score
from gridrl.experiments.solving import best_soft_value
from gridrl.experiments.training import Run
from gridrl.mdp.model import MOST_LISTED, Array
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

NEAR = 0.1  # of the best value's size


def oddities(world: AnyWorld) -> list[str]:
    """A sentence for each thing about the world that would otherwise look like a fault."""
    reached, goals, found = reachable(world.model), world.goals, []
    if not world.model.can_end and not goals:
        found.append("This world has no terminal state, so an episode runs until its step cap.")
    touched = world.touched(reached)
    if missed := world.ordered(set(goals) - touched):
        found.append(f"The goal at {world.list_of(missed)} cannot be reached from the start.")
    if apart := [
        state for state in world.where(~reached) if state not in goals and state not in touched
    ]:
        verb = "is" if len(apart) == 1 else "are"
        found.append(
            f"{world.list_of(apart, 4)} {verb} cut off: no way leads there from the start."
        )
    # Without an end, discounted rewards that go on for ever are the point, and no oddity.
    if (world.model.can_end or world.gamma == 1) and pays_for_ever(world.model):
        exact = "values are +∞" if world.gamma == 1 else "only the discount keeps values finite"
        found.append(f"A reward here can be collected for ever, so {exact}.")
    for later in world.timeline.worlds[1:]:
        found += [f"After the change: {each}" for each in oddities(later) if each not in found]
    return found


def trapped_sentence(world: AnyWorld, policy: Array) -> str:
    """Names the states from which a policy, given by state, may never end."""
    states = world.where(Chain(world.model, policy).trapped()) if world.model.can_end else []
    return f"The episode may never end from {world.list_of(states)}." if states else ""


def run_remark(run: Run) -> str:
    """One fact of a run that bears on how well it did, or nothing."""
    model, episodes = run.world.model, counted(len(run.steps), "episode")
    if run.diverged and is_linear(run.settings) and run.learner.family == "td":
        return "With features, an update also moves the estimate in its own target."
    if run.diverged or run.experience or not run.complete:
        return ""
    best = Chain(model, optimum(model).policy)
    seeks_an_end = not run.learner.predicts and best.arrives()
    scored = score(run)
    falls_short = scored.gap > 1e-9
    if seeks_an_end and falls_short and run.world.goals and _missed_every_goal(run):
        return f"The goal was never reached in {episodes}."
    capped = run.cut & (run.steps >= run.settings["max_steps"])  # total_steps cuts the last one too
    if model.can_end and capped.mean() > 0.5 and (seeks_an_end or run.learner.predicts):
        verb = "was" if capped.sum() == 1 else "were"
        return f"{capped.sum():,} of {episodes} {verb} truncated by the step cap."
    if seeks_an_end and not scored.arrives:
        return "The greedy policy loops, and may never arrive."
    return _cautious(run, best.policy) if falls_short else ""


def _missed_every_goal(run: Run) -> bool:
    """A run keeps only its episodes' last rewards, so none may be one that a goal can pay."""
    for world in run.first_world.timeline.worlds:
        listed, goals = world.model.listed(), set(world.goals)
        seen = (listed.target == world.model.terminal) & np.isin(listed.reward, [*run.last_rewards])
        for pair in np.unique(listed.source[seen]).tolist():
            s, action = divmod(pair, len(world.actions))
            for _, arrival, reward, to in world.transitions(world.nonterminal[s], action):
                is_no_goal = world.ends_in(arrival) and arrival not in goals
                if to is None and reward in run.last_rewards and not is_no_goal:
                    return False
    return True


def _cautious(run: Run, optimal: Array) -> str:
    """Whether the policy beats the optimum's for an agent that goes on exploring."""
    model, epsilon = run.world.model, in_effect(run.learner, run.settings).get("epsilon")
    if (
        not isinstance(epsilon, float)
        or not epsilon
        or model.n_outcomes * len(run.world.actions) > MOST_LISTED
    ):
        return ""
    own, rival = (
        model.start_value(policy_values(model, (1 - epsilon) * pi + epsilon * model.uniform))
        for pi in (run.by_state.policy, optimal)
    )
    if not own > rival:
        return ""
    best = best_soft_value(run.world, epsilon)
    if best - own > NEAR * abs(best):
        return ""
    return (
        f"For an agent that keeps exploring at ε {epsilon:g}, this policy is near the best: it "
        f"earns {number(own, 3)} of a possible {number(best, 3)}, and the optimal one "
        f"{number(rival, 3)}."
    )
