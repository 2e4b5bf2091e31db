"""Play, pause, step and scrub, all in the browser: a frame costs the server nothing."""

import altair as alt

from gridrl.charts import palette
from gridrl.charts.figure import Spec, expression

PLAYER_HEIGHT = 84
TICK_MS = 60
STRIDES = [4, 1, 12]  # ticks a frame, in the order that the speed button takes them

_BACK, _FORWARD = "M-.8,-.8H-.4V.8H-.8ZM.8,-.8V.8L-.4,0Z", "M.8,-.8H.4V.8H.8ZM-.8,-.8V.8L.4,0Z"
_PLAY, _PAUSE = "M-.6,-.9L.9,0L-.6,.9Z", "M-.7,-.8H-.2V.8H-.7ZM.2,-.8H.7V.8H.2Z"
_BUTTONS = ["Step back", "Play or pause", "Step forward", "Speed"]


def player_layers() -> list[alt.Chart]:
    captions = (
        alt.Chart(alt.NamedData("captions"))
        .transform_filter("datum.frame == frame")
        .mark_text(
            x=expression("width / 2"),
            y=expression("floor_line + 12 + 21 * datum.line"),
            text=expression("datum.text"),
            fontWeight=expression("datum.line ? 400 : 600"),
            fontSize=expression("min(16, 1.85 * width / length(datum.text))"),
            fill=expression("text_colour"),
            description=expression("'Caption: ' + datum.text"),
        )
    )
    buttons = alt.Chart(alt.sequence(0, len(_BUTTONS), as_="at"))
    buttons = buttons.transform_calculate(button=f"{_BUTTONS}[datum.at]")
    place = {"x": expression("width / 2 + (datum.at - 1.5) * 52"), "y": expression("height - 18")}
    pads = buttons.mark_point(
        **place,
        shape="M-1.1,-.7H1.1V.7H-1.1Z",
        size=1200,
        filled=True,
        strokeWidth=7,
        fill=palette.ACCENT,
        stroke=palette.ACCENT,
        strokeJoin="round",
        opacity=1,
        cursor="pointer",
        tooltip=expression("datum.button"),
        description=expression("datum.button"),
    )
    shape = f"['{_BACK}', playing ? '{_PAUSE}' : '{_PLAY}', '{_FORWARD}'][datum.at]"
    icons = buttons.transform_filter("datum.at < 3").mark_point(
        **place,
        shape=expression(shape),
        size=280,
        filled=True,
        fill=palette.PAPER,
        opacity=1,
        strokeWidth=0,
        aria=False,
    )
    speed = buttons.transform_filter("datum.at == 3").mark_text(
        **place,
        text=expression("['1×', '4×', '⅓×'][speed]"),
        fill=palette.PAPER,
        fontSize=15,
        fontWeight=700,
        aria=False,
    )
    return [captions, pads, icons, speed]


def add_handlers(spec: Spec) -> Spec:
    """Vega's `on` handlers pass through Vega-Lite, but Altair has no words for them."""

    def pressed(index: int, update: str) -> Spec:
        event = {
            "type": "click",
            "filter": f"event.item && event.item.datum && event.item.datum.at === {index}",
        }
        return {"events": event, "update": update}

    timer = {
        "events": {"type": "timer", "throttle": TICK_MS},
        "update": "playing ? tick + 1 : tick",
    }
    due = f"tick % {STRIDES}[speed] == 0"
    frame = {
        "name": "frame",
        "value": 0,
        "on": [
            {"events": {"signal": "tick"}, "update": f"min(frame + ({due} ? 1 : 0), last_frame)"},
            pressed(0, "max(frame - 1, 0)"),
            pressed(1, "frame >= last_frame ? 0 : frame"),
            pressed(2, "min(frame + 1, last_frame)"),
        ],
    }
    pauses = [pressed(0, "false"), pressed(1, "!playing"), pressed(2, "false")]
    finished = {"events": {"signal": "frame"}, "update": "playing && frame < last_frame"}
    added = [
        {"name": "playing", "value": False, "on": [*pauses, finished]},
        {"name": "speed", "value": 0, "on": [pressed(3, f"(speed + 1) % {len(STRIDES)}")]},
        {"name": "tick", "value": 0, "on": [timer]},
    ]
    return spec | {"params": [frame if p["name"] == "frame" else p for p in spec["params"]] + added}


def with_scrubber(spec: Spec, frames: int) -> Spec:
    slider = {"input": "range", "min": 0, "max": frames - 1, "step": 1, "name": "Frame"}
    params = [p | {"bind": slider} if p["name"] == "frame" else p for p in spec["params"]]
    return spec | {"params": params}
