"""Whether a question's figure writes its values as numbers, which it does only if they fit."""

from gridrl.charts.layers import NUMBER_CELL
from gridrl.charts.named.list_spec import FEWEST_ROWS
from gridrl.charts.plots.spec import NUMBER_HEIGHT, NUMBER_WIDTH
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.tables.layout import LineLayout, ListLayout, PanelLayout

# The room for cells beside a question, in a window of 1366 by 650 px. Heatmaps have wider axes.
GRID_WIDTH = 740
GRID_HEIGHT = 335
PANELS_WIDTH = 660
PANELS_HEIGHT = 295


def writes_values(world: AnyWorld) -> bool:
    layout = world.layout
    if isinstance(layout, GridLayout):
        return min(GRID_WIDTH / layout.width, GRID_HEIGHT / layout.height) >= NUMBER_CELL
    if isinstance(layout, PanelLayout):
        rows = len({state[0] for state in world.nonterminal})
        columns_of_all_panels = len({state[1:] for state in world.nonterminal})
        cell = min(PANELS_WIDTH / columns_of_all_panels, PANELS_HEIGHT / rows)
        return cell >= max(NUMBER_WIDTH, NUMBER_HEIGHT)
    return not isinstance(layout, LineLayout)  # its values are a curve


def may_scroll(world: AnyWorld) -> bool:
    """Whether some states may be out of view, which paper cannot mend."""
    return isinstance(world.layout, ListLayout) and len(world.places) > FEWEST_ROWS
