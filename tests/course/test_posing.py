"""What a question can ask, what it states, and what an answer earns. Numbers are worked by hand."""

import json
import random

import pytest

import gridrl
from gridrl.algorithms import LEARNERS
from gridrl.course import seen
from gridrl.course.auditing import audit
from gridrl.course.feedback import feedback
from gridrl.course.grading import Examiner
from gridrl.course.hand_ins import HandIn
from gridrl.course.homework import picks_of, sheet_named
from gridrl.course.maths import in_plain_text
from gridrl.course.varying import choose_variant
from gridrl.errors import GridRLError
from gridrl.settings.exercises import Question
from gridrl.settings.whole import Settings
from gridrl.worlds.episodes import read_episodes
from tests.course.asking import key, mark, posed

HEAD = '[one]\nchapter = "A"\nhomework = true\ntitle = "One"\n'
CAR = HEAD + 'page = "planning"\npreset = "racing-car"\n'
STEPS = """experience = '''
state,action,reward,next state
cool,fast,2,warm
warm,slow,1,cool
cool,slow,1,cool
cool,fast,2,warm
warm,fast,-10,overheated
'''
"""
IDS = [str(number) for number in range(1, 31)]


@pytest.fixture
def sheet(course):
    return lambda text: sheet_named(course(text), "A")


def hand_in(sheet, student, **answers):
    """As it comes back from its file."""
    records = {
        name: seen.record_of(sheet.lessons[name], picks_of(sheet.lessons[name], student))
        for name in answers
    }
    return HandIn.read(HandIn("A", student, answers, records).to_json().encode())


# A question's policy. At γ 0.5, always slow is worth 1 / (1 − 0.5) = 2 in both states.


@pytest.mark.parametrize(
    ("keys", "answer"),
    [
        ('question = { policy = "slow" }', "2"),
        ('painted = { cool = "slow", warm = "slow" }\nquestion = { ask = "value" }', "2"),
        ('question = { ask = "q", action = "fast", policy = "slow" }', "3"),
        ('question = { ask = "policy", policy = "slow" }', "cool: fast; warm: slow"),
        ('question = { policy = "slow", sweep = 2 }', "1.5"),
        # V = 0.5 × (1 + 0.25 × 2 + 0.25 V) + 0.5 × (−10), so V = −34/7.
        (
            'question = { cell = "warm", policy = { cool = "slow", warm = { slow = 0.5, fast = 0.5 } } }',  # noqa: E501
            f"{-34 / 7:.10g}",
        ),
        ('question = { ask = "value" }', "3.5"),
    ],
)
def test_a_question_is_about_its_policy(sheet, keys, answer):
    asked = sheet(f"{CAR}rules = {{ gamma = 0.5 }}\n{keys}").lessons["one"].posed()
    assert asked.key.answer == answer
    assert asked.mark(answer).correct


def test_arrows_painted_in_ascii_count_and_are_drawn(sheet):
    keys = 'page = "planning"\npainted = ">>>. ^.^. ^<<<"\nquestion = { ask = "value" }'
    asked = sheet(HEAD + keys).lessons["one"].posed()
    assert float(asked.key.answer) == pytest.approx(0.7453, abs=1e-4)  # Russell & Norvig's optimum
    assert asked.drawing.tables["policy"][0] == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ('question = { policy = "slwo" }', "no policy 'slwo'"),
        ('question = { policy = { cool = "slow" } }', "no action for warm"),
        ('question = { ask = "iterations", policy = "slow" }', "policy does not go with"),
        ('question = { ask = "value", answer = 2 }', "answer does not go with"),
        ('question = { ask = "number", text = "So?" }', "needs the right number"),
        ('question = { ask = "text" }', "needs a text"),
        ('like = "none"\nquestion = { ask = "value" }', "No lesson above"),
    ],
)
def test_a_new_key_that_does_not_fit_is_refused(sheet, keys, told):
    with pytest.raises(GridRLError, match=told):
        sheet(CAR + keys)


