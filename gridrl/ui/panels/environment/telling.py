"""What Play says about a walk."""

from random import Random
from statistics import fmean
from typing import NamedTuple

from gridrl.experiments.solving import solve
from gridrl.settings.views import MAX_DRIVE
from gridrl.ui import show
from gridrl.ui.server.cache import cached
from gridrl.wording import counted, number
from gridrl.worlds.base import AnyWorld, Move, State
from gridrl.worlds.episodes import given_step
from gridrl.worlds.walking import last_episode, running_returns


class Drive(NamedTuple):
    """The moves that the agent has made, and who chose them."""

    moves: list[Move]
    state: State  # where the agent is now
    seed: int
    by_hand: bool
    blindfolded: bool = False


def sentence(world: AnyWorld, driven: Drive) -> str:
    if not driven.moves:
        return _before_moving(world, driven)
    has_ended = driven.moves[-1].next_state is None
    if has_ended and _is_of_pulls(world, driven):
        text = _after_pull(driven)
    elif has_ended or not driven.by_hand:
        text = _after_episode(world, driven)
    else:
        text = _after_step(world, driven)
    if driven.by_hand and len(driven.moves) >= MAX_DRIVE:
        text += f" That is the limit of {MAX_DRIVE} moves."
    return text


def _is_of_pulls(world: AnyWorld, driven: Drive) -> bool:
    """Whether each move so far is a pull of an arm, which is a whole episode."""
    return world.rules.is_bandit and all(move.next_state is None for move in driven.moves)


def _before_moving(world: AnyWorld, driven: Drive) -> str:
    if driven.blindfolded and world.rules.is_bandit:
        known = "Like a learner, you see only what each pull pays."
    elif driven.blindfolded:
        known = "Like a learner, you see only where you are and each reward."
    else:
        known = show.plain(world.describe_briefly())
        if world.timeline.changes_at:
            known += " You drive on the first map."
    return f"{known}{_where(world, driven.state)} **{world.layout.prompt}**"


def _after_step(world: AnyWorld, driven: Drive) -> str:
    episode = last_episode(driven.moves)
    last = episode[-1]
    what_happened = _last_event(world, driven)
    if not what_happened:
        action = world.names.of_action(last.action)
        if world.places.form_a_map:  # as on its button, and so that "right" does not mean correctly
            action = action.capitalize()
        chose = f"You chose {show.plain(action)}"
        if last.direction != last.action and not driven.blindfolded:
            chose += f" and slipped {last.direction}"
        what_happened = f"{chose}, for a reward of {number(last.reward, sign='+')}."
    return (
        f"{what_happened}{_where(world, driven.state)} "
        f"After **{counted(len(episode), 'step')}**, your return is "
        f"**{number(_returns(world, episode)[-1])}**."
    )


def _after_pull(driven: Drive) -> str:
    """The averages say more than the return. They are of the pulls, so they give no mean away."""
    moves = driven.moves
    last = moves[-1]
    arm = f"arm {last.action}" if last.action.isdecimal() else last.action
    pulled = f"pulled {show.plain(arm)}, which paid **{number(last.reward, 3)}**."
    if not driven.by_hand:
        return f"The policy {pulled}"
    paid = [move.reward for move in moves if move.action == last.action]
    overall = fmean(move.reward for move in moves)
    return (
        f"You {pulled} It has averaged **{number(fmean(paid), 3)}** in "
        f"{counted(len(paid), 'pull')}. All your pulls have averaged {number(overall, 3)}."
    )


def _after_episode(world: AnyWorld, driven: Drive) -> str:
    episode = last_episode(driven.moves)
    noun = world.names.episode
    ended = "ended" if episode[-1].next_state is None else "was truncated"
    whose = "Your" if driven.by_hand else "Its"
    text = (
        f"{_last_event(world, driven)} The {noun} {ended} after "
        f"**{counted(len(episode), 'step')}**. "
        f"{whose} return is **{number(_returns(world, episode)[-1])}**"
    )
    if not driven.blindfolded:
        best = _best_return(world, episode[0].state)
        text += f", and the optimal policy's expected return is **{number(best)}**"
    if driven.by_hand:
        text += f". A new {noun} has begun"
        if not world.layout.locates_agent:
            text += f", at **{show.plain(world.names.of(driven.state))}**"
    return f"{text.strip()}."


def _last_event(world: AnyWorld, driven: Drive) -> str:
    return _event(world, driven, len(driven.moves) - 1)


def _event(world: AnyWorld, driven: Drive, t: int) -> str:
    """What happened at move t, such as the card that was drawn. A learner is not told."""
    if driven.blindfolded:
        return ""
    # Each move has random numbers of its own, so it is told alike every time, and the telling
    # takes none of the walk's.
    random = Random(f"{driven.seed} {t}")
    return world.tell(driven.moves[t], random)


def _where(world: AnyWorld, state: State) -> str:
    """Among many named states, the picture alone does not tell which state the agent is in."""
    if world.layout.locates_agent:
        return ""
    return f" You are now at **{show.plain(world.names.of(state))}**."


def _returns(world: AnyWorld, episode: list[Move]) -> list[float]:
    """The return so far, after each move."""
    return running_returns([move.reward for move in episode], world.gamma)


@cached
def _best_return(world: AnyWorld, start: State) -> float:
    return float(solve(world).by_state.values[world.places.state_index[start]])


def rows(world: AnyWorld, driven: Drive) -> list[dict[str, object]]:
    """A row for each step of the latest episode."""
    episode = last_episode(driven.moves)
    earlier_moves = len(driven.moves) - len(episode)
    returns = _returns(world, episode)
    table = []
    for t, move in enumerate(episode):
        row: dict[str, object] = {"t": t, "State": world.names.of(move.state)}
        row["Action"] = move.action
        if event := _event(world, driven, earlier_moves + t):
            row["What happened"] = event
        else:
            row["Went"] = move.direction
        row["Reward"] = number(move.reward)
        row["Next state"] = world.names.of(given_step(world, move).next_state)
        row["Return so far"] = number(returns[t])
        table.append(row)
    return table
