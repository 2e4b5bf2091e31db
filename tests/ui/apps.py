"""Opening the app under AppTest, as a link would."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

from gridrl.ui.session import links
from gridrl.ui.settings import fresh

ROOT = Path(__file__).parents[2]
PAGES = ["environment", "planning", "monte_carlo", "td", "compare"]


def settings_for(page, preset="aima", **view):
    settings = fresh(preset)
    settings[page] |= view
    return settings


def opened(page, settings=None, query=None):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.query_params.update(query or (links.to_query(settings) if settings else {}))
    app.switch_page(f"pages/{page}.py").run()
    assert not app.exception
    return app


def text_of(app):
    parts = (*app.markdown, *app.caption, *app.info, *app.warning, *app.error)
    return " ".join(part.value for part in parts).replace("\\", "")
