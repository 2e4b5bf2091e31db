"""Compare: one setting tried at several values."""

import streamlit as st

from gridrl.charts import curves
from gridrl.errors import GridRLError
from gridrl.experiments.comparing import Study, study
from gridrl.parameters import Number
from gridrl.ui import header, show, snippets
from gridrl.ui.cache import cached
from gridrl.ui.controls import View
from gridrl.ui.panels import bench, comparisons
from gridrl.ui.settings import learner_parameters
from gridrl.wording import counted

MAX_VALUES = 12


@cached
def _study(request: bench.Request, name: str, values: list[float]) -> Study:
    return study(request.board.world, request.entries, name, values, **request.arguments())


def _values(parameter: Number, text: str) -> list[float]:
    try:
        numbers = [float(item) for item in text.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not 1 <= len(numbers) <= MAX_VALUES:
        raise GridRLError(f"Give 1 to {MAX_VALUES} values as numbers, such as 0.1, 0.5, 0.9.")
    return sorted(set(map(parameter.check, numbers)))


def _offered(request: bench.Request) -> dict[str, Number]:
    return {
        name: parameter
        for item in request.entries
        for name, parameter in learner_parameters(item["algorithm"]).items()
        if isinstance(parameter, Number) and parameter.study
    }


def _varied(request: bench.Request, view: View) -> tuple[str, Number]:
    offered = _offered(request)
    name = view["parameter"] if view["parameter"] in offered else next(iter(offered))
    return name, offered[name]


def _text(parameter: Number, view: View) -> str:
    return view["values"] or ", ".join(f"{value:g}" for value in parameter.study)


def panel(request: bench.Request, found: comparisons.Summary, view: View) -> None:
    if not (offered := _offered(request)):
        st.info("These entries have no setting to vary.")
        return
    with st.container(horizontal=True):
        labels = {name: f"{p.label} {p.symbol}" for name, p in offered.items()}
        name = view.among("parameter", labels, width=170, resets=["values"])
        text = _text(offered[name], view)
        view.show(view.declared["values"], text)
        measure = comparisons.measure_control(found, view)
    values = _values(offered[name], text)
    varied = [item | {name: value} for item in request.entries if name in item for value in values]
    if not bench.cleared_to_run(request, varied, "study"):
        return
    with bench.stoppable("study"):
        result = _study(request, name, values)
    if not result.complete:
        st.warning(
            f"Partial result: the step limit stopped this after {counted(result.seeds, 'seed')}."
        )
    show.chart(show.pack(curves.parameter_study(result, measure)))
    if name != "epsilon":
        comparisons.fairness_note(found, measure)


def takeaway(request: bench.Request, view: View) -> header.Takeaway:
    name, parameter = _varied(request, view)
    values = _values(parameter, _text(parameter, view))
    result = _study(request, name, values)
    call = snippets.call(
        "study", "world", "entries", repr(name), repr(values), seeds=result.seeds, **request.shared
    )
    lines = [snippets.entries(request.entries), f"print({call})"]
    return header.Takeaway(
        snippets.snippet(request.board.world, *lines), {"Study": result.table.copy}
    )
