from gridrl.settings.learners import Chosen
from gridrl.worlds.walking import drive
from tests.ui.apps import button, opened, settings_for, settings_of, text_of


def given(text, **view):
    settings = settings_for("td", source="given", **view)
    settings.experience, settings.learners.td = text, Chosen.of("td_prediction", alpha=0.5)
    return settings


def test_typed_episodes_and_a_starting_table_travel_in_the_link():
    settings = given("(1,1),up,-1,(1,2)\n(1,2),up,5,terminal")
    assert "estimated at **−0.5**" in text_of(opened("td", settings))
    settings.starting_table = "0 0 0 0\n4 # 0 0\n2 0 0 0"
    assert "estimated at **2.5**" in text_of(opened("td", settings))


def test_a_mistake_in_the_table_is_named_and_the_table_stays():
    app = opened("td", given("(1,1),up,-1,(9,9)", tab="update"))
    assert "Row 1" in text_of(app) and app.dataframe[0].value["Next state"][0] == "(9,9)"


def test_a_driven_walk_can_be_taught():
    settings = given("")
    settings.environment.walk = drive(settings.world, [0, 0, 1], 0)[0]
    app = button(opened("td", settings), "Use the walk that I drove").click().run()
    assert settings_of(app).experience.startswith('1,"(1, 1)",up,-0.04,') and not app.error


def test_a_given_step_is_explained_like_a_sampled_one():
    app = opened("td", given("(1,1),up,-1,(1,2)\n(1,2),up,5,terminal", tab="update"))
    assert "2 steps and 2 updates" in text_of(app) and app.get("vega_lite_chart")


def test_text_that_is_too_long_stays_in_its_box_with_a_message():
    step = "(1,1),up,-1,terminal\n"
    app = opened("td", given(step))
    app.session_state["given.text"] = True
    app.run().text_area[0].set_value(step * 1500)
    app.session_state["given.text"] = True
    box = app.run().text_area[0]
    assert box.value == step * 1500 and not box.max_chars
    assert "31,500 characters" in text_of(app) and settings_of(app).experience == step
