"""Compare: choosing the entries, and running them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import streamlit as st

from gridrl.algorithms import LEARNERS
from gridrl.errors import GridRLError
from gridrl.exact.optimum import SOLVE_STEPS
from gridrl.experiments.comparing import Comparison, compare
from gridrl.experiments.trials import checkpoints, make_entries, run_trial
from gridrl.ui import jobs, show, sidebar, state
from gridrl.ui.cache import cached
from gridrl.ui.controls import View, bound
from gridrl.ui.settings import MAX_ENTRIES, SHARED, own_settings
from gridrl.wording import counted
from gridrl.worlds.model import model_of
from gridrl.worlds.naming import Board

HEAVY_STEPS = 3_500_000  # a few seconds; more waits for the Run button

# Each run is cached on its own, so that another entry or more seeds add only the new runs.
cached_trial = cached(run_trial)


class Request(NamedTuple):
    board: Board
    entries: list[dict[str, Any]]
    shared: dict[str, Any]
    seeds: int
    budget: int

    def arguments(self) -> dict[str, Any]:
        return {"seeds": self.seeds, "budget": self.budget, "run": cached_trial, **self.shared}


@cached
def comparison(request: Request) -> Comparison:
    return compare(request.board.world, request.entries, **request.arguments())


def controls(view: View) -> Request:
    training = state.settings()["training"]
    entries, shared = training["entries"], training["shared"]
    sidebar.in_pairs(
        [lambda: bound(SHARED["episodes"], shared, "compare"), lambda: view.control("seeds")]
    )
    own = [
        {"algorithm": item["algorithm"]}
        | {n: v for n, v in own_settings(item).items() if n not in SHARED}
        for item in entries
    ]
    for index, (item, labelled) in enumerate(zip(entries, make_entries(own, {}), strict=True)):
        section = show.folded(show.plain(labelled.label), f"entry.{index}")
        if section.open:
            with section:
                sidebar.learner(item, f"entry.{index}")
                if len(entries) > 1:
                    st.button(
                        "Remove", key=f"entry.{index}.remove", on_click=entries.pop, args=(index,)
                    )
    if len(entries) < MAX_ENTRIES:
        st.button(
            "Add an entry", icon=":material/add:", on_click=_add, args=(entries,), type="tertiary"
        )
    if (more := show.folded("Seed and step cap", "compare.more")).open:
        with more:
            bound(SHARED["seed"], shared, "compare")
            bound(SHARED["max_steps"], shared, "compare")
    return Request(state.board(), own, dict(shared), view["seeds"], jobs.step_limit())


def _add(entries: list[dict[str, Any]]) -> None:
    if len(entries) < MAX_ENTRIES:
        st.session_state[f"entry.{len(entries)}"] = True
        entries.append(dict(entries[-1]))


def estimated_steps(request: Request, entries: list[dict[str, Any]]) -> int:
    """A rough size. Monte Carlo runs to its cap on all but small worlds, and so does endless TD."""
    model, cap, total = model_of(request.board.world), request.shared["max_steps"], 0
    for item in entries:
        wanders = LEARNERS[item["algorithm"]].family == "monte_carlo" and model.n_states > 20
        length = min(cap, 2 * model.n_states) if model.can_end and not wanders else cap
        updates = 1 + item.get("planning_steps", 0) + 10 * item.get("trace_decay", 0)
        total += request.shared["episodes"] * length * updates
        total += checkpoints(request.board.world) * SOLVE_STEPS * model.n_states
    return int(total * request.seeds)


def cleared_to_run(request: Request, entries: list[dict[str, Any]], name: str) -> bool:
    """Light work goes ahead. Heavy work states its size, and waits for Run."""
    runs, episodes = len(entries) * request.seeds, request.shared["episodes"]
    jobs.refuse_beyond_limit(runs * episodes, "Use fewer episodes, seeds or entries.")
    steps, job = estimated_steps(request, entries), repr((request, entries))
    if steps <= HEAVY_STEPS or st.session_state.get(name) == job:
        return True
    size = f"{counted(runs, 'run')} of {counted(episodes, 'episode')}: "
    size += f"roughly {steps / 1e6:,.0f} million steps."
    if steps > request.budget:
        size += f" This server stops at {request.budget:,} steps, and shows the seeds done by then."
    st.info(f"This is {size}")
    st.button(
        "Run",
        key=f"{name}.run",
        type="primary",
        on_click=st.session_state.update,
        args=({name: job},),
    )
    return False


@contextmanager
def stoppable(name: str) -> Iterator[None]:
    """Offer Stop while heavy work runs. The runs that are done stay cached."""
    slot = st.empty()
    if name in st.session_state:
        slot.button("Stop", key=f"{name}.stop", on_click=st.session_state.pop, args=(name, None))
    try:
        yield
    except GridRLError:
        slot.empty()
        raise
    slot.empty()
