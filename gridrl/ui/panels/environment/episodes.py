"""The episode that Play shows, which a question can ask about too."""

from gridrl.worlds.sampling import Move

LONGEST_TRAJECTORY = 200


def last_episode(moves: list[Move]) -> list[Move]:
    began = max((t + 1 for t, move in enumerate(moves[:-1]) if not move.next_cell), default=0)
    return moves[began:]