BETS = """[worlds.bets]
gamma = 0.5
rows = '''
state,action,next state,probability,reward
a,bet,a,0.5,1
a,bet,end,0.5,-2
'''
"""


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (CAR + 'view = { method = "evaluation" }\nvary = { policy = ["slwo"] }', "no such policy"),
        (CAR + 'painted = { cool = "slwo" }', "does not allow 'slwo'"),
        (
            BETS + HEAD + 'page = "planning"\nworld = "bets"\nvary.rewards."a, bet" = [3]',
            "give them all the same reward",
        ),
    ],
)
def test_a_released_key_that_would_mislead_refuses_only_its_question(sheet, text, told):
    course = sheet(text + '\nquestion = { ask = "value" }')
    [marked] = Examiner(course).marked(HandIn("A", "1", {"one": "2"}))
    assert told in marked.flag and marked.points == 0


# The parts of one problem

PARTS = f"""{CAR}vary = {{ gamma = [0.2, 0.5, 0.8, 0.9], rewards = {{ "cool, slow" = [1, 2, 3] }} }}
question = {{ policy = "slow", variants = true }}

[two]
title = "Two"
page = "td"
like = "one"
training = {{ algorithm = "q_learning", alpha = 0.5 }}
{STEPS}
question = {{ ask = "q", action = "slow" }}

[three]
title = "Three"
page = "planning"
like = "two"
rules = {{ gamma = 0.1 }}
question = {{ text = "Why?", ask = "text" }}
"""


def test_parts_that_are_alike_have_each_students_own_numbers(sheet):
    examiner = Examiner(sheet(PARTS))
    worlds = set()
    for student in IDS:
        one, two, three = (part.source.world for part in examiner.posed(student).values())
        assert one == two and three == one.replace(gamma=0.1)
        worlds.add(one)
    assert len(worlds) > 20


@pytest.mark.parametrize(
    ("keys", "right", "wrong"),
    [
        ("answer = 0.316", ["0.316", "0.3162", ".31623"], ["0.32", "0.317", "0.3"]),
        ("answer = 0.316, tolerance = 0.01", ["0.32", "0.306"], ["0.33"]),
        ("answer = 1234", ["1234", "1234.0"], ["1230", "1235"]),
        ("answer = 0", ["0", "0.000"], ["0.001"]),
    ],
)
def test_the_authors_own_number(sheet, keys, right, wrong):
    asked = (
        sheet(f'{CAR}question = {{ text = "?", ask = "number", {keys} }}').lessons["one"].posed()
    )
    assert [answer for answer in right + wrong if asked.mark(answer).correct] == right


# Variants


@pytest.mark.parametrize(
    "keys",
    [
        f'preset = "racing-car"\n{STEPS}question = {{ ask = "values", variants = true }}',
        'preset = "bandit"\nexperience = "start,3,2.5,end"\nquestion = { variants = true }',
    ],
)
def test_a_variant_is_the_same_in_practice_and_on_a_sheet(sheet, keys):
    lesson = sheet(f'{HEAD}page = "td"\n{keys}').lessons["one"]
    practice = lesson.asking()
    for variant in 4, 17:
        choose_variant(practice, variant)
    on_sheet = lesson.asking(picks_of(lesson, "17"))
    assert (practice.world, practice.experience) == (on_sheet.world, on_sheet.experience)
    assert on_sheet.experience != lesson.experience
    choose_variant(practice, 0)
    assert (practice.world, practice.experience) == (lesson.asking().world, lesson.experience)


def test_a_bandits_given_rewards_keep_their_luck(sheet):
    keys = 'preset = "bandit"\nexperience = "start,1,2.5,end\\nstart,1,-1,end"\n'
    keys += 'vary = { means = ["3.2, 0"] }\nquestion = { ask = "value" }'
    lesson = sheet(f'{HEAD}page = "td"\n{keys}').lessons["one"]
    settings = lesson.asking(picks_of(lesson, "1"))
    rewards = [step.reward for [step] in read_episodes(settings.world, settings.experience)]
    assert rewards == [5.5, 2]  # the arm's mean has gone from 0.2 to 3.2


