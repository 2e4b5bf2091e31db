"""A declared parameter as a widget. The settings are the truth, and a widget only shows them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from gridrl.errors import GridRLError
from gridrl.learning.schedules import MAX_POWER, Rate, Schedule
from gridrl.parameters import Choice, Flag, Number, Parameter, Text
from gridrl.settings.section import Section, Setting
from gridrl.ui import show
from gridrl.ui.browser import components
from gridrl.ui.session import resuming, state
from gridrl.ui.session.history import Refused

T = TypeVar("T")
Store = Callable[[Any], object]

EPISODE_COUNTS = [n * 10**power for power in range(6) for n in (1, 2, 5)] + [1_000_000]
LONGEST_KEPT = 2_000_000  # characters of refused text, which the session must hold
_CONSTANT_RATE = 0.1
_SCHEDULES = {
    "average": ("Sample average, 1/n", "1/n"),
    "count": ("By the count, 1/n to a power", "n^-0.7"),
    "power": ("Over the whole run", "1 to 0.05, power 3"),
    "rate": ("By a factor each episode", "1 to 0.05, rate 0.99"),
}


def control(
    section: Section,
    setting: Setting[T],
    style: str = "",
    *,
    shown: Any = ...,
    parameter: Parameter | None = None,
    then: Callable[[], object] = lambda: None,
    **options: Any,
) -> Any:
    """A setting's widget. It may show a value that stands in for it, which is then returned."""
    value = setting.__get__(section) if shown is ... else shown

    def store(new: T) -> None:
        setting.__set__(section, new)
        then()

    widget(parameter or setting.parameter, section.key(setting), value, store, style, **options)
    return value


def among(
    section: Section,
    setting: Setting[Any],
    offered: Mapping[Any, str],
    style: str = "",
    *,
    usual: Any = None,
    **options: Any,
) -> Any:
    """A setting limited to the options that fit just now. Any other gives way to the usual one."""
    declared = setting.parameter
    value = next(v for v in (setting.__get__(section), usual, *offered) if v in offered)
    fitting = Choice(declared.name, label=declared.label, help=declared.help, options=offered)
    return control(section, setting, style, shown=value, parameter=fitting, **options)


def within(
    section: Section, setting: Setting[Any], low: int, high: int, usual: int, **options: Any
) -> int:
    """A whole number, brought into the range that exists just now."""
    given, declared = setting.__get__(section), setting.parameter
    value = min(max(usual if given is None else given, low), high)
    fitting = Number(declared.name, label=declared.label, low=low, high=high, step=1, whole=True)
    return control(section, setting, shown=value, parameter=fitting, **options)


def widget(
    parameter: Parameter, key: str, value: Any, store: Store, style: str = "", **options: Any
) -> None:
    """Show `value`, and pass a new one to `store` once it is checked."""
    if isinstance(parameter, Rate):
        _rate(parameter, key, value, store)
        return
    session = state.session()
    label = f"{parameter.label} {getattr(parameter, 'symbol', '')}".strip()
    if isinstance(parameter, Text):
        _text(parameter, key, value, store, options)
        return

    def accept(new: Any) -> None:
        if new is None and not getattr(parameter, "unset", ""):
            return  # an emptied box gets its value back
        if isinstance(parameter, Choice) and new not in parameter.options:
            return  # the browser still showed the options of another world
        try:
            store(parameter.check(_typed(parameter, new)))
        except GridRLError as error:
            session.refusal = str(error)

    if isinstance(parameter, Number) and style == "dragged":
        limits = {"low": parameter.low, "high": parameter.high, "step": parameter.step}
        look = {"label": label, "labelled": True, "help": parameter.help, "placeholder": ""}
        components.number(key, accept, value=value, **{"resting": 0} | limits | look | options)
        return

    options = {"help": parameter.help or None} | options
    bind(key, value, accept, partial(_draw, parameter, label, value, style, options))


def bind(key: str, value: Any, accept: Store, draw: Callable[..., Any]) -> None:
    """Makes a Streamlit widget show `value`, and passes the visitor's changes to `accept`.

    `draw(default, key=, on_change=)` makes the widget. The default is None unless it is needed.
    """
    echoes = state.session().echoes

    def changed() -> None:
        resuming.finish()  # a new change does not wait for a slow page
        new = st.session_state[key]
        echoes.changed(key, new, partial(accept, new))

    if resuming.is_under_way():
        in_browser = draw(value, key=key, on_change=changed)
        echoes.latest[key] = in_browser
        if in_browser != value:
            resuming.missed(key, partial(accept, in_browser))
        return
    is_outdated = echoes.shown(key, st.session_state.get(key, value), value)
    if is_outdated or key not in st.session_state:
        st.session_state[key] = value
    draw(None, key=key, on_change=changed)


def bind_text(key: str, text: str, store: Store, longest: int, draw: Callable[..., Any]) -> None:
    """As `bind`. Text that is refused stays in its box to be mended, with the reason under it."""
    session = state.session()

    def accept(typed: str) -> None:
        with session.undoable():
            session.refused.pop(key, None)
            if reason := _why_refused(typed, store, longest):
                session.refused[key] = Refused(text, typed[:LONGEST_KEPT], reason)

    refused = session.refused.get(key)
    if refused and refused.in_use != text:
        refused = None
    shown = refused.typed if refused else text
    # The browser shows the default in a box that is new to it, such as on another page.
    bind(key, shown, accept, lambda _, **binding: draw(shown, **binding))
    if refused:
        st.error(f"**Not used yet.** {show.plain(refused.reason)}")


