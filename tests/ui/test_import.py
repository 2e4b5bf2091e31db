import gridrl
from tests.ui.apps import button, opened, settings_for, settings_of, text_of


def pasted(text):
    app = opened("environment", settings_for("environment", tab="edit", tool="load"))
    app.text_area[0].set_value(text).run()
    return app


def legend(app):
    return [box for box in app.selectbox if (box.key or "").startswith("legend.")]


def use(app):
    return settings_of(button(app, "Use this world").click().run()).world


def test_an_unclear_map_waits_for_its_legend():
    app = pasted("S,0,1\n1,0,G")
    assert len(legend(app)) == 2 and "legend=" not in text_of(app)
    legend(app)[0].select("floor").run()
    assert use(app) == gridrl.preset("aima")
    legend(app)[1].select("wall").run()
    assert use(app).map == ("S.#", "#.G")


def test_another_map_is_asked_anew():
    app = pasted("S*G")
    legend(app)[0].select("wall").run()
    app.text_area[0].set_value("S.*").run()
    assert legend(app)[0].value is None and use(app) == gridrl.preset("aima")


def test_known_letters_can_be_changed_too():
    app = pasted("%P .%")
    next(toggle for toggle in app.toggle if "other symbols" in toggle.label).set_value(True).run()
    for box, meaning in zip(legend(app), ["wall", "floor", "start", "goal"], strict=True):
        box.select(meaning)
    assert use(app.run()).map == ("#S.G#",)