# Conventions


def test_an_action_after_a_sweep_is_right_by_either_reading():
    """Sweep 1 takes `now`, for 1. One step ahead of its values, `later` is worth 0.9 × 5."""
    rows = [("a", "now", None, 1, 1), ("a", "later", "b", 1, 0), ("a", "never", None, 1, -1)]
    settings = Settings.fresh()
    settings.world = gridrl.MDP([*rows, ("b", "now", None, 1, 5)], gamma=0.9)
    settings.preset = None

    def accepted(**keys):
        question = Question(page="planning", cell="a", **keys)
        prefix = "a: " if question.ask == "policy" else ""
        return [
            a for a in ("now", "later", "never") if mark(question, settings, prefix + a).correct
        ]

    for ask in "action", "policy":
        assert accepted(ask=ask, sweep=1) == ["now", "later"]
        assert accepted(ask=ask, sweep=1, show_values=True) == ["later"]
        assert accepted(ask=ask, sweep=2) == accepted(ask=ask) == ["later"]
    assert (
        "so now is right too"
        in key(Question(page="planning", ask="action", sweep=1), settings).remark
    )


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_on_given_steps_a_setting_is_stated_if_and_only_if_it_matters(sheet, algorithm):
    learner = LEARNERS[algorithm]

    def asked(**settings):
        own = "".join(f", {name} = {json.dumps(value)}" for name, value in settings.items())
        keys = f'page = "{learner.family}"\npreset = "racing-car"\n{STEPS}'
        keys += f'training = {{ algorithm = "{algorithm}"{own} }}\nquestion = {{ ask = "values" }}'
        return sheet(HEAD + keys).lessons["one"].posed()

    stated = asked().about_method
    seeded = {asked(seed=seed).key.answer for seed in range(6)}
    assert "starts at 0" in stated and "episodes" not in stated
    assert len(seeded) == 1 or "seed" in stated
    assert "seed" not in stated or asked().source.run.arbitrary
    if "epsilon" in learner.parameters:
        matters = asked(epsilon=0.1).key.answer != asked(epsilon=0.9).key.answer
        assert ("ε 0.1" in asked(epsilon=0.1).about_method) == matters


@pytest.mark.parametrize(
    ("view", "keys", "words"),
    [
        ("", "sweep = 2", ["every value at 0", "only the values of the sweep before"]),
        ("in_place = true", "sweep = 2", ["in place, in the order cool and warm"]),
        ("tolerance = 0.01", 'ask = "iterations"', ["more than 0.01", "That sweep counts"]),
        ('method = "policy_iteration"', 'ask = "iterations"', ["Round 1", "equally often", "ties"]),
        ('method = "evaluation", policy = "slow"', 'ask = "action"', ["always slow", "one step"]),
    ],
)
def test_a_planners_conventions_are_stated_even_without_restating(sheet, view, keys, words):
    question = f'question = {{ text = "?", restate = false, {keys} }}'
    stated = sheet(f"{CAR}view = {{ {view} }}\n{question}").lessons["one"].posed().about_method
    assert [word for word in words if word not in stated] == [] and "seed" not in stated


# Boxes and partial credit


class Typist:
    """Fills in a table's boxes, as the screen would."""

    def __init__(self, text_of):
        self.text_of = text_of

    def boxes(self, lines, texts, store):
        self.texts = texts
        for box in [box for line in lines for box in line if box]:
            store(box, self.text_of(box))

    def paste(self, store, hint):
        self.offers_paste = store is not None


