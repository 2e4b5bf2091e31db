"""A student's side of a practice question: giving an answer, and having it marked."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gridrl.course.course_file import practice
from gridrl.course.forms.base import Mark
from gridrl.course.forms.goal import Goal
from gridrl.course.forms.numbers import OneNumber
from gridrl.course.forms.states import States
from gridrl.course.posed import Posed
from gridrl.course.varying import choose_variant
from gridrl.errors import GridRLError
from gridrl.settings.exercises import Exercise
from gridrl.ui import device, show
from gridrl.ui.browser.pickers import Stroke
from gridrl.ui.controls import widget
from gridrl.ui.course import compared, lesson_control, posed_view
from gridrl.ui.course.screen_inputs import ScreenInputs
from gridrl.ui.course.source import AppSource
from gridrl.ui.panels import picking
from gridrl.ui.server import jobs
from gridrl.ui.server.cache import key_of
from gridrl.ui.session.state import Session
from gridrl.wording import counted

NOT_RIGHT = ":red[**✗ Not right.**]"


def pose(session: Session, exercise: Exercise, shows_world: bool) -> None:
    """Marks the answer if one is in, and puts the question, or its answer, in the page's place."""
    settings = session.settings
    if exercise.hides_page:
        session.on_show.in_place_of_tab = _nothing
    if not exercise.kept:
        settings.keep_for_question()
    if exercise.question.seeks_setting and exercise.stage == "checked" and settings.left_behind:
        exercise.stage = "open"  # new settings wait for a new Check
    try:
        _pose(session, exercise, shows_world)
    except jobs.Paused:  # Run is on offer here, so the page must not offer it again
        session.on_show.in_place_of_tab = _nothing


def _pose(session: Session, exercise: Exercise, shows_world: bool) -> None:
    settings = session.settings
    question = exercise.question
    # While a setting is sought, the task follows the sidebar.
    is_seeking = question.seeks_setting and exercise.stage == "open"
    posed = Posed(
        AppSource(question, settings if is_seeking else settings.of_question()), shows_world
    )
    marked, problem = _marked(exercise, posed)
    if marked and marked.correct and exercise.stage == "checked":
        exercise.stage = "solved"
        if settings.lesson and settings.lesson not in settings.ticks:
            settings.ticks = [*settings.ticks, settings.lesson]
        st.rerun()  # so that the link holds it

    if exercise.is_over and marked:
        session.practice.verdict = _card_verdict(session, exercise, posed, marked)
        if exercise.hides_page:
            session.on_show.in_place_of_tab = partial(
                _answer_screen, session, exercise, posed, marked
            )
    elif isinstance(posed.form, Goal):
        _seeking(session, exercise, posed.form, _feedback(marked, problem))
        if problem:
            session.on_show.in_place_of_tab = _nothing
    else:
        screen = partial(_question_screen, session, exercise, posed, marked, problem)
        session.on_show.in_place_of_tab = screen


def _answer_of(exercise: Exercise, posed: Posed) -> str:
    """States are chosen by clicks on the figure. Any other answer is kept as text."""
    if isinstance(posed.form, States):
        return posed.form.answer_of(posed.source.shown_world.places.ordered(exercise.cells))
    return exercise.answer


def _marked(exercise: Exercise, posed: Posed) -> tuple[Mark | None, str]:
    """The mark, or else why there is none, such as an answer that cannot be read."""
    if exercise.stage == "open":
        return None, ""
    try:
        if exercise.stage == "shown" and not exercise.question.seeks_setting:
            _ = posed.key  # this refuses a question that has no answer
            return Mark(False), ""
        return posed.mark(_answer_of(exercise, posed)), ""
    except GridRLError as error:
        return None, str(error)


def _nothing() -> None:
    st.container(key="question").write("")


def _feedback(marked: Mark | None, problem: str) -> str:
    if marked is None:
        return show.plain(problem)
    if marked.too_coarse:
        return show.plain(marked.hint)
    return f"{NOT_RIGHT} {show.plain(marked.hint)}"


