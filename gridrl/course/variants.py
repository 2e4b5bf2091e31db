"""A variant number gives each student a world with rewards of their own."""

from random import Random

from gridrl.errors import GridRLError
from gridrl.parameters import MAX_REWARD
from gridrl.settings.exercises import Exercise
from gridrl.settings.whole import Settings
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.walking import paid_by, walk_on


def varied(world: AnyWorld, variant: int) -> AnyWorld:
    """Each reward times its own factor from 0.5 to 1.5. Variant 0 is the world itself."""

    def scaled(name: str, reward: float) -> float:
        factor = 0.5 + Random(f"{variant} {name}").random()
        short = float(f"{reward * factor:.2g}")  # two digits can be worked by hand
        return max(-MAX_REWARD, min(short, MAX_REWARD))

    return world.editor.with_rewards(scaled) if variant else world


def choose_variant(settings: Settings, variant: int | str) -> None:
    """Starts the question again, on that variant of the world that it was set on."""
    old = settings.exercise
    if old is None or not old.question.variants:
        raise GridRLError("It names a variant, but holds no question that has variants.")
    if isinstance(variant, str) and variant.isdecimal() and len(variant) < 20:  # from a link
        variant = int(variant)
    new = Exercise(question=old.question.plain, variant=variant)
    settings.return_to_question()
    walk = walk_on(settings.world, settings.environment.walk)
    settings.exercise, new.unvaried = new, old.unvaried or settings.world
    settings.world = varied(new.unvaried, new.variant)
    settings.environment.walk = paid_by(settings.world, walk)
    settings.keep_for_question()