@pytest.mark.parametrize("ask", ["values", "q_table", "policy"])
@pytest.mark.parametrize("preset", ["berkeley-book", "cliff", "student", "bandit", "mouse"])
def test_boxes_hold_a_whole_table_and_give_it_back(preset, ask):
    asked = posed(Question(page="planning", ask=ask), Settings.fresh(preset))
    world = asked.source.world
    best = gridrl.solve(world).by_state

    def right(box):
        s = world.places.state_index[box.state]
        if ask == "policy":
            return world.names.actions[best.policy[s].argmax()]
        entry = best.q[s, world.names.actions.index(box.action)] if box.action else best.values[s]
        return f" {entry:.5f}"

    answers = []
    asked.form.draw(Typist(right), "", answers.append)
    assert asked.mark(answers[-1]).correct and not asked.form.problem(answers[-1])
    assert len(answers) == 1 or "blank" in asked.form.problem(answers[0])
    again = Typist(right)
    asked.form.draw(again, answers[-1], answers.append)
    assert again.texts == {box: right(box) for box in again.texts} and not again.offers_paste


@pytest.mark.parametrize(
    ("sweep", "table", "share"),
    [
        (2, "0 0 0 1\n0 # 0 -1\n0 0 0 0", 0),
        (2, "0 0 0.72 1\n0 # 0 -1\n0 0 0 9", 1 / 2),  # a wrong entry costs, though it took no work
        (3, "0 0.5184 0.7848 1\n0 # 0 -1\n0 0 0 0", 2 / 3),
    ],
)
def test_only_the_entries_that_take_work_earn_credit(sweep, table, share):
    question = Question(page="planning", ask="values", sweep=sweep)
    assert mark(question, Settings.fresh("berkeley-book"), table).share == pytest.approx(share)


def test_an_estimate_that_never_moved_earns_nothing(sheet):
    keys = 'page = "td"\npreset = "racing-car"\nexperience = "cool,fast,2,warm"\n'
    keys += 'training = { algorithm = "q_learning", alpha = 0.5, initial_value = 7 }\n'
    asked = sheet(f'{HEAD}{keys}question = {{ ask = "q_table" }}').lessons["one"].posed()
    assert asked.mark("cool: 7 7; warm: 7 7").share == 0


# Edits

VARIED = CAR + "vary = { gamma = [0.2, 0.5, 0.8] }\nquestion = { policy = 'slow', points = 2 }\n"
CHOICE = '[two]\ntitle = "T"\npage = "td"\nquestion = { ask = "choice", choices = ["2", "1"], correct = [1] }'  # noqa: E501


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.8]", "0.8, 0.9]"),
        ("'slow'", "'fast'"),
        ("vary = { gamma = [0.2, 0.5, 0.8] }", "rules = { gamma = 0.5 }"),
        ("points = 2", "points = 2, sweep = 1"),
        ("points = 2", "points = 2, variants = true"),
    ],
)
def test_an_edit_never_changes_a_mark_in_silence(sheet, old, new):
    before = sheet(VARIED)
    files = []
    for student in IDS:
        gamma = picks_of(before.lessons["one"], student)["gamma"]
        files.append(hand_in(before, student, one=f"{1 / (1 - gamma):.3f}"))
    after = sheet(VARIED.replace(old, new))
    now = [Examiner(after).marked(file)[0] for file in files]
    assert any(marked.points == 0 for marked in now)
    assert all(marked.points == 2 or marked.flag for marked in now)
    as_seen = [Examiner(after, as_seen=True).marked(file)[0] for file in files]
    assert all(marked.points == 2 and not marked.flag for marked in as_seen)


def test_reordered_choices_and_new_points_flag_nobody(sheet):
    file = hand_in(sheet(VARIED + CHOICE), "1", one="0", two="“2”")
    edited = (VARIED + CHOICE).replace('["2", "1"], correct = [1]', '["1", "2"], correct = [2]')
    one, two = Examiner(sheet(edited.replace("points = 2", "points = 3"))).marked(file)
    assert two.is_right and not two.flag and not one.flag
    assert one.rescaled == ("points was 2, and is now 3",)
    assert two.rescaled == ("its choices have moved, and correct now means '2'",)
    assert "correct" not in file.to_json()


