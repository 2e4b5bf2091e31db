"""Setting a sheet: what an id picks, and what a file may say."""

import random
import re
from hashlib import sha256

import pytest

import gridrl
from gridrl.course.course_file import read_course
from gridrl.course.grading import Examiner
from gridrl.course.homework import picks_of, sheet_named
from gridrl.course.questions import ASKS
from gridrl.course.toml_text import lesson_text
from gridrl.course.varying import varied
from gridrl.errors import GridRLError
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.worlds.episodes import read_episodes
from tests.course.asking import key, mark
from tests.course.released import DATA, example

SHEET = sheet_named(read_course(DATA / "homework_v1.toml"), "Sheet 1")
HEAD = '[one]\nchapter = "A"\nhomework = true\ntitle = "One"\n'
VALUE = 'question = { ask = "value" }\n'
DRAW = random.Random(5)
IDS = [f"{DRAW.randrange(10**6):06}" for _ in range(12)]


def values_for(name, student):
    """By the rule in the manual."""
    return {
        listed: values[
            int(sha256(f"{student}\n{name}\n{listed}".encode()).hexdigest()[:16], 16) % len(values)
        ]
        for listed, (values, _) in SHEET.lessons[name].vary.items()
    }


@pytest.mark.parametrize("student", IDS)
def test_the_key_is_what_the_students_own_numbers_give(student):
    keys = {name: posed.key.answer for name, posed in Examiner(SHEET).posed(student).items()}
    gamma, fast = values_for("racing", student).values()
    onward = gamma * (fast + 1) / 2
    cool, warm = map(float, re.findall(r"[\d.]+", keys["racing"]))
    assert (cool, warm) == pytest.approx((max(fast + onward, 1 + gamma * fast), 1 + onward))
    alpha, gamma, fast = values_for("updating", student).values()
    first = alpha * fast
    target = fast + gamma * alpha * (1 + gamma * first)
    assert float(keys["updating"]) == pytest.approx(first + alpha * (target - first))


def test_case_and_spaces_make_no_other_student_and_zeros_do():
    def picks(student):
        return [picks_of(lesson, student) for lesson in SHEET.lessons.values()]

    assert picks("AB 12") == picks("ab12") != picks("ab012")
    assert len({str(picks(f"{number:06}")) for number in range(120)}) == 120


def test_variants_keep_their_numbers_on_a_sheet(course):
    text = 'page = "planning"\nquestion = { ask = "value", variants = true }'
    lesson = course(HEAD + text)["one"]
    assert lesson.asking(picks_of(lesson, "0017")).world == varied(lesson.asking().world, 17)


@pytest.mark.parametrize("varying", ["vary = { step_reward = [-2], rewards = { G = [7] } }", ""])
def test_given_episodes_pay_what_the_varied_world_pays(course, varying):
    question = f'question = {{ ask = "value", variants = {str(not varying).lower()} }}'
    world = '[worlds.w]\nmap = ["S.G"]\nstep_reward = -1\n'
    world += 'cells = { G = { reward = 1, to = "end" } }\n'
    steps = "state,action,reward,next state\\n0,right,-1,1\\n1,right,1,2"
    text = f'{world}{HEAD}page = "td"\nworld = "w"\nexperience = "{steps}"\n{varying}\n{question}'
    lesson = course(text)["one"]
    settings = lesson.asking(picks_of(lesson, "4"))
    [episode] = read_episodes(settings.named_world, settings.experience)
    paid = [settings.world.step_reward, settings.world.cells["G"].reward]
    assert [step.reward for step in episode] == paid != [-1, 1]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (VALUE + "vary = { gamma = [0.5, 2] }", "vary.*gamma = 2"),
        (VALUE + "vary = { gamma = 0.5 }", "vary.*list"),
        (VALUE + "vary = { gama = [0.5] }", "vary.*Vary one of"),
        (VALUE + "vary = { start = [[1, 1]] }", "vary.*start"),
        (VALUE + "vary = { rewards = { Z = [1] } }", "vary.*Z"),
        ("", "question.*missing"),
        ('question = { ask = "value", at_least = 1 }', "question.*fixed"),
        ('question = { ask = "value", points = -1 }', "question.*oints"),
        ('question = { ask = "choice", choices = ["a", "b"], correct = [3] }', "question.*correct"),
        ('question = { ask = "choice", choices = ["a", "b"] }', "question.*correct"),
    ],
)
def test_a_mistake_is_told_by_lesson_and_key(course, text, told):
    with pytest.raises(GridRLError, match=f"Lesson 'one'.*{told}"):
        course(f'{HEAD}page = "planning"\n{text}')


@pytest.mark.parametrize("ask", ASKS)
def test_every_ask_comes_back_from_its_toml_and_its_key_earns_full_marks(course, ask):
    question, settings = example(ask)
    right = key(question, settings)
    [lesson] = course(lesson_text(question, settings)).values()
    again = lesson.asking()
    assert key(again.exercise.question, again) == right
    assert ask == "text" or mark(question, settings, right.answer).correct


@pytest.mark.parametrize("preset", ["cliff", "student", "gambler", "bandit", "mouse", "blackjack"])
@pytest.mark.parametrize("ask", ["action", "values", "policy", "q_table", "landings"])
def test_on_every_kind_of_world_too(course, preset, ask):
    settings = Settings.fresh(preset)
    settings.world, settings.preset = settings.world.replace(gamma=0.7), None
    world = settings.world
    state = world.nonterminal[0]
    action = world.names.actions[world.model.actions[world.places.state_index[state]][0]]
    question = Question(page="planning", ask=ask, text='"\\\n\n$x$', cell=state, action=action)
    [lesson] = course(lesson_text(question, settings)).values()
    assert lesson.asking().world == world and lesson.question["text"] == question.text
    assert mark(question, settings, key(question, settings).answer).correct


def test_what_is_stated_is_enough_to_work_out_a_random_policys_value(course):
    view = 'view = { method = "evaluation", policy = "random" }\nvary = { seed = [1, 2, 3, 4] }\n'
    text = f'{HEAD}page = "planning"\npreset = "racing-car"\n{view}{VALUE}'
    examiner = Examiner(sheet_named(course(text), "A"))
    for student in IDS:
        version = examiner.posed(student)["one"]
        [taken] = [table.rows for table in version.tables if table.title == "The policy"]
        exact = gridrl.evaluate(version.source.world, dict(taken))
        assert float(version.key.answer) == pytest.approx(exact.by_state.values[0])
