"""Parameter study: one setting tried at several values."""

from functools import partial

import streamlit as st

from gridrl.algorithms import LEARNERS
from gridrl.charts import curves
from gridrl.errors import GridRLError
from gridrl.experiments.batches import Batch
from gridrl.experiments.comparing import MEASURE
from gridrl.experiments.studies import Study, planned_study
from gridrl.parameters import Number
from gridrl.ui import show, snippets
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.server.cache import cached, key_of
from gridrl.ui.session.learners import learner_parameters
from gridrl.ui.session.views import CompareView
from gridrl.wording import counted, listed

MAX_VALUES = 12
CONTROL_ROW = 80


def _started(request: CompareRequest, name: str, values: list[float]) -> CompareRequest:
    def planned(budget: int) -> Batch:
        return planned_study(
            request.board.world,
            request.entries,
            name,
            values,
            request.seeds,
            budget,
            request.shared,
        )

    return request.started(key_of(planned_study, request, name, values), planned)


def _values(parameter: Number, text: str) -> list[float]:
    try:
        numbers = [float(item) for item in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise GridRLError(f"Give 1 to {MAX_VALUES} values as numbers, such as 0.1, 0.5, 0.9.")
    return sorted(set(map(parameter.check, numbers)))


def _takeaway(request: CompareRequest, name: str, values: list[float]) -> show.Takeaway:
    result = Study.of(request.batch, name)
    call = snippets.call(
        "study", "world", "entries", repr(name), repr(values), seeds=result.seeds, **request.shared
    )
    code = snippets.snippet(
        request.board.world, snippets.entries(request.entries), f"result = {call}", "print(result)"
    )
    return show.Takeaway(code, {"Study": result.table.copy})


@cached
def _drawn(
    request: CompareRequest, name: str, values: list[float], measure: str
) -> tuple[str, show.Packed]:
    result = Study.of(request.batch, name)
    lower = measure in ("steps", "value_error")
    rows = result.table[(result.table.measure == measure) & result.table["mean"].notna()]
    rows = rows.sort_values(["left_out", "mean"], ascending=[True, lower])
    extremes = [
        f"**{result.parameter.describe(row[name])}** for {show.plain(row.entry)}"
        for _, row in rows.drop_duplicates("entry").sort_index().iterrows()
    ]
    opening = f"Over {counted(result.seeds, 'seed')}"
    if not result.complete:
        opening = f"**Partial result:** over {result.seeds} of {request.seeds} seeds"
    found = f"the mean is {'lowest' if lower else 'highest'} at {listed(extremes)}"
    sentence = f"{opening}, {found if extremes else 'no run has a finite value'}."
    return sentence, show.pack(curves.parameter_study(result, measure))


def panel(request: CompareRequest, view: CompareView) -> None:
    offered = {
        name: parameter
        for item in request.entries
        for name, parameter in learner_parameters(item["algorithm"]).items()
        if isinstance(parameter, Number) and parameter.study
    }
    if not offered:
        raise GridRLError("These entries have no setting to vary.")
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {name: f"{p.label} {p.symbol}" for name, p in offered.items()}
        name = among(
            view,
            CompareView.parameter,
            labels,
            width=170,
            then=partial(setattr, view, "values", None),
        )
        # Values that were typed for another setting do not carry over.
        text = (name == view.parameter and view.values) or ", ".join(
            f"{v:g}" for v in offered[name].study
        )
        control(
            view, CompareView.values, shown=text, then=partial(setattr, view, "parameter", name)
        )
        controls = any(not LEARNERS[item["algorithm"]].predicts for item in request.entries)
        measures = MEASURE.options if controls else {"value_error": MEASURE.options["value_error"]}
        measure = among(view, CompareView.measure, measures, "buttons", wrap=True)
    values = _values(offered[name], text)
    with top:
        request = _started(request, name, values)
        sentence, figure = _drawn(request, name, values, measure)
        show.headline(sentence, partial(_takeaway, request, name, values))
        show.chart(figure, spare=CONTROL_ROW - 20)
    notes.settings_footnote(request.board, f"episodes {request.shared['episodes']:,}")