def _why_refused(typed: str, store: Store, longest: int) -> str:
    """Stores the text, and returns "", if the text is accepted."""
    # Streamlit's own max_chars would drop a long paste and say nothing.
    if len(typed) > longest:
        return f"This has {len(typed):,} characters, and the limit is {longest:,}."
    session = state.session()
    earlier_refusal = session.refusal
    session.refusal = ""
    try:
        store(typed)
        return session.refusal
    except GridRLError as error:
        return str(error)
    finally:
        session.refusal = earlier_refusal


def _text(parameter: Text, key: str, value: str | None, store: Store, look: dict[str, Any]) -> None:
    def accept(typed: str) -> None:
        if parameter.unset:
            store(parameter.check(typed.strip() or None))
        else:
            store(parameter.check(typed))

    def draw(shown: str, **binding: Any) -> str:
        options: dict[str, Any] = {"help": parameter.help or None, "placeholder": parameter.unset}
        return st.text_input(parameter.label, shown, **options | look | binding)

    bind_text(key, value or "", accept, parameter.longest, draw)


def _draw(
    parameter: Parameter,
    label: str,
    value: Any,
    style: str,
    look: dict[str, Any],
    default: Any,
    **binding: Any,
) -> Any:
    options = look | binding
    if isinstance(parameter, Flag):
        return st.toggle(label, bool(default), **options)
    if isinstance(parameter, Number):
        return _number(parameter, label, value, default, options)
    assert isinstance(parameter, Choice)
    labels = defaultdict(str, parameter.options)  # Streamlit also names the last rerun's choice
    names = list(labels)
    options |= {"options": names, "format_func": labels.__getitem__}
    if style == "buttons":
        options |= {"required": True, "label_visibility": "collapsed"}
        return st.segmented_control(label, default=default, **options)
    if default in names:
        options["index"] = names.index(default)
    return st.selectbox(label, **options)


def _number(
    parameter: Number, label: str, value: Any, default: Any, options: dict[str, Any]
) -> Any:
    if parameter.name == "episodes":  # a log scale to pick from, and any number can be typed
        counts = sorted({*EPISODE_COUNTS, value})
        index = 0 if default is None else counts.index(default)
        return st.selectbox(label, counts, index, "{:,}".format, accept_new_options=True, **options)
    kind: Any = int if parameter.whole else float
    low, high, step = kind(parameter.low), kind(parameter.high), kind(parameter.step)
    start = None if default is None else kind(default)
    shown = None if parameter.whole else "%.6g"
    options.setdefault("placeholder", parameter.unset)
    return st.number_input(label, low, high, start, step, shown, **options)


def _rate(rate: Rate, key: str, value: float | str, store: Store) -> None:
    """A constant has a slider. A schedule is told in words, which open its settings."""
    decays = isinstance(value, str)
    usual = rate.default if isinstance(rate.default, str) else _SCHEDULES["count"][1]

    def switch(on: bool) -> None:
        store(usual if on else _CONSTANT_RATE)

    with st.container(key=f"rate-{key}", gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"{rate.label} {rate.symbol}", width="stretch")
            flag = Flag("decays", label=f"{rate.symbol} decays", help=rate.help)
            widget(flag, f"{key}.decays", decays, switch)
        if not decays:
            constant = Number(rate.name, label=rate.label, help=rate.help, symbol=rate.symbol)
            widget(constant, key, value, store, "dragged", labelled=False)
            return
        schedule = Schedule.of(value)
        words = rate.milestones(schedule)
        menu = st.popover(words, key=f"{key}.menu", on_change="rerun", width="stretch", wrap=True)
    if menu.open:
        with menu:
            _schedule(rate, key, schedule, store)


def _schedule(rate: Rate, key: str, schedule: Schedule, store: Store) -> None:
    kind = "average" if schedule.setting == "1/n" else schedule.kind
    labels = {name: label for name, (label, _) in _SCHEDULES.items()}
    kinds = Choice("kind", label=f"How {rate.symbol} decays", help=rate.help, options=labels)
    widget(kinds, f"{key}.kind", kind, lambda new: store(_SCHEDULES[new][1]), width=240)
    ends = {"start": "From", "end": "To"}
    fields = {
        "count": {"speed": "Power"},
        "power": ends | {"speed": "Power of the share of the run left"},
        "rate": ends | {"speed": "Factor for each episode"},
    }
    for name, label in fields.get(kind, {}).items():
        high = MAX_POWER if (kind, name) == ("power", "speed") else 1
        number = Number(label, label=label, high=high)

        def change(new: Any, name: str = name) -> None:
            store(schedule._replace(**{name: new}).setting)

        widget(number, f"{key}.{name}", getattr(schedule, name), change, width=240)


def _typed(parameter: Parameter, value: Any) -> Any:
    if isinstance(parameter, Number) and isinstance(value, str):
        digits = value.replace(",", "").replace(" ", "")
        return int(digits) if digits.isdecimal() and len(digits) < 20 else value
    return value
