"""A lecturer's side of a question: writing it, and getting its link or its TOML."""

from copy import deepcopy
from functools import partial

import streamlit as st

from gridrl.course.posed import Posed, bare_drawing
from gridrl.course.questions import ASKS, fitted_to, goals, keys_in_effect, reads
from gridrl.course.source import Source
from gridrl.course.toml_text import lesson_text
from gridrl.errors import GridRLError
from gridrl.parameters import Choice
from gridrl.settings.exercises import FIRST_SHEET, LONGEST_TEXT, MOST_EPISODES, Exercise, Question
from gridrl.settings.whole import Settings
from gridrl.ui import device, sharing, show
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import among, control, position, widget
from gridrl.ui.course import posed_view
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels import picking
from gridrl.ui.panels.typed_table import text_box
from gridrl.ui.session.state import Session
from gridrl.worlds.policies import policy_names

WIDTH = 170  # of a control that shares its row
RIGHT_OPTION = "* "
# The keys whose declaration is all that their control needs.
_PLAIN_KEYS = ("sweep", "update", "entry", "measure", "answer", "show_values")
_OF_THE_PAGE = ""  # in the menu of policies, where the question names none
_ON_A_SHEET = (
    "Paste it into your course file. To add a second question to this sheet, write it with the "
    "same heading and another title, and paste it directly below."
)
_AS_PRACTICE = (
    "Paste it into your course file, above any homework sheet. Below a sheet, it would become "
    "part of that sheet."
)


def panel(session: Session, question: Question) -> None:
    """The form is on the right, and the question as a student gets it is on the left."""
    settings = session.settings
    left, right = st.container(key="question").columns(2, gap="medium")
    with right:
        _controls(settings, question)
        source = AppSource(_as_asked(question, settings), settings)
        posed = _posed(source)
        if posed:
            _answer(posed)
            _link(source)
            _toml(settings, question)
    with left:
        _preview(question, source, posed)


def _as_asked(question: Question, settings: Settings) -> Question:
    """The form remembers what was set for another ask, page or world. This copy has none of it."""
    in_effect = {name: question.plain[name] for name in keys_in_effect(question)}
    asked = fitted_to(Question(page=question.page, **in_effect), settings.world)
    if isinstance(asked.policy, str) and asked.policy not in policy_names(settings.world):
        asked.policy = None
    return asked


def _posed(source: Source) -> Posed | None:
    """Says why, and gives None, if the question cannot be stated or marked."""
    try:
        posed = Posed(source)
        _ = posed.key, posed.drawing, posed.about_method, posed.tables  # each can refuse
    except GridRLError as error:
        show.error(error)
        return None
    return posed


# The form


