"""The figure beside the answer to a question about a comparison."""

from streamlit.delta_generator import DeltaGenerator

from gridrl.charts import curves, grids, palette, side_by_side
from gridrl.charts.figure import Figure
from gridrl.course.asks.learning import MEASURES
from gridrl.experiments.batches import KEPT_SEEDS
from gridrl.experiments.comparing import Comparison
from gridrl.experiments.trials import Trial
from gridrl.settings.whole import Settings
from gridrl.ui import show
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.panels.compare.summary import compare_summary
from gridrl.wording import number

MOST_ROUTES = 2  # figures that fit one above the other
SHORTEST_ASPECT = 2  # A map must be this many times wider than tall, or two would be too small.
_EXPLAINED_BY_ROUTES = ("late_return", "policy_value")


def draw(settings: Settings, measure: str, where: DeltaGenerator) -> None:
    """Draws the comparison that was run to mark the answer, so nothing is trained again."""
    request = CompareRequest.of(settings).compared()
    if settings.compare.tab == "policies" and _routes_explain(request, measure):
        entries = len(request.entries)
        for index in range(entries):
            show.chart(_route(request, index, measure), where, rows=entries)
    else:
        x = "steps" if settings.compare.total_steps else "episodes"
        show.chart(_curves(request, measure, x), where)


def _typical_trials(request: CompareRequest) -> list[Trial]:
    """Each entry's run on the seed that Compare opens on."""
    index = compare_summary(request).typical_seed - request.shared["seed"]
    if index >= KEPT_SEEDS:  # only the first seeds keep their policies
        index = 0
    return [trials[index] for trials in request.comparison().trials]


def _routes_explain(request: CompareRequest, measure: str) -> bool:
    """Whether the learners end on different routes, and there is room to draw them."""
    comparison = request.comparison()
    if measure not in _EXPLAINED_BY_ROUTES or not _has_room_for_routes(comparison):
        return False
    if any(entry.learner.predicts for entry in comparison.entries):
        return False
    earned = {trial.score.policy_value for trial in _typical_trials(request)}
    return len(earned) > 1


def _has_room_for_routes(comparison: Comparison) -> bool:
    world = comparison.world
    if not (world.places.form_a_map and side_by_side.has_best_route(world)):
        return False
    is_wide = world.layout.width >= SHORTEST_ASPECT * world.layout.height
    return is_wide and len(comparison.entries) <= MOST_ROUTES


@show.cached_figure
def _route(request: CompareRequest, index: int, measure: str) -> Figure:
    comparison = request.comparison()
    labels = [entry.label for entry in comparison.entries]
    result = _typical_trials(request)[index].result
    assert result is not None
    mean = number(comparison.summary[measure].iloc[index], 3)
    title = f"{labels[index]}: mean {MEASURES[measure]} {mean}"
    return grids.route(result, title, palette.line_colours(labels)[index])


@show.cached_figure
def _curves(request: CompareRequest, measure: str, x: str) -> Figure:
    curve = "return" if measure == "late_return" else measure
    return curves.learning_curves(request.comparison(), curve, x)
