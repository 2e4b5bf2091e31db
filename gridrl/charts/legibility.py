"""The room that a question's figure needs to be read, on a screen and on paper."""

from gridrl.charts import template
from gridrl.charts.layers import NUMBER_CELL
from gridrl.charts.named import list_sizes
from gridrl.charts.plots.spec import NUMBER_HEIGHT, NUMBER_WIDTH
from gridrl.course.given import MOST_ROWS
from gridrl.worlds.base import AnyWorld
from gridrl.worlds.grid.layout import GridLayout
from gridrl.worlds.tables.layout import GraphLayout, LineLayout, ListLayout, PanelLayout

# The room for cells beside a question, in a window of 1366 by 650 px. Heatmaps have wider axes.
GRID_WIDTH = 740
GRID_HEIGHT = 335
PANELS_WIDTH = 660
PANELS_HEIGHT = 295

# Sizes on paper, in px.
HALF_PAGE = 342  # the width of a figure that has the question's words beside it
TALLEST = 600  # leaves room on the page for the question's words
GRID_CELL = 56
GRAPH_CELL = 96
PRINTED_PLOT = 200
PRINTED_PANELS = 360


def writes_values(world: AnyWorld) -> bool:
    """Whether the values are written as numbers, which they are only if they fit."""
    layout = world.layout
    if isinstance(layout, GridLayout):
        return min(GRID_WIDTH / layout.width, GRID_HEIGHT / layout.height) >= NUMBER_CELL
    if isinstance(layout, PanelLayout):
        rows = len({state[0] for state in world.nonterminal})
        columns_of_all_panels = len({state[1:] for state in world.nonterminal})
        cell = min(PANELS_WIDTH / columns_of_all_panels, PANELS_HEIGHT / rows)
        return cell >= max(NUMBER_WIDTH, NUMBER_HEIGHT)
    return not isinstance(layout, LineLayout)  # its values are a curve


def is_cut_on_paper(world: AnyWorld) -> bool:
    """Whether a list has more rows than are printed."""
    return isinstance(world.layout, ListLayout) and len(world.places) > MOST_ROWS


def _printed_cell(layout: GridLayout | GraphLayout) -> int:
    """The smallest at which the figure's text is easy to read."""
    return GRID_CELL if isinstance(layout, GridLayout) else GRAPH_CELL


def needs_page_width(world: AnyWorld) -> bool:
    layout = world.layout
    if isinstance(layout, GridLayout | GraphLayout):
        return template.MARGIN + layout.width * _printed_cell(layout) > HALF_PAGE
    return True


def printed_height(world: AnyWorld) -> int:
    layout = world.layout
    if isinstance(layout, GridLayout | GraphLayout):
        drawing = round(layout.height * _printed_cell(layout))
        return min(template.BARE_TOP + drawing + template.SCALE_HEIGHT, TALLEST)
    if isinstance(layout, ListLayout):  # paper cannot scroll
        rows = min(len(world.places), MOST_ROWS)
        return template.TITLE_TOP + rows * list_sizes.row_height(world) + list_sizes.FOOT
    if isinstance(layout, PanelLayout):
        return PRINTED_PANELS
    return PRINTED_PLOT
