"""Parameter study: one setting tried at several values, with a line for each value of another."""

from typing import NamedTuple

import streamlit as st

from gridrl.charts import curves
from gridrl.declaring import in_effect
from gridrl.errors import GridRLError
from gridrl.experiments.bandits import worded_caption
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
from gridrl.ui.panels.compare.comparisons import CompareRequest
from gridrl.ui.panels.compare.summary import offered_measures
from gridrl.ui.panels.compare.verdict import study_verdict
from gridrl.ui.server.cache import key_of
from gridrl.worlds.base import AnyWorld

MAX_VALUES = 12
CONTROL_ROW = 60  # pixels that the controls take from the figure's height
MENU_WIDTH = 165


class Varied(NamedTuple):
    """What a study varies."""

    name: str  # the setting along the x axis
    values: list[float]
    lines: dict[str, list[float]]  # a second setting, with a value for each line, or nothing


def panel(request: CompareRequest, view: CompareView) -> None:
    entries = make_entries(request.entries, request.shared)
    offered = _variable(entries)
    if not offered:
        raise GridRLError("These entries have no setting to vary.")
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name, text = _setting_controls(view, CompareView.parameter, CompareView.values, offered)
        entries = _having(entries, name)
        others = _variable(entries)
        del others[name]
        second, second_text = _setting_controls(
            view, CompareView.second, CompareView.second_values, others, no_setting="Entry"
        )
        measures = offered_measures(request.world, _having(entries, second or name))
        measure = among(view, CompareView.measure, measures, width=MENU_WIDTH)
        average = False
        if measure in ("policy_value", *ERRORS):
            average = control(view, CompareView.average)
    lines = {}
    if second:
        lines[second] = _read_values(others[second], second_text)
    varied = Varied(name, _read_values(offered[name], text), lines)
    with top:
        request = _started(request, varied)
        shown = shown_by(_content, request, varied, measure, average)
        request.headline(shown)
        show.chart(shown.figures[0], spare=CONTROL_ROW)
    notes.settings_footnote(request.world, _run_length(request.world, view))


def _variable(entries: list[Entry]) -> dict[str, Number]:
    """The numeric settings that are in effect, and worth a study."""
    variable = {}
    for entry in entries:
        settings = in_effect(entry.learner, entry.settings)
        for name, parameter in learner_parameters(entry.learner.name).items():
            if name in settings and isinstance(parameter, Number) and parameter.study:
                variable[name] = parameter
    return variable


def _having(entries: list[Entry], name: str) -> list[Entry]:
    """The entries in which this setting is in effect."""
    return [entry for entry in entries if name in in_effect(entry.learner, entry.settings)]


def _setting_controls(
    view: CompareView,
    menu: Setting[str] | Setting[str | None],
    box: Setting[str | None],
    offered: dict[str, Number],
    no_setting: str = "",
) -> tuple[str, str]:
    """A menu of settings, and a box for the chosen setting's values. Returns what they hold.

    With `no_setting`, the menu begins with an option of that label, which chooses no setting.
    """

    def forget_values() -> None:
        view.plain[box.name] = None

    labels = {}
    if no_setting:
        labels[""] = no_setting
    for option, parameter in offered.items():
        labels[option] = f"{parameter.label} {parameter.symbol}"
    name = among(view, menu, labels, width=MENU_WIDTH, then=forget_values)
    if name not in offered:
        return "", ""

    def keep_name() -> None:
        view.plain[menu.name] = name

    # The menu may stand in for a setting that is not offered now. Its values do not carry over.
    text = view.plain[box.name]
    if not text or name != view.plain[menu.name]:
        text = ", ".join(f"{value:g}" for value in offered[name].study)
    control(view, box, shown=text, then=keep_name)
    return name, text


def _read_values(parameter: Number, text: str) -> list[float]:
    try:
        numbers = [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise GridRLError(f"Give 1 to {MAX_VALUES} values as numbers, such as 0.1, 0.5, 0.9.")
    return sorted({parameter.check(value) for value in numbers})


def _run_length(world: AnyWorld, view: CompareView) -> str:
    if view.total_steps:
        return CompareView.total_steps.parameter.describe(view.total_steps)
    length = CompareView.episodes.parameter.describe(view.episodes)
    return worded_caption(world, length)


def _started(request: CompareRequest, varied: Varied) -> CompareRequest:
    def planned(budget: int) -> Batch:
        return planned_study(
            request.world,
            request.entries,
            varied.name,
            varied.values,
            request.seeds,
            budget,
            request.shared,
            varied.lines,
            book_names=True,
        )

    return request.started(key_of(planned_study, request, varied), planned)


def _content(request: CompareRequest, varied: Varied, measure: str, average: bool) -> Content:
    result = Study.of(request.batch, varied.name, average)
    arguments = ["world", "entries", repr(varied.name), repr(varied.values)]
    options: dict[str, object] = {"seeds": result.seeds}
    if varied.lines:
        options["lines"] = varied.lines
    if average:
        options["average"] = True
    call = snippets.call("study", *arguments, **options, **request.shared)
    opening = request.opening(result.seeds, result.complete)
    return Content(
        f"{opening}, {study_verdict(result, measure)}",
        [curves.parameter_study(result, measure)],
        request.snippet(call, "study = result.table"),
        {"Study": result.table.copy},
    )
