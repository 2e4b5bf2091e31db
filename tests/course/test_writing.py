"""Write a question: its form, its TOML, and the manual that lists the keys."""

import random
import re
import tomllib
from urllib.parse import parse_qsl, urlsplit

import pytest

from gridrl.course.course_file import KEYS
from gridrl.course.idle_keys import idle_keys
from gridrl.course.posed import Posed
from gridrl.course.questions import ASKS, keys_in_effect
from gridrl.course.source import Source
from gridrl.course.toml_text import lesson_text
from gridrl.course.toml_values import table_text
from gridrl.errors import GridRLError
from gridrl.reading import table_text as csv_text
from gridrl.settings import links
from gridrl.settings.exercises import LONGEST_TEXT, Exercise, Question
from gridrl.settings.learners import Chosen
from gridrl.settings.views import PAGES
from gridrl.settings.whole import Settings
from gridrl.worlds.grid.world import World
from gridrl.worlds.policies import policy_names
from gridrl.worlds.presets import PRESETS
from gridrl.worlds.walking import trajectory
from tests.course.released import OWN
from tests.ui.apps import ROOT, button, opened, settings_for, settings_of, text_of

TEX = r"Find $\max_a \sum_{s'} T(s, a, s') \gamma$."
SLOW = ("car-rental", "gambler", "blackjack")
PAGES_AND_ASKS = [(page, name) for name, ask in ASKS.items() for page in ask.pages]


def edited(world, draw):
    world = world.replace(gamma=0.75)
    if isinstance(world, World):
        painted = ".." if len(world.map) == 1 else "#"  # a corridor grows, and a room gets a wall
        rows = "/".join(world.map).replace(".", painted, 1).split("/")
        change = None
        if not world.pickups and draw.random() < 0.5:
            change = {"after_steps": 5, "map": rows}
        return world.replace(map=rows, bump_reward=None, wind=None, change=change)
    if len(world.states) > 20:
        return world
    return world.with_rows([(*row[:4], row[4] + 1) for row in world.rows.named()])


def drawn_settings(preset, world, draw):
    settings = Settings.fresh(preset)
    settings.world = world
    if draw.random() < 0.2:
        settings.preset = None
    policies = [*policy_names(world), "of another world"]
    policies.remove("optimal")

    planning = settings.planning
    planning.tab = draw.choice(["iterate", "paint"])
    planning.method = draw.choice(["value_iteration", "policy_iteration", "evaluation"])
    planning.policy = draw.choice(policies)
    planning.phase = draw.choice(["before", "after"])
    planning.in_place = draw.random() < 0.5
    planning.by_sweeps = draw.random() < 0.7
    planning.tolerance = 0.1
    planning.seed = 3
    planning.sweep = 2
    planning.expanded = "of another world"
    planning.rule = "gamma"
    planning.low = 0.5
    planning.high = 0.51

    walk = trajectory(world, "uniform", 1)[:6]
    settings.painted = world.editor.paint_policy("", [walk[0].state], walk[0].action)
    settings.environment.walk = walk
    settings.environment.driver = draw.choice(["you", "policy"])
    settings.environment.policy = draw.choice(policies)

    short_run = {"episodes": 2, "total_steps": None, "max_steps": draw.choice([None, 7])}
    settings.compare.plain |= short_run | {"seeds": 2}
    for chosen in settings.learners.monte_carlo, settings.learners.td, *settings.learners.entries:
        changes = short_run | {"n": 3, "planning_steps": 1, "policy": draw.choice(policies)}
        chosen.given = Chosen.of(chosen.algorithm, **chosen.given | changes).given
    if draw.random() < 0.3:
        names = settings.named_world.names
        first = walk[0]
        end = "end" if first.next_state is None else names.of(first.next_state)
        step = [names.of(first.state), first.action, first.reward, end]
        settings.experience = csv_text([["state", "action", "reward", "next state"], step])
        values = [[names.of(state), 1.5] for state in world.nonterminal]
        settings.starting_table = csv_text([["state", "value"], *values])
        settings.monte_carlo.source = "given"
        settings.td.source = "given"
    return settings


def drawn_question(page, ask, settings, draw):
    first = settings.environment.walk[0]
    keys = {
        "text": TEX,
        "cell": first.state,
        "action": first.action,
        "next_cell": first.next_state,
        "sweep": draw.choice([None, 2]),
        "policy": draw.choice([None, None, "random"]),
        "measure": "steps",
        "show_values": draw.random() < 0.5,
        "tolerance": 0.25,
    }
    in_effect = keys_in_effect(Question(page=page, ask=ask))
    keys = {name: value for name, value in keys.items() if name in in_effect}
    return Question(page=page, ask=ask, **keys | OWN.get(ask, {}))


def all_that_is_posed(posed):
    source = posed.source
    names = [source.world.names.of(state) for state in source.world.nonterminal]
    stated = [posed.question.text, posed.task, posed.about_world, posed.about_method, posed.tables]
    training = source.training if source.learns else None
    return source.world, names, training, stated, posed.form.how_near, posed.key