def _controls(settings: Settings, question: Question) -> None:
    write = partial(setattr, question, "text")
    maths = "Put maths between dollar signs. A blank line starts a paragraph."
    text_box("question.text", "Your question", question.text, write, LONGEST_TEXT, 68, maths)
    _ask_menu(settings, question)

    keys = keys_in_effect(question)
    source = Source(_as_asked(question, settings), settings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "action" in keys:
            state = source.state if "cell" in keys else None
            allowed = picking.allowed_actions(source.world, state)
            question.action = among(question, Question.action, allowed, width=WIDTH)
        if "policy" in keys:
            _policy_menu(question, source)
        if "episode" in keys:
            position(question, Question.episode, MOST_EPISODES, 0, "Episode", width=WIDTH)
        for name in _PLAIN_KEYS:
            if name in keys:
                control(question, getattr(Question, name), width=WIDTH)
        control(question, Question.variants)
        if "restate" in keys:
            control(question, Question.restate)

    noun = source.world.names.noun
    if "choices" in keys:
        _options_box(question)
    elif "next_cell" in keys:
        advice = f"Click the {noun} that the move starts from, and then the one where it ends."
        st.caption(device.worded(advice))
    elif "cell" in keys:
        st.caption(device.worded(f"Click the {noun} to ask about."))
    if goals(question):
        _goal(question, source)


def _ask_menu(settings: Settings, question: Question) -> None:
    def drop_goal() -> None:
        question.at_least = None
        question.at_most = None
        question.wanted = ""

    offered = {}
    for name, ask in ASKS.items():
        if question.page in ask.pages:
            offered[name] = ask.label.replace("cell", settings.world.names.noun)
    question.ask = among(question, Question.ask, offered, then=drop_goal)


def _policy_menu(question: Question, source: Source) -> None:
    def choose(name: str) -> None:
        question.policy = None if name == _OF_THE_PAGE else name

    if question.page != "planning":
        usual = "None"
    elif source.settings.planning.tab == "paint":
        usual = "As painted"
    else:
        usual = "As on the page"
    options = {_OF_THE_PAGE: usual} | policy_names(source.settings.world)
    chosen = source.question.policy
    if not isinstance(chosen, str):
        chosen = _OF_THE_PAGE
    about = (
        "The question then asks for this policy's values or Q, or for the policy after one "
        "improvement step. For a policy of your own, paint it under Your policy on Planning, and "
        "write the question from there."
    )
    menu = Choice("policy", label="Given policy", help=about, options=options)
    widget(menu, question.key(Question.policy), chosen, choose, width=WIDTH)


def _options_box(question: Question) -> None:
    lines = []
    for place, option in enumerate(question.choices, 1):
        if place in question.correct:
            lines.append(RIGHT_OPTION + option)
        else:
            lines.append(option)
    label = "An option on each line, with \\* and a space before each right one"
    store = partial(_store_options, question)
    text_box("question.choices", label, "\n".join(lines), store, LONGEST_TEXT)


def _store_options(question: Question, text: str) -> None:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    options = [line.removeprefix(RIGHT_OPTION) for line in lines]
    question.choices = Question.choices.parameter.check(options)
    question.correct = [
        place for place, line in enumerate(lines, 1) if line.startswith(RIGHT_OPTION)
    ]


def _goal(question: Question, source: Source) -> None:
    folded = show.folded("Ask for a setting instead", "question.goal")
    if not folded:
        return
    with folded, st.container(horizontal=True):
        for name in goals(question):
            if name == "wanted":
                actions = {"": "Any"} | picking.allowed_actions(source.world, source.state)
                question.wanted = among(question, Question.wanted, actions)
            else:
                control(question, getattr(Question, name))


# What the form gives


def _answer(posed: Posed) -> None:
    if posed.form.needs_lecturer:
        st.markdown("You mark the answers yourself.")
        return
    key = posed.key
    as_markdown = posed_view.as_markdown(posed)
    st.markdown(f"**Answer:** {as_markdown(key.solution)}")
    if key.table:
        st.code(key.table, language=None, height=100)


def _link(source: Source) -> None:
    question = deepcopy(source.question)
    if "policy" in reads(question):
        question.policy = source.own_policy  # so that it counts whichever tab a student opens
    settings = deepcopy(source.settings)
    settings.exercise = Exercise.of(question)
    settings.lesson = None
    settings.ticks = []
    settings.environment.draft = ""  # the question is about the last valid table
    if question.ask in ("choice", "number"):
        label = "Give students this link. The answer is packed into it:"
    else:
        label = "Give students this link, which does not hold the answer:"
    sharing.show_link(settings, label)


def _toml(settings: Settings, question: Question) -> None:
    exercise = settings.exercise
    assert exercise
    folded = show.folded("As TOML, for a course or a sheet", "question.toml")
    if not folded:
        return
    with folded:
        is_homework = control(exercise, Exercise.purpose, "buttons") == "sheet"
        with st.container(horizontal=True):
            control(exercise, Exercise.title)
            if is_homework:
                control(exercise, Exercise.sheet, placeholder=FIRST_SHEET)
        with st.container(horizontal=True):
            if is_homework:
                control(question, Question.points, width=120)
            if "tolerance" in keys_in_effect(question):
                control(question, Question.tolerance, width=220)

        asked = _as_asked(question, settings)
        if is_homework:
            sheet = exercise.sheet.strip() or FIRST_SHEET
        else:
            sheet = ""
            asked.points = Question().points  # practice earns none
        try:
            text = lesson_text(asked, settings, exercise.title.strip(), sheet)
        except GridRLError as error:
            show.error(error)
            return
        st.code(text, language="toml", wrap_lines=True)
        st.caption(_ON_A_SHEET if is_homework else _AS_PRACTICE)


# The preview


def _preview(question: Question, source: Source, posed: Posed | None) -> None:
    """While the question cannot be posed, its words and its bare world are still shown."""
    st.caption("As a student sees it")
    if question.text.strip():
        st.markdown(show.with_maths(question.text))
    if posed:
        posed_view.task(posed)
    if question.ask == "choice":
        for place, option in enumerate(question.choices, 1):
            st.markdown(f"({place}) {show.with_maths(option)}")

    figure = posed_view.figure(posed.drawing if posed else bare_drawing(source))
    if "cell" in reads(question):
        picking.clickable(figure, partial(_choose, question))
    else:
        show.chart(figure)
    if posed:
        posed_view.tables(posed)
        st.caption(show.plain(f"{posed.about_world} {posed.form.how_near}"))


def _choose(question: Question, session: Session, stroke: Stroke) -> None:
    """For a transition, clicks take turns: where it starts, and then where it ends."""
    asked = fitted_to(question, session.settings.world)
    if "next_cell" in reads(asked) and asked.cell is not None and asked.next_cell is None:
        question.next_cell = stroke.places[0]
    else:
        question.cell = stroke.places[0]
        question.next_cell = None
        question.action = stroke.action or question.action
