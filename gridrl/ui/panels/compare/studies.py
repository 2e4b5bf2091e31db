"""Parameter study: one setting tried at several values, with a line for each value of another."""

from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from gridrl.charts import curves
from gridrl.declaring import in_effect
from gridrl.errors import GridRLError
from gridrl.experiments.batches import Batch
from gridrl.experiments.comparing import ERRORS
from gridrl.experiments.studies import Study, planned_study
from gridrl.experiments.trials import Entry, make_entries
from gridrl.parameters import Number
from gridrl.settings.learners import learner_parameters
from gridrl.settings.section import Setting
from gridrl.settings.views import CompareView
from gridrl.ui import show, snippets
from gridrl.ui.content import Content, shown_by
from gridrl.ui.controls import among, control
from gridrl.ui.panels import notes
from gridrl.ui.panels.compare.comparisons import CompareRequest, offered_measures
from gridrl.ui.panels.compare.verdict import study_verdict
from gridrl.ui.server.cache import key_of

MAX_VALUES = 12
CONTROL_ROW = 80
MENU_WIDTH = 165


class Varied(NamedTuple):
    name: str
    values: list[float]
    lines: dict[str, list[float]]


def _started(request: CompareRequest, varied: Varied) -> CompareRequest:
    world, entries, seeds, shared = request.world, request.entries, request.seeds, request.shared
    name, values, lines = varied

    def planned(budget: int) -> Batch:
        return planned_study(world, entries, name, values, seeds, budget, shared, lines)

    return request.started(key_of(planned_study, request, varied), planned)


def _values(parameter: Number, text: str) -> list[float]:
    try:
        numbers = [float(item) for item in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise GridRLError(f"Give 1 to {MAX_VALUES} values as numbers, such as 0.1, 0.5, 0.9.")
    return sorted(set(map(parameter.check, numbers)))


def _content(request: CompareRequest, varied: Varied, measure: str, average: bool) -> Content:
    result = Study.of(request.batch, varied.name, average)
    options = {"lines": varied.lines, "average": average}
    options = {name: value for name, value in options.items() if value}
    arguments = "world", "entries", repr(varied.name), repr(varied.values)
    call = snippets.call("study", *arguments, seeds=result.seeds, **options, **request.shared)
    opening = request.opening(result.seeds, result.complete)
    return Content(
        f"{opening}, {study_verdict(result, measure)}",
        [curves.parameter_study(result, measure)],
        request.snippet(call, "study = result.table"),
        {"Study": result.table.copy},
    )


def _variable(entries: list[Entry]) -> dict[str, Number]:
    """The numeric settings that are in effect, and worth a study."""
    return {
        name: parameter
        for entry in entries
        for name, parameter in learner_parameters(entry.learner.name).items()
        if name in in_effect(entry.learner, entry.settings)
        and isinstance(parameter, Number)
        and parameter.study
    }


def _taking(entries: list[Entry], name: str) -> list[Entry]:
    return [entry for entry in entries if name in in_effect(entry.learner, entry.settings)]


def _setting_and_values(
    view: CompareView,
    which: Setting[Any],
    values: Setting[str | None],
    offered: dict[str, Number],
    none: dict[str, str],
) -> tuple[str, str]:
    """A setting's name, and its values as typed. `none` labels the choice of no setting."""
    labels: dict[Any, str] = {name: f"{p.label} {p.symbol}" for name, p in offered.items()}
    forget_values = partial(setattr, view, values.name, None)
    name = among(view, which, none | labels, width=MENU_WIDTH, then=forget_values)
    if name not in offered:
        return "", ""
    # Values that were typed for another setting do not carry over.
    typed = view.plain[values.name] if name == view.plain[which.name] else None
    text = typed or ", ".join(f"{value:g}" for value in offered[name].study)
    control(view, values, shown=text, then=partial(setattr, view, which.name, name))
    return name, text


def panel(request: CompareRequest, view: CompareView) -> None:
    entries = make_entries(request.entries, request.shared)
    if not (offered := _variable(entries)):
        raise GridRLError("These entries have no setting to vary.")
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, text = _setting_and_values(
            view, CompareView.parameter, CompareView.values, offered, {}
        )
        entries = _taking(entries, name)
        others = {other: p for other, p in _variable(entries).items() if other != name}
        second, second_text = _setting_and_values(
            view, CompareView.second, CompareView.second_values, others, {"": "Entry"}
        )
        measures = offered_measures(request.world, _taking(entries, second or name))
        measure = among(view, CompareView.measure, measures, width=MENU_WIDTH)
        average = measure in ("policy_value", *ERRORS) and control(view, CompareView.average)
    lines = {second: _values(others[second], second_text)} if second else {}
    varied = Varied(name, _values(offered[name], text), lines)
    with top:
        request = _started(request, varied)
        shown = shown_by(_content, request, varied, measure, average)
        request.headline(shown)
        show.chart(shown.figures[0], spare=CONTROL_ROW - 20)
    length = CompareView.total_steps if view.total_steps else CompareView.episodes
    notes.settings_footnote(request.world, length.parameter.describe(view.plain[length.name]))