def _explanation(session: Session, exercise: Exercise) -> str:
    """The lesson's own explanation, as Markdown. A link may hold a question that it is not for."""
    lesson = practice().get(session.settings.lesson or "")
    if not lesson or not lesson.explains(exercise.question):
        return ""
    return show.with_maths(lesson.explanation)


def _opening(exercise: Exercise, marked: Mark) -> str:
    if exercise.stage == "shown":
        # Unless a lesson has moved its control to the answer, there is only the present setting.
        is_unmet = exercise.question.seeks_setting and not marked.correct
        return "**With these settings:**" if is_unmet else "**Answer shown.**"
    if marked.correct:
        return ":green[**✓ Right.**]"
    return f"{NOT_RIGHT} {show.plain(marked.hint)}"


def _typed(exercise: Exercise, posed: Posed) -> str:
    """A marker who opens the student's link sees the number that the student typed."""
    if exercise.stage == "shown" or not isinstance(posed.form, OneNumber):
        return ""
    return show.plain(f"You answered {exercise.answer.strip()}.")


def _brief_answer(posed: Posed) -> str:
    if not posed.key.brief:
        return ""
    return posed_view.as_markdown(posed)(f"The answer is {posed.key.brief}.")


def _full_answer(posed: Posed) -> str:
    key = posed.key
    solution = f"{posed.quantity.subject} is drawn in the figure." if key.table else key.solution
    return f"{posed_view.as_markdown(posed)(solution)} {show.plain(key.remark)}".strip()


def _sentences(exercise: Exercise, *sentences: str) -> str:
    """Joins the sentences that are not empty, and names the variant."""
    variant = f"Variant {exercise.variant}." if exercise.variant else ""
    return " ".join(filter(None, [*sentences, variant]))


def _card_verdict(session: Session, exercise: Exercise, posed: Posed, marked: Mark) -> str:
    """What the card says while the student explores the page."""
    opening = _opening(exercise, marked)
    if not exercise.question.seeks_setting:
        return _sentences(exercise, opening, _typed(exercise, posed), _brief_answer(posed))
    # A task of finding a setting has no answer screen, so the card explains the answer.
    setting = lesson_control.stated(session.settings)
    explanation = _explanation(session, exercise)
    if not (marked.correct and explanation):
        lead = f"With {setting}:" if setting else ""
        return _sentences(exercise, opening, show.plain(lead), _full_answer(posed))
    if setting:
        setting = f"It works with {setting}."
    return _sentences(exercise, opening, show.plain(setting), explanation)


def _buttons(session: Session, exercise: Exercise, can_check: bool = True) -> None:
    def move_on(stage: str) -> None:
        exercise.stage = stage
        exercise.reviewing = True
        if exercise.question.seeks_setting:
            if stage == "shown":
                lesson_control.solve(session)
            if exercise.question.variants and not exercise.unvaried:
                exercise.unvaried = session.settings.of_question().world
            exercise.kept = {}  # they are kept anew once every change of this moment is in

    if can_check:
        st.button("Check", "exercise.checked", type="primary", on_click=move_on, args=("checked",))
    label = "Show the answer" if can_check else "Done"
    st.button(label, "exercise.shown", type="tertiary", on_click=move_on, args=("shown",))


def _variant(session: Session, exercise: Exercise) -> None:
    def choose(variant: int) -> None:
        try:
            choose_variant(session.settings, variant)
        except GridRLError as error:
            session.refusal = str(error)
        session.history.forget()  # or Undo and Reset would bring another variant's world back

    if exercise.question.variants:
        widget(Exercise.variant.parameter, "exercise.variant", exercise.variant, choose, width=160)


