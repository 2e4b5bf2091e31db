"""A declared parameter as a widget.

A `style` picks a widget other than the usual: "buttons" for a choice, or "dragged" for a number.
Any further `widget_args` go to the widget itself.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.learning.schedules import MAX_POWER, Rate, Schedule
from gridrl.parameters import Choice, Flag, Number, Parameter, Text
from gridrl.settings.section import Section, Setting
from gridrl.ui.binding import Store, bind, bind_text
from gridrl.ui.browser import components
from gridrl.ui.session import state

T = TypeVar("T")


class _Decay(NamedTuple):
    """A kind of schedule, as its menu offers it."""

    label: str
    usual: float | str  # the schedule that choosing this kind starts from
    fields: Mapping[str, Number]  # each field of the schedule that has a box in the menu


_ENDS = {"start": Number("From", label="From"), "end": Number("To", label="To")}
_COUNT_POWER = Number("Power", label="Power")
_RUN_POWER = Number(
    "Power",
    label="Power",
    help="A higher power makes the value fall sooner in the run.",
    high=MAX_POWER,
)
_FACTOR = Number("Factor", label="Factor")
_DECAYS = {
    "constant": _Decay("Constant", 0.1, {}),
    "average": _Decay("Sample average, 1/n", "1/n", {}),
    "count": _Decay("By the count, 1/n to a power", "n^-0.7", {"speed": _COUNT_POWER}),
    "power": _Decay("Over the whole run", "1 to 0.05, power 3", _ENDS | {"speed": _RUN_POWER}),
    "rate": _Decay(  # the rate of the decay, and not a `Rate`, which is α or ε
        "By a factor each episode",
        "1 to 0.05, rate 0.99",
        _ENDS | {"speed": _FACTOR},
    ),
}
_NOT_GIVEN = object()  # None cannot stand for this, as None is a setting's value too
_KIND_WIDTH = 240
_FIELD_WIDTH = 96
_MOST_DIGITS = 19  # of a typed count
EPISODE_COUNTS = [n * 10**power for power in range(6) for n in (1, 2, 5)] + [1_000_000]


def _nothing() -> None:
    pass


def control(
    section: Section,
    setting: Setting[T],
    style: str = "",
    *,
    shown: Any = _NOT_GIVEN,
    parameter: Parameter | None = None,
    then: Callable[[], object] = _nothing,
    **widget_args: Any,
) -> T:
    """Draws a setting's widget, and returns the value on show. `then` follows each change.

    `shown` stands in for the setting's value, and `parameter` for the setting's declaration.
    """
    value = setting.__get__(section) if shown is _NOT_GIVEN else shown

    def store(new: T) -> None:
        setting.__set__(section, new)
        then()

    widget(parameter or setting.parameter, section.key(setting), value, store, style, **widget_args)
    return value


def among(
    section: Section,
    setting: Setting[Any],
    offered: Mapping[Any, str],
    style: str = "",
    *,
    usual: object = None,
    label: str = "",
    **widget_args: Any,
) -> Any:
    """A setting that is limited to the options that fit just now.

    A value that is not offered gives way to the usual option, or else to the first option.
    """
    value: object = setting.__get__(section)
    if value not in offered:
        value = usual if usual in offered else next(iter(offered))
    declared = setting.parameter
    label = label or declared.label
    fitting = Choice(declared.name, label=label, help=declared.help, options=offered)
    return control(section, setting, style, shown=value, parameter=fitting, **widget_args)


def within(
    section: Section, setting: Setting[Any], low: int, high: int, usual: int, **widget_args: Any
) -> int:
    """A whole number, brought into the range that exists just now."""
    value = setting.__get__(section)
    if value is None:
        value = usual
    value = min(max(value, low), high)
    declared = setting.parameter
    fitting = Number(declared.name, label=declared.label, low=low, high=high, step=1, whole=True)
    return control(section, setting, shown=value, parameter=fitting, **widget_args)


def position(
    section: Section,
    setting: Setting[Any],
    count: int,
    usual: int,
    label: str,
    then: Callable[[], object] = _nothing,
    **widget_args: object,
) -> int:
    """One of `count` things. The setting counts them from 0, and its box counts them from 1."""
    value = setting.__get__(section)
    if value is None:
        value = usual
    value = min(value, count - 1)

    def store(number: int) -> None:
        setting.__set__(section, number - 1)
        then()

    box = Number("position", label=label, low=1, high=count, step=1, whole=True)
    widget(box, section.key(setting), value + 1, store, "", **widget_args)
    return value


def widget(
    parameter: Parameter, key: str, value: Any, store: Store, style: str = "", **widget_args: object
) -> None:
    """Shows `value`, and passes a new value to `store` once it is checked."""
    if isinstance(parameter, Rate):
        _rate(parameter, key, value, store)
        return
    if isinstance(parameter, Text):
        _text_box(parameter, key, value, store, widget_args)
        return

    accept = partial(_check_and_store, state.session(), parameter, store)
    if isinstance(parameter, Number) and style == "dragged":
        _slider(parameter, key, value, accept, widget_args)
        return

    if isinstance(parameter, Flag):
        draw = partial(_toggle, parameter)
    elif isinstance(parameter, Number) and parameter.name == "episodes":
        draw = partial(_episodes_menu, parameter, value)
    elif isinstance(parameter, Number):
        draw = partial(_number_box, parameter)
    else:
        assert isinstance(parameter, Choice)
        draw = partial(_choice, parameter, style)
    widget_args.setdefault("help", parameter.help or None)
    may_be_empty = isinstance(parameter, Number) and bool(parameter.unset)
    bind(key, value, accept, partial(draw, **widget_args), may_be_empty)


def _check_and_store(
    session: state.Session, parameter: Parameter, store: Store, new: object
) -> None:
    allows_none = bool(getattr(parameter, "unset", ""))
    if new is None and not allows_none:
        return  # an emptied box gets its value back
    if isinstance(parameter, Choice) and new not in parameter.options:
        return  # the browser still showed the options of another world
    if isinstance(parameter, Number) and isinstance(new, str):
        new = _typed_count(new)
    try:
        store(parameter.check(new))
    except GridRLError as error:
        session.refusal = str(error)


def _typed_count(text: str) -> int | str:
    """Text that is no count stays as it is, for the parameter to refuse."""
    digits = text.replace(",", "").replace(" ", "")
    if digits.isdecimal() and len(digits) <= _MOST_DIGITS:
        return int(digits)
    return text


def _label(parameter: Parameter) -> str:
    symbol = getattr(parameter, "symbol", "")
    return f"{parameter.label} {symbol}".strip()


def _text_box(
    text: Text, key: str, value: str | None, store: Store, widget_args: Mapping[str, object]
) -> None:
    def accept(typed: str) -> None:
        if text.unset:
            store(text.check(typed.strip() or None))
        else:
            store(text.check(typed))

    usual_args = {"help": text.help or None, "placeholder": text.unset}
    draw = partial(st.text_input, text.label, **{**usual_args, **widget_args})
    bind_text(key, value or "", accept, text.longest, draw)


def _slider(
    number: Number, key: str, value: float | None, accept: Store, widget_args: Mapping[str, object]
) -> None:
    data = {
        "value": value,
        "resting": 0,  # where the slider stands while there is no value
        "low": number.low,
        "high": number.high,
        "step": number.step,
        "label": _label(number),
        "labelled": True,
        "help": number.help,
        "placeholder": "",
    }
    components.number(key, accept, {**data, **widget_args})


def _toggle(flag: Flag, default: bool | None, **widget_args: Any) -> object:
    return st.toggle(_label(flag), bool(default), **widget_args)


def _choice(choice: Choice, style: str, default: object, **widget_args: Any) -> object:
    # Streamlit also asks for the label of the last rerun's value, which may be no option now.
    labels = defaultdict(str, choice.options)
    values = list(labels)
    widget_args |= {"options": values, "format_func": labels.__getitem__}
    if style == "buttons":
        widget_args |= {"required": True, "label_visibility": "collapsed"}
        return st.segmented_control(_label(choice), default=default, **widget_args)
    if default in values:
        widget_args["index"] = values.index(default)
    return st.selectbox(_label(choice), **widget_args)


def _episodes_menu(number: Number, value: int, default: int | None, **widget_args: Any) -> object:
    """Counts on a log scale to pick from. Any other count can be typed."""
    counts = sorted({*EPISODE_COUNTS, value})
    index = 0 if default is None else counts.index(default)
    return st.selectbox(
        _label(number),
        counts,
        index,
        format_func="{:,}".format,
        accept_new_options=True,
        **widget_args,
    )


def _number_box(number: Number, default: float | None, **widget_args: Any) -> object:
    as_number: type = int if number.whole else float  # Streamlit wants numbers of one type
    widget_args.setdefault("placeholder", number.unset)
    return st.number_input(
        _label(number),
        min_value=as_number(number.low),
        max_value=as_number(number.high),
        value=None if default is None else as_number(default),
        step=as_number(number.step),
        format=None if number.whole else "%.6g",
        **widget_args,
    )


def _rate(rate: Rate, key: str, value: float | str, store: Store) -> None:
    """The label opens the schedule's settings. Under it is a slider, or the schedule in words."""
    schedule = Schedule.of(value)
    is_constant = schedule.kind == "constant"
    manner = "is constant" if is_constant else "decays"
    # Another key closes the menu, which would cover the slider that has just come.
    menu_key = f"{key}.constant" if is_constant else f"{key}.decays"
    with st.container(key=f"rate-{key}", gap=None):
        label = f"{_label(rate)} {manner}"
        menu = st.popover(label, type="tertiary", key=menu_key, on_change="rerun")
        if is_constant:
            constant = Number(rate.name, label=rate.label, help=rate.help, symbol=rate.symbol)
            widget(constant, key, value, store, "dragged", labelled=False)
        else:
            st.caption(rate.milestones(schedule))
    if menu.open:  # a widget in a closed menu would miss the value that it is sent
        with menu:
            _schedule(rate, key, schedule, store)


def _schedule(rate: Rate, key: str, schedule: Schedule, store: Store) -> None:
    """The settings stand in one row, as a short screen has little room under the label."""

    def store_kind(kind: str) -> None:
        store(_DECAYS[kind].usual)

    def store_field(name: str, new: Any) -> None:
        changed = schedule._replace(**{name: new})
        store(changed.setting)

    kind_key = f"{key}.kind"
    kind = schedule.kind
    # A count to the power 1 is the sample average, but whoever typed that power keeps its box.
    if schedule.setting == "1/n" and st.session_state.get(kind_key) != "count":
        kind = "average"
    labels = {name: decay.label for name, decay in _DECAYS.items()}
    kinds = Choice("kind", label=f"Schedule of {rate.symbol}", help=rate.help, options=labels)
    with st.container(horizontal=True, width="content", key=f"schedule-{key}"):
        widget(kinds, kind_key, kind, store_kind, width=_KIND_WIDTH)
        for name, number in _DECAYS[kind].fields.items():
            value = getattr(schedule, name)
            widget(number, f"{key}.{name}", value, partial(store_field, name), width=_FIELD_WIDTH)
