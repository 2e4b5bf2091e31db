"""Opening the app under AppTest, as a link would."""

import json
from pathlib import Path

from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from gridrl.settings import links
from gridrl.settings.views import PAGES as TITLES
from gridrl.settings.whole import Settings
from gridrl.ui.server import tuning

ROOT = Path(__file__).parents[2]
PAGES = list(TITLES)

# AppTest would search every installed package for components each time. Ours are all inline.
manifest_scanner.scan_component_manifests = lambda *_, **__: []
tuning.TRIM_SECONDS = 20  # a collection is slow in a process that holds every test


def settings_for(page, preset="aima", **view):
    settings = Settings.fresh(preset)
    settings.view(page).plain.update(view)
    return settings


def opened(page, settings=None, query=None):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.query_params.update(query or (links.to_query(settings) if settings else {}))
    app.switch_page(f"pages/{page}.py").run()
    if settings and settings.exercise and settings.exercise.stage == "writing":
        settings_of(app).exercise.stage = "writing"  # which no link holds
        app.run()
    assert not app.exception
    return app


def settings_of(app):
    return app.session_state["session"].settings


def button(app, label):
    return next(button for button in app.button if button.label == label)


def number(app, key):
    """What the slider and box with this key show."""
    shown = (json.loads(part.proto.json or "{}") for part in app.get("bidi_component"))
    return next(data["value"] for data in shown if data.get("name") == key)


def send(app, name, event):
    """An event from one of our components, such as a number for the slider with that key."""
    app.session_state["session"].inbox.handlers[name](event)
    return app.run()


def with_schedule_open(app, key):
    """The next run has the menu of this rate open."""
    app.session_state[f"{key}.decays"] = app.session_state[f"{key}.constant"] = True
    return app


def choose_schedule(app, key, kind):
    with_schedule_open(app, key).run().selectbox(key=f"{key}.kind").set_value(kind)
    return with_schedule_open(app, key).run()


def text_of(app):
    parts = (*app.markdown, *app.caption, *app.info, *app.warning, *app.error)
    return " ".join(part.value for part in parts).replace("\\", "")