def _seeking(session: Session, exercise: Exercise, goal: Goal, feedback: str) -> None:
    task = ""
    if exercise.question.is_restated:
        task = show.plain(f"{goal.quantity.subject} must be {goal.aim}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        lesson_control.draw(session)
        st.markdown(f"{task} {feedback}", width="stretch")
        _variant(session, exercise)
        _buttons(session, exercise)


def _columns(session: Session, posed: Posed) -> list[DeltaGenerator]:
    """The figure's column, and the answer's. With no world to show, both are the same."""
    session.on_show.description = posed.quantity.subject
    screen = st.container(key="question")
    if not posed.shows_world:
        return [screen, screen]
    return list(screen.columns([3, 2], gap="medium"))


def _question_screen(
    session: Session, exercise: Exercise, posed: Posed, marked: Mark | None, problem: str
) -> None:
    left, right = _columns(session, posed)
    is_clicked = isinstance(posed.form, States)
    with right:
        _variant(session, exercise)
        posed_view.task(posed)
        _short_tables(posed)
        if is_clicked:
            noun = posed.source.world.names.noun
            advice = device.worded(f"Click each {noun} to choose it.")
            st.markdown(f"{advice} So far, you have chosen {counted(len(exercise.cells), noun)}.")
        else:
            _inputs(exercise, posed)
        if posed.form.how_near:
            st.caption(posed.form.how_near)
        with st.container(horizontal=True, vertical_alignment="center"):
            _buttons(session, exercise, can_check=not posed.form.needs_lecturer)
        st.markdown(_feedback(marked, problem))
        _rules(session, posed)
    if not posed.shows_world:
        return
    drawing = posed.drawing._replace(wrong=marked.wrong if marked else [])
    with left:
        if is_clicked:
            picking.clickable(posed_view.figure(drawing._replace(dotted=exercise.cells)), _toggle)
        else:
            show.chart(posed_view.figure(drawing))
        _long_tables(posed)


def _answer_screen(session: Session, exercise: Exercise, posed: Posed, marked: Mark) -> None:
    explanation = _explanation(session, exercise)
    answer = _brief_answer(posed) if explanation else _full_answer(posed)
    opening = _opening(exercise, marked)
    remark = show.plain(marked.remark)
    verdict = _sentences(exercise, opening, _typed(exercise, posed), answer, remark)
    left, right = _columns(session, posed)
    with right:
        # The key gives these lines the same large type as the question.
        with st.container(key="asked-answer"):
            st.markdown(f"{verdict}\n\n{explanation}")
        if posed.quantity.given:
            st.markdown(show.plain(posed.quantity.given))
        leave = partial(setattr, exercise, "reviewing", False)
        st.button("Explore the page", type="primary", on_click=leave)
        _short_tables(posed)
        _rules(session, posed)
    if posed.is_about_comparison:
        compared.draw(posed.source.settings, posed.question.measure, left)
    elif posed.shows_world:
        show.chart(posed_view.figure(posed.answer_drawing), left)
    with left:
        _long_tables(posed)


def _short_tables(posed: Posed) -> None:
    if not posed_view.has_long_tables(posed):
        posed_view.tables(posed)


def _long_tables(posed: Posed) -> None:
    """They go under the figure, so that the answer stays on the first screen."""
    if posed_view.has_long_tables(posed):
        posed_view.tables_in_parts(posed)


def _rules(session: Session, posed: Posed) -> None:
    if session.settings.left_behind:
        st.caption("You have changed the sidebar. The question keeps its own settings.")
    if posed.about_world:
        st.caption(show.plain(posed.about_world))


def _toggle(session: Session, stroke: Stroke) -> None:
    exercise = session.settings.exercise
    if exercise:
        places = session.settings.of_question().world.places
        exercise.cells = places.ordered({*exercise.cells} ^ {*stroke.places})
        exercise.stage = "open"


def _inputs(exercise: Exercise, posed: Posed) -> None:
    def store(answer: str) -> None:
        exercise.answer = answer
        if exercise.stage == "checked":
            exercise.stage = "open"

    key = f"answer.{key_of(_inputs, exercise.question.plain, exercise.variant)[:12]}"
    posed.form.draw(ScreenInputs(key, posed_view.as_markdown(posed)), exercise.answer, store)
