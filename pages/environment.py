"""Environment: what the world is, and how to make your own."""

from gridrl.ui import header, shell, show, state
from gridrl.ui.controls import View
from gridrl.ui.panels import editor, importer, walks, world

shell.enter()
board, view = state.board(), View("environment")

header.headline(
    world.sentence(board, view), lambda: world.takeaway(board), blind=world.blindfolded(view)
)
show.tabs(
    view,
    {
        "world": lambda: world.overview(board),
        "moves": lambda: world.moves(board, view),
        "trajectory": lambda: walks.trajectory(board, view),
        "drive": lambda: walks.drive(board, view),
        "edit": lambda: editor.edit(board, view),
        "load": lambda: importer.load(view),
    },
)
