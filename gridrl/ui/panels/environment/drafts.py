"""An MDP's table as it is typed. While the table has a mistake, the last valid MDP stays in use."""

from gridrl.errors import GridRLError
from gridrl.settings.whole import Settings
from gridrl.settings.worlds import check_size
from gridrl.ui.server.cache import cached
from gridrl.ui.session.state import Session
from gridrl.worlds.tables.rows import numbered_rows
from gridrl.worlds.tables.text import rows_in, text_of_rows
from gridrl.worlds.tables.world import MDP


@cached
def text_of(world: MDP) -> str:
    return text_of_rows(world.rows)


def _edited(world: MDP, text: str) -> MDP:
    rows = numbered_rows(rows_in(text), check_size=check_size)
    return world.with_rows(rows)


@cached
def _mistake_in(world: MDP, text: str) -> str:
    try:
        _edited(world, text)
    except GridRLError as error:
        return str(error)
    return ""


def mistake(settings: Settings) -> str:
    """Why the typed table is not in use. Empty if the table is in use."""
    draft = settings.environment.draft
    if draft and isinstance(settings.world, MDP):
        return _mistake_in(settings.world, draft)
    return ""


def store(session: Session, text: str) -> None:
    """Each edit is one step of Undo, whether or not the table is then valid."""
    world = session.settings.world
    if not isinstance(world, MDP):
        return  # a grid has taken the table's place
    if not _mistake_in(world, text):
        world = _edited(world, text)
    draft = "" if text == text_of(world) else text
    session.type_table(world, draft)