def test_a_damaged_record_is_flagged_and_never_raises(sheet):
    course = sheet(VARIED)
    draw = random.Random(3)
    odd = [None, 3, "x", [], [[]], {"a": []}, {"gamma": "x"}, {"ask": []}, "SHA-256 0", True]
    for _ in range(300):
        file = hand_in(course, "1", one="2")
        record = file.seen["one"]
        table = draw.choice([record, record, record["question"], record["picked"]])
        names = [*table, "world", "view", "training", "entries", "painted", "experience", "start"]
        table[draw.choice(names)] = draw.choice(odd)
        [marked] = Examiner(course, as_seen=True).marked(file)
        assert feedback("A", "1", [marked]).startswith("A, for 1")


# Feedback


def test_feedback_has_the_tolerance_plain_maths_and_working_for_wrong_entries_alone(sheet):
    keys = "rules = { gamma = 0.5 }\n"
    keys += "question = { text = '$V_2$?', ask = 'q_table', policy = 'slow', tolerance = 0.01 }\n"
    keys += '[two]\ntitle = "T"\npage = "td"\nquestion = { text = "Why?", ask = "text" }'
    course = sheet(CAR + keys)
    file = hand_in(course, "1", one="cool: 2 9; warm: 2 -10", two="\x1b[2J\x07\u202eso\r\nthere")
    text = feedback("A", "1", Examiner(course).marked(file))
    assert "V₂?" in text and "within 0.01" in text and "One: 0.75 of 1" in text
    assert "fast from cool: 0.5 × (2 + 0.5 × 2) + 0.5 × (2 + 0.5 × 2) = 3" in text
    assert "slow from" not in text and "from warm" not in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("tex", "plain"),
    [
        (r"$R_{t+1} + \gamma \max_a Q(S_{t+1}, a)$", "Rₜ₊₁ + γ maxₐ Q(Sₜ₊₁, a)"),
        (r"$q_*(\text{Class 3}, \text{pub})$", "q*(Class 3, pub)"),
        (r"$\frac{1}{1-\gamma}$ and $V^\pi$", "1/(1-γ) and V^π"),
        (r"$\lambda \le \varepsilon^2$", "λ ≤ ε²"),
        ("$5 and $10, a_b", "$5 and $10, a_b"),
        (r"$\frac{{$", "()/()"),
    ],
)
def test_maths_is_readable_as_plain_text(tex, plain):
    assert in_plain_text(tex) == plain


@pytest.mark.parametrize(("edited", "waits"), [('["2", "one"]', False), ('["two", "1"]', True)])
def test_a_choice_is_marked_as_seen_only_while_its_key_still_holds(sheet, edited, waits):
    file = hand_in(sheet(VARIED + CHOICE), "1", two="“2”")
    after = sheet(VARIED + CHOICE.replace('["2", "1"]', edited))
    _, marked = Examiner(after, as_seen=True).marked(file)
    assert bool(marked.flag) == waits and marked.is_right != waits


def test_a_blank_in_a_table_is_named_as_a_blank(sheet):
    asked = sheet(CAR + "question = { ask = 'q_table', sweep = 1 }").lessons["one"].posed()
    assert "It has a blank at warm, slow." in asked.mark("cool: 1 2\nwarm, fast: -10").hint


@pytest.mark.parametrize(("rewards", "faults"), [("[1, 3]", 1), ("[2, 3]", 0)])
def test_check_finds_a_typed_reward_that_only_some_students_keep(sheet, rewards, faults):
    keys = 'page = "td"\npreset = "racing-car"\nexperience = "cool,slow,5,cool"\n'
    keys += f'vary.rewards."cool, slow" = {rewards}\nquestion = {{ ask = "value" }}'
    report = audit(sheet(HEAD + keys).lessons["one"], None, lambda posed: [])
    assert sum("pays 5, not 1" in fault for fault in report.faults) == faults