@pytest.mark.parametrize("preset", PRESETS)
def test_the_toml_poses_the_question_that_was_written(course, preset):
    """The presets share out the pages and asks, which keeps the test quick."""
    draw = random.Random(preset)
    original = PRESETS[preset].world
    worlds = [original, edited(original, draw)]
    share = PAGES_AND_ASKS[list(PRESETS).index(preset) % 14 :: 14]
    compared = 0
    for page, ask in share[:2] if preset in SLOW else share:
        settings = drawn_settings(preset, draw.choice(worlds), draw)
        question = drawn_question(page, ask, settings, draw)
        try:
            written = all_that_is_posed(Posed(Source(question, settings)))
        except GridRLError:  # the form gives no TOML for it
            continue
        sheet = draw.choice(["", "Sheet 2"])
        text = lesson_text(question, settings, "Über γ, again", sheet)
        lesson = course(text)["uber-again"]
        assert (lesson.title, lesson.sheet) == ("Über γ, again", sheet)
        assert all_that_is_posed(lesson.posed()) == written, text
        assert idle_keys(lesson, {lesson.name: lesson}) == []
        compared += 1
    assert compared


@pytest.mark.parametrize("page", ["td", "compare"])
def test_a_cleared_step_cap_stays_cleared(course, page):
    settings = Settings.fresh("teleport")  # whose cap is 50
    settings.compare.max_steps = None
    settings.learners.td = Chosen.of("q_learning", max_steps=None)
    question = Question(page=page)
    [lesson] = course(lesson_text(question, settings)).values()
    assert lesson.posed().source.training == Source(question, settings).training


def test_any_text_comes_back_and_tex_stays_as_typed():
    draw = random.Random(1)
    for _ in range(2000):
        text = "".join(draw.choices("''\"\\\n\r\t\x7f aγ", k=draw.randint(0, 6)))
        table = {"text": text, "inner": {text: [text]}}
        assert tomllib.loads(table_text("a", table)) == {"a": table}
    for text in TEX, r"$\gamma$", f"{TEX}\n\n{TEX}":
        assert text in table_text("a", {"text": text})


def test_questions_of_one_sheet_are_pasted_one_below_another(course):
    settings = Settings.fresh()
    settings.preset = None
    titles = ["One", "Total", "Worlds", "价值", "策略", "", "long " * 70]
    texts = [lesson_text(Question(page="planning"), settings, title, "A") for title in titles]
    lessons = course("\n".join(texts)).values()
    assert [lesson.sheet for lesson in lessons] == ["A"] * len(titles)
    assert [lesson.chapter for lesson in lessons if lesson.chapter] == ["A"]
    between = lesson_text(Question(page="planning"), settings, "Two", "B")
    with pytest.raises(GridRLError, match="Another sheet has that heading"):
        course(texts[0] + between + texts[1])


def test_a_world_beside_a_preset_still_has_cells_by_row_and_column(course):
    text = '[worlds.w]\nmap = ["S.", ".."]\n[a]\ntitle = "A"\npage = "td"\npreset = "aima"\n'
    settings = course(text + 'world = "w"')["a"].settings()
    assert settings.named_world.names.of((0, 0)) == "(0, 0)"


def form_on(settings, **question):
    settings.exercise = Exercise.of(Question(page="planning", **question), "writing")
    return opened("planning", settings)


def link_and_toml(app):
    app.session_state["question.toml"] = True
    app.run()
    link, toml = app.code[-2:]
    return links.from_query(dict(parse_qsl(urlsplit(link.value).query))), toml.value


def test_a_painted_or_named_policy_reaches_the_link_and_the_toml(course):
    settings = settings_for("planning", "racing-car", tab="paint")
    settings.painted = {"cool": "slow", "warm": "slow"}
    app = form_on(settings, text=TEX)
    assert any(TEX.rstrip(".") in part.value for part in app.markdown)
    linked, toml = link_and_toml(app)
    assert linked.exercise.question.policy == settings.painted
    [lesson] = course(toml).values()
    assert lesson.posed().key.answer == "2"

    app.selectbox(key="question.policy").select("fast").run()
    settings_of(app).exercise.plain |= {"purpose": "sheet", "title": "Fast"}
    linked, toml = link_and_toml(app)
    lesson = course(toml)["fast"]
    assert linked.exercise.question.policy == lesson.question["policy"] == "fast"
    assert lesson.sheet == "Sheet 1" and not lesson.painted

    # The form keeps the policy, and then the answer, but an ask that has no use for it does not.
    app.selectbox(key="question.ask").select("number").run()
    app.number_input(key="question.answer").set_value(0.25).run()
    assert "does not hold" not in text_of(app)
    assert course(link_and_toml(app)[1])["fast"].posed().key.answer == "0.25"
    app.selectbox(key="question.ask").select("text").run()
    linked, toml = link_and_toml(app)
    assert linked.exercise.question.answer is None
    assert course(toml)["fast"].question == {"ask": "text", "text": TEX}


def test_close_keeps_words_that_were_too_long():
    app = form_on(Settings.fresh(), text="Why?")
    words = "a" * (LONGEST_TEXT + 1)
    app.text_area(key="question.text").set_value(words).run()
    button(app, "Close").click().run()
    app.session_state["share"] = True
    app.run()
    button(app, "Write a question on this view").click().run()
    assert app.text_area(key="question.text").value == words


def test_the_manual_lists_every_key():
    manual = (ROOT / "docs/exercises.md").read_text(encoding="utf-8")
    for key in (*KEYS, *Question.declared()):
        assert f"`{key}`" in manual
    for page in PAGES:
        rows = re.findall(rf"^\|[^|]*`{page}`[^|]*\|.*", manual.split("## Views")[1], re.MULTILINE)
        for key in Settings().view(page).declared():
            assert f"`{key}`" in "".join(rows), (page, key)
