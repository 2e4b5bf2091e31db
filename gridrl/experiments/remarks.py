"""Sentences about a world, a policy or a run that take an exact answer to find."""

import numpy as np

from gridrl.declaring import in_effect, is_linear
from gridrl.exact.chains import Chain, policy_values, reachable
from gridrl.exact.optimum import optimum, pays_for_ever
from gridrl.experiments.scoring import score
from gridrl.experiments.solving import best_soft_value
from gridrl.experiments.training import Run
from gridrl.mdp.model import MOST_LISTED, Array, Model
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld

NEAR = 0.1  # a value is near the best value if it falls short by at most this share
NO_GAP = 1e-9  # a smaller gap to the optimum is only rounding
STATES_NAMED = 4


def from_where(world: AnyWorld) -> str:
    """Where a start value is from, in words that follow "the expected return"."""
    model = world.model
    if len(model.starts) == 1:
        return "from the start"
    # Uneven chances, as of blackjack's deal, do not give the plain mean of all the values.
    if np.allclose(model.start, 1 / len(model.start)):
        return "averaged over all states"
    return "averaged over the starts"


def should_arrive(world: AnyWorld) -> bool:
    """Whether the optimum is certain to end the episode. If not, going on for ever is no fault."""
    model = world.model
    return Chain(model, optimum(model).policy).arrives()


def earns_without_limit(world: AnyWorld) -> bool:
    """Whether the optimum earns +∞. Then no curve can show how near a policy or an estimate is."""
    model = world.model
    return world.gamma == 1 and model.start_value(optimum(model).exact.values) == np.inf


def noting_partial(run: Run, title: str) -> str:
    """The title of a run's figure, which may be saved and shown without the page's sentence."""
    if run.complete:
        return title
    if not title:
        return "Partial run"
    return f"{title} (partial)"


def oddities(world: AnyWorld) -> list[str]:
    """A sentence for each thing about the world that would otherwise look like a fault."""
    model = world.model
    found = []
    if not model.can_end and not world.places.goals:
        found.append("This world has no terminal state, so an episode runs until its step cap.")
    found += _out_of_reach(world)
    # Without an end, discounted rewards that go on for ever are the point, and no oddity.
    if (model.can_end or world.gamma == 1) and pays_for_ever(model):
        effect = "So values are +∞." if world.gamma == 1 else "The discount keeps values finite."
        found.append(f"In this world, an agent can go on earning for ever. {effect}")
    for later_world in world.timeline.worlds[1:]:
        new = [sentence for sentence in oddities(later_world) if sentence not in found]
        found += [f"After the change: {sentence}" for sentence in new]
    return found


def _out_of_reach(world: AnyWorld) -> list[str]:
    """A sentence on the goals that cannot be reached, and a sentence on the other such states."""
    reached = reachable(world.model)
    touched = world.places.touched(reached)
    goals = set(world.places.goals)
    found = []

    missed_goals = world.places.ordered(goals - touched)
    if missed_goals:
        found.append(
            f"The goal at {world.names.list_of(missed_goals)} cannot be reached from the start."
        )

    unreached = world.places.where(~reached)
    cut_off = [state for state in unreached if state not in goals and state not in touched]
    if len(cut_off) > STATES_NAMED:
        found.append(f"{counted(len(cut_off), world.names.noun)} cannot be reached from the start.")
    elif cut_off:
        found.append(f"No way leads from the start to {world.names.list_of(cut_off)}.")
    return found


def trapped_sentence(world: AnyWorld, policy: Array) -> str:
    """Names the states from which a policy, given by state, may never end the episode."""
    if not world.model.can_end:
        return ""
    trapped = world.places.where(Chain(world.model, policy).trapped())
    if not trapped:
        return ""
    return f"The episode may never end from {world.names.list_of(trapped)}."


def run_remark(run: Run) -> str:
    """One fact that bears on how well a run did. Empty if there is nothing to say."""
    if run.diverged and is_linear(run.settings) and run.learner.family == "td":
        return "With features, an update also moves the estimate in its own target."
    if run.diverged or run.experience or not run.complete:
        return ""

    model = run.world.model
    seeks_an_end = not run.learner.predicts and should_arrive(run.world)
    scored = score(run)
    falls_short = scored.gap > NO_GAP
    episodes = counted(len(run.steps), "episode")
    if seeks_an_end and falls_short and run.world.places.goals and _missed_every_goal(run):
        return f"The goal was never reached in {episodes}."

    # `cut` alone is not enough, since total_steps cuts the last episode too.
    capped = run.cut & (run.steps >= run.settings["max_steps"])
    should_end = model.can_end and (seeks_an_end or run.learner.predicts)
    if should_end and capped.mean() > 0.5:
        verb = "was" if capped.sum() == 1 else "were"
        return f"{capped.sum():,} of {episodes} {verb} truncated by the step cap."

    if seeks_an_end and falls_short and not scored.arrives:
        kind = "learned" if run.learner.learns_policy else "greedy"
        return f"The {kind} policy can loop for ever."
    if falls_short:
        return _caution_remark(run, optimum(model).policy)
    return ""


def _missed_every_goal(run: Run) -> bool:
    """A run does not keep where its episodes ended, so their last rewards must tell."""
    worlds = run.first_world.timeline.worlds
    return not any(_goal_can_pay(world, run.last_rewards) for world in worlds)


def _goal_can_pay(world: AnyWorld, rewards: set[float]) -> bool:
    """Whether an episode whose last reward is among these may have ended at a goal."""
    outcomes = world.model.listed()
    goals = set(world.places.goals)
    ends = outcomes.target == world.model.terminal
    pays = np.isin(outcomes.reward, list(rewards))
    for pair in np.unique(outcomes.source[ends & pays]).tolist():
        s, action = divmod(pair, len(world.actions))
        for _, arrival, reward, next_state in world.transitions(world.nonterminal[s], action):
            is_other_ending = world.places.ends_in(arrival) and arrival not in goals
            if next_state is None and reward in rewards and not is_other_ending:
                return True
    return False


def _caution_remark(run: Run, optimal_policy: Array) -> str:
    """A sentence, if the run's policy beats the optimal policy for an agent that keeps exploring.

    That is how SARSA's safe path along the cliff can fall short of the optimum, and yet be right.
    """
    model = run.world.model
    epsilon = in_effect(run.learner, run.settings).get("epsilon")
    if not isinstance(epsilon, float) or epsilon == 0:  # no ε, or ε follows a schedule
        return ""
    if model.n_outcomes * len(run.world.actions) > MOST_LISTED:
        return ""
    own = _value_while_exploring(model, run.by_state.policy, epsilon)
    rival = _value_while_exploring(model, optimal_policy, epsilon)
    if not own > rival:
        return ""
    best = best_soft_value(run.world, epsilon)
    if best - own > NEAR * abs(best):
        return ""
    return (
        f"For an agent that keeps exploring at ε {epsilon:g}, this policy is near the best: it "
        f"earns {number(own, 3)} of a possible {number(best, 3)}. With the same exploration, the "
        f"optimal policy earns {number(rival, 3)}."
    )


def _value_while_exploring(model: Model, policy: Array, epsilon: float) -> float:
    soft_policy = (1 - epsilon) * policy + epsilon * model.uniform
    return model.start_value(policy_values(model, soft_policy))
