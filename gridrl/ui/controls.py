"""A declared parameter as a widget. The settings are the truth, and a widget only shows them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.exact.policies import policy_names
from gridrl.learning.schedules import Rate, Schedule
from gridrl.parameters import Choice, Flag, Number, Parameter, Text
from gridrl.ui import state
from gridrl.ui.settings import SECTIONS

EPISODE_COUNTS = [n * 10**power for power in range(5) for n in (1, 2, 5)] + [100_000]


def widget(
    parameter: Parameter,
    key: str,
    value: Any,
    store: Callable[[Any], object],
    style: str = "",
    **options: Any,
) -> None:
    """Show `value`, and pass a new one to `store` once it is checked."""
    if isinstance(parameter, Rate):
        _schedule(parameter, key, Schedule.of(value), store)
        return
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        if st.session_state[key] is None and not getattr(parameter, "unset", ""):
            return  # an emptied box gets its value back
        try:
            store(parameter.check(_typed(parameter, st.session_state[key])))
        except GridRLError as error:
            state.refuse(error)

    label = f"{parameter.label} {getattr(parameter, 'symbol', '')}".strip()
    options |= {"key": key, "on_change": changed, "help": parameter.help or None}
    if isinstance(parameter, Flag):
        st.toggle(label, **options)
    elif isinstance(parameter, Text):
        st.text_input(label, None, parameter.longest, placeholder=parameter.unset, **options)
    elif isinstance(parameter, Choice):
        options |= {"options": list(parameter.options), "format_func": parameter.options.get}
        if style == "buttons":
            st.segmented_control(label, required=True, **options)
        else:
            st.selectbox(label, **options)
    elif isinstance(parameter, Number):
        _number(parameter, label, value, style, options)


def _schedule(rate: Rate, key: str, schedule: Schedule, store: Callable[[Any], object]) -> None:
    """The kind of schedule, and then its numbers."""
    usual = {
        "constant": ("Constant", Schedule("constant", 0.1)),
        "average": ("Sample average, 1/n", Schedule.of("1/n")),
        "count": ("Decay with the count n", Schedule.of("n^-0.7")),
        "power": ("Decay over the run", Schedule.of("1 to 0.05, power 3")),
        "rate": ("Exponential decay", Schedule.of("1 to 0.05, rate 0.99")),
    }
    kind = "average" if schedule.setting == "1/n" else schedule.kind
    labels = {name: label for name, (label, _) in usual.items()}
    choice = Choice("kind", f"{rate.label} {rate.symbol}", kind, rate.help, labels)
    widget(choice, f"{key}.kind", kind, lambda new: store(usual[new][1].setting))
    ends = {"start": "From", "end": "To"}
    fields = {
        "constant": {"start": rate.symbol},
        "count": {"speed": "Power"},
        "power": ends | {"speed": "Power"},
        "rate": ends | {"speed": "Rate"},
    }.get(kind, {})
    for name, label in fields.items():
        number = Number(name, label, 0, high=100 if (kind, name) == ("power", "speed") else 1)

        def change(new: float, name: str = name) -> None:
            store(schedule._replace(**{name: new}).setting)  # type: ignore[arg-type]

        widget(
            number, key if kind == "constant" else f"{key}.{name}", getattr(schedule, name), change
        )


def _number(parameter: Number, label: str, value: Any, style: str, options: dict[str, Any]) -> None:
    kind: Any = int if parameter.whole else float
    low, high, step = kind(parameter.low), kind(parameter.high), kind(parameter.step)
    if parameter.name == "episodes":  # a log scale to pick from, and any number can be typed
        counts = sorted({*EPISODE_COUNTS, value})
        st.selectbox(label, counts, format_func="{:,}".format, accept_new_options=True, **options)
    elif style == "slider":
        st.slider(label, low, high, step=0.01, **options)
    else:
        shown = None if parameter.whole else "%.6g"
        st.number_input(label, low, high, None, step, shown, placeholder=parameter.unset, **options)


def _typed(parameter: Parameter, value: Any) -> Any:
    if isinstance(parameter, Text) and parameter.unset:
        return (value or "").strip() or None
    if isinstance(parameter, Number) and isinstance(value, str):
        digits = value.replace(",", "").replace(" ", "")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else value
    return value


def bound(
    parameter: Parameter, values: dict[str, Any], scope: str, style: str = "", **options: Any
) -> Any:
    """The widget for one of a dict of settings. Returns that setting."""
    name, value = parameter.name, values[parameter.name]
    if name == "policy" and isinstance(parameter, Choice):  # only the moves that this world has
        offered = policy_names(state.settings()["world"].actions)
        parameter = replace(parameter, options=offered | {value: parameter.options[value]})
    widget(
        parameter,
        f"{scope}.{name}",
        value,
        lambda new: values.update({name: new}),
        style,
        **options,
    )
    return value


class View:
    """One page's own settings, and their controls."""

    def __init__(self, page: str) -> None:
        self.page, self.declared = page, SECTIONS[page]
        self.values: dict[str, Any] = state.settings()[page]

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def control(self, name: str, style: str = "", **options: Any) -> Any:
        return bound(self.declared[name], self.values, self.page, style, **options)

    def show(
        self,
        parameter: Parameter,
        value: Any,
        style: str = "",
        resets: Sequence[str] = (),
        **options: Any,
    ) -> Any:
        """A setting's control, showing a value that stands in for it. A change empties `resets`."""
        name, emptied = parameter.name, dict.fromkeys(resets)
        widget(
            parameter,
            f"{self.page}.{name}",
            value,
            lambda new: self.values.update(emptied | {name: new}),
            style,
            **options,
        )
        return value

    def among(self, name: str, options: Mapping[Any, str], style: str = "", **more: Any) -> Any:
        """A setting, limited to the options that fit just now. It falls back to the first."""
        declared = self.declared[name]
        value = self[name] if self[name] in options else next(iter(options))
        choice = Choice(name, declared.label, value, declared.help, options)
        return self.show(choice, value, style, **more)

    def within(self, name: str, low: int, high: int, unset: int = 0, **more: Any) -> int:
        """A whole number, brought into the range that exists just now."""
        declared, value = (
            self.declared[name],
            min(max(unset if self[name] is None else self[name], low), high),
        )
        number = Number(name, declared.label, value, declared.help, low, high, 1, whole=True)
        return self.show(number, value, **more)
