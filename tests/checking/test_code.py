"""`check_code`, on right solutions in many styles, and on those with one bug planted."""

import inspect
import random
import re
import sys

import numpy as np
import pytest

import gridrl
from gridrl.charts.cases import failing_case
from tests.checking import solutions as right
from tests.checking.solutions import RIGHT

ALGORITHM_OF = {function: name for name, functions in RIGHT.items() for function in functions}
UPDATE = "Q[s, a] += alpha * (r + gamma * np.max(Q[s2]) - Q[s, a])"

# The function, what is replaced in it and by what, and the mistake that is named, if one is.
BUGS = [
    (right.vi_plain, "best = -np.inf", "best = 0", "max_from_zero"),
    (right.vi_plain, "q += p", "q = p", "last_outcome"),
    (right.vi_plain, "q += p * (r + gamma", "q += r + p * (gamma", "reward_outside"),
    (right.vi_plain, "gamma * V[s2] * (not done)", "gamma * V[s2]", "ignores_terminated"),
    (right.vi_plain, "gamma * V[s2]", "V[s2]", "no_discount"),
    (right.vi_plain, "V[s2] * (not done))", "V[s2]) * (not done)", "last_reward_lost"),
    (right.vi_plain, "V[s2]", "V[s]", "own_value"),
    (right.vi_plain, "for s in range(nS):", "for s in range(nS - 1):", "skips_last_state"),
    (right.vi_plain, "gamma * V[s2]", "0.9 * V[s2]", "own_gamma"),
    (right.vi_arrays, "Q.max(1)", "Q.max(1).astype(int)", "whole_numbers"),
    (right.q_plain, "np.max(Q[s2])", "np.max(Q[s2]) * bool(s2)", None),
    (
        right.vi_plain,
        "(r + gamma * V[s2] * (not done))",
        "gamma * (r + V[s2] * (not done))",
        "discounted_reward",
    ),
    (right.vi_plain, "abs(best - V[s])", "best - V[s]", "stops_when_values_fall"),
    (right.vi_plain, "max(delta, abs(best - V[s]))", "abs(best - V[s])", "stopped_early"),
    (right.vi_plain, "delta < tol", "delta < 0.5", "stopped_early"),
    (right.vi_plain, "delta < tol", "delta < 0", "endless"),
    (
        right.vi_plain,
        "range(nA):\n                q",
        "range(nA - 1):\n                q",
        "stops_improving",
    ),
    (right.vi_plain, "np.argmax(values)", "np.argmin(values)", None),
    (right.vi_plain, "p * (r + gamma * V[t] * (1 - d))", "p * V[t]", None),
    (right.vi_plain, "gamma * V[t]", "V[t]", "undiscounted_choice"),
    (right.vi_plain, "V[s] = best", "V[s + 1] = best", "raises"),
    (right.vi_arrays, "T[s, a, s2] +=", "T[s, a, s2] =", "drops_repeated_outcome"),
    (right.vi_arrays, "Q.max(1)", "Q.mean(1)", "mean_for_max"),
    (right.vi_arrays, "Q.max(1)", "Q.min(1)", "min_for_max"),
    (right.vi_own_numbers, "r + GAMMA * V[t]", "r * GAMMA + V[t]", None),
    (right.vi_policy_only, "p * (r + (0", "(r + (0", None),
    (right.evaluate_matrix, "chance * p", "p / env.nA", "uniform_policy"),
    (right.evaluate_matrix, "chance * p", "chance", None),
    (right.evaluate_actions, "b[s] += p * r", "b[s] += r", "reward_outside"),
    (
        right.evaluate_function,
        "        before = V",
        "        before = V\n        return V",
        "no_future",  # one sweep from 0 gives the rewards alone
    ),
    (right.pi_plain, "stable = False", "stable = True", "stops_improving"),
    (right.pi_shared_ties, "policy, env, discount_factor)", "policy, env)", "no_discount"),
    (right.q_plain, "np.max(Q[s2]) - Q[s, a])", "(np.max(Q[s2]) - Q[s, a]))", "misplaced_bracket"),
    (right.q_plain, "np.max(Q[s2]) - Q[s, a])", "np.max(Q[s2])) - Q[s, a]", "misplaced_bracket"),
    (right.q_plain, " - Q[s, a])", ")", "old_not_subtracted"),
    (right.q_plain, "Q[s, a] +=", "Q[s, a] =", "overwritten"),
    (right.q_plain, "env.action_space.n))", "env.action_space.n), int)", "whole_numbers"),
    (right.q_plain, "+= alpha *", "+= Q[s, a] + alpha *", None),
    (right.q_plain, "Q[s, a] +=", "Q[s, a] ==", "no_update"),
    (right.q_old_gym, "choose(Q[s], e)", "np.argmin(Q[s])", "not_greedy"),
    (
        right.q_plain,
        "(r + gamma * np.max(Q[s2])",
        "((r + gamma * np.max(Q[s2])) * (not done)",
        "last_reward_lost",
    ),
    (right.q_plain, "s, _ = env.reset()", "s = 0 * env.reset()[0]", None),
    (right.q_plain, "+= alpha *", "+=", "no_alpha"),
    (right.q_plain, "gamma * np.max", "np.max", "no_discount"),
    (right.q_plain, "np.max(Q[s2])", "np.argmax(Q[s2])", "argmax_for_max"),
    (right.q_plain, "np.max(Q[s2])", "Q[s2, a]", "same_action"),
    (right.q_plain, "np.max(Q[s2])", "np.max(Q[s]) * (not done)", "max_at_s"),
    (right.q_plain, "            s = s2\n", "", "state_not_advanced"),
    (right.q_plain, UPDATE, f"if not done:\n                {UPDATE}", "last_step_skipped"),
    (
        right.q_plain,
        "        s, _ = env.reset()",
        "        Q *= 0\n        s, _ = env.reset()",
        "table_reset",
    ),
    (right.q_plain, "rand() < epsilon", "rand() > epsilon", "not_greedy"),
    (right.q_plain, "a = np.argmax", "a = np.argmin", "not_greedy"),
    (right.q_plain, "np.random.rand() < epsilon", "False", "no_exploration"),
    (right.q_plain, "terminated or truncated", "terminated and truncated", "endless"),
    (right.q_plain, "terminated or truncated", "True", "leaves_early"),
    (right.q_plain, "    return Q", "        return Q", "too_few_episodes"),
    (right.q_plain, "s, _ = env.reset()", "s = env.reset()", "raises"),
    (
        right.q_plain,
        "s, _ = env.reset()",
        "s = (env.reset(), locals().get('s', 0))[1]",
        "updates_terminal",
    ),
    (right.q_plain, "np.max(Q[s2])", "max(0, *Q[s2])", "max_from_zero"),
    (right.q_plain, "randint(env.action_space.n)", "randint(3)", "misses_an_action"),
    (right.q_old_gym, "choose(Q[s], e)", "choose(Q[s][:3], e)", "misses_an_action"),
    (
        right.q_old_gym,
        "defaultdict(lambda: np.zeros(env.nA))",
        "[[0] * env.nA] * env.nS",
        "shared_row",
    ),
    (
        right.q_in_place,
        "epsilon * np.exp(-epsilon_decay * episode)",
        "1 - epsilon * np.exp(-epsilon_decay * episode)",
        "not_greedy",
    ),
    (right.sarsa_plain, "a2 = choose(Q[s2]", "a2 = choose(Q[s]", "not_greedy"),
    (right.expected_plain, "[np.argmax(Q[s2])]", "[Q[s2] == Q[s2].max()]", None),
    (
        right.td_plain,
        "np.random.choice(env.action_space.n, p=policy[s])",
        "np.argmax(policy[s])",
        "ignores_policy",
    ),
    (right.mc_control_constant, "alpha * (G - Q", "alpha * (G + (episode > 0) - Q", None),
    (right.q_old_gym, "(1 - lr) * Q[s][a] + lr", "lr * Q[s][a] + (1 - lr)", "weights_swapped"),
    (right.q_optimistic, " * (not terminated)", "", "past_the_end"),
    (right.q_own_numbers, "GAMMA * max", "GAMMA * min", "min_for_max"),
    (right.sarsa_plain, "Q[s2, a2]", "Q[s2].max()", "other_algorithm"),
    (right.sarsa_plain, "s, a = s2, a2", "s, a = s2, choose(Q[s2], epsilon)", "other_next_action"),
    (right.sarsa_plain, "s, a = s2, a2", "s = s2", "other_next_action"),
    (right.expected_plain, "chances @ Q[s2]", "Q[s2].mean()", "plain_mean"),
    (right.expected_plain, "+= 1 - epsilon", "= 1 - epsilon", None),
    (right.expected_plain, "np.argmax(Q[s2])", "np.argmax(Q[s])", None),
    (right.td_plain, "V[s] += alpha", "V[s] -= alpha", "wrong_sign"),
    (right.td_plain, ", p=policy[s]", "", "ignores_policy"),
    (
        right.mc_first_visit,
        "reversed(range(len(steps)))",
        "range(len(steps))",
        "return_of_the_past",
    ),
    (right.mc_first_visit, "states[:t]", "states[t + 1 :]", "last_visit"),
    (
        right.mc_first_visit,
        "r + discount_factor * G",
        "discount_factor * (r + G)",
        "discounted_reward",
    ),
    (right.mc_first_visit, " / len(found)", "", None),
    (right.mc_of_q, "gamma**k", "gamma ** (k + t)", "discounted_from_the_start"),
    (
        right.mc_control_plain,
        "(s, a) not in pairs[:t]",
        "s not in dict(pairs[:t])",
        "first_visit_by_state",
    ),
    (right.mc_control_plain, "/ N[s, a]", "/ N[s].sum()", None),
    (right.mc_control_plain, "choose(Q[s], epsilon)", "choose(Q[s], 1)", "not_greedy"),
]


def planted(function, old, new):
    source = inspect.getsource(function)
    assert old in source
    names = dict(vars(right))
    exec(source.replace(old, new), names)
    return names[function.__name__]


@pytest.mark.parametrize("function", ALGORITHM_OF, ids=lambda function: function.__name__)
def test_a_right_solution_passes(function):
    report = gridrl.check_code(function, ALGORITHM_OF[function])
    assert report.correct and report.conclusive and report, report


@pytest.mark.parametrize(("function", "old", "new", "mistake"), BUGS)
def test_a_planted_bug_is_caught_and_named(function, old, new, mistake):
    report = gridrl.check_code(planted(function, old, new), ALGORITHM_OF[function])
    assert not report.correct and report.conclusive and not report, report
    assert report.mistake == mistake, report


def test_one_algorithm_does_not_pass_for_another():
    plain = {"q_learning": right.q_plain, "sarsa": right.sarsa_plain}
    plain |= {"expected_sarsa": right.expected_plain, "mc_control": right.mc_control_constant}
    for asked in plain:
        passes = [name for name, function in plain.items() if gridrl.check_code(function, asked)]
        assert passes == [asked]


def test_a_learners_smallest_case_can_be_followed_by_hand():
    bracket = planted(right.q_plain, "np.max(Q[s2]) - Q[s, a])", "(np.max(Q[s2]) - Q[s, a]))")
    report = gridrl.check_code(bracket, "q_learning")
    step = r"In state (\d), action (\d) pays (\S+), and (?:leads to state (\d)|the episode ends)"
    steps = re.findall(step, str(report))
    assert 1 <= len(steps) <= 3
    right_q, wrong_q = np.zeros((2, 3, 4))
    for s, a, r, s2 in steps:
        s, a, r, s2 = int(s), int(a), float(r), int(s2 or 2)
        right_q[s, a] += 0.3 * (r + 0.8 * right_q[s2].max() - right_q[s, a])
        wrong_q[s, a] += 0.3 * (r + 0.8 * (wrong_q[s2].max() - wrong_q[s, a]))
    s, a, should, yours = re.search(
        r"Q\[(\d)\]\[(\d)\] should be (\S+), and yours is (\S+)\.$", str(report)
    ).groups()
    entry = int(s), int(a)
    assert (float(should), float(yours)) == pytest.approx(
        (right_q[entry], wrong_q[entry]), rel=1e-3
    )
    assert len(failing_case(report.case).to_dict()["hconcat"]) == 2


def test_a_planners_smallest_case_gives_the_arithmetic_beside_its_number():
    report = gridrl.check_code(planted(right.vi_plain, "gamma * V[s2]", "V[s2]"), "value_iteration")
    assert "has 3 states" in str(report) and "1 * (-1 + 0.9 * 10) = 8" in str(report)
    assert str(report).endswith("which is 8. Yours is 9.")
    assert len(failing_case(report.case).to_dict()["hconcat"]) == 2


def test_a_check_repeats_itself_and_leaves_no_trace(capsys):
    bug = planted(right.q_optimistic, "discount *", "")  # it seeds no generator
    before = random.getstate(), np.random.get_state()[1].tolist(), sys.gettrace()
    assert str(gridrl.check_code(bug, "q_learning")) == str(gridrl.check_code(bug, "q_learning"))
    assert gridrl.check_code(right.vi_own_numbers, "value_iteration")
    assert before == (random.getstate(), np.random.get_state()[1].tolist(), sys.gettrace())
    assert capsys.readouterr().out == ""
    assert np.random.default_rng().random() != np.random.default_rng().random()


def test_a_failed_assert_shows_the_whole_case():
    report = gridrl.check_code(planted(right.vi_plain, "gamma * V[s2]", "V[s2]"), "value_iteration")
    with pytest.raises(AssertionError) as failure:
        assert report.correct, report
    assert all(line.strip() in str(failure.value) for line in report.text.splitlines())


@pytest.mark.parametrize("pack", [lambda **tables: tables, lambda **tables: [*tables.values()]])
def test_sums_and_counts_beside_q_are_not_taken_for_it(pack):
    def mine(env, episodes, gamma, epsilon):
        sums, counts, Q = np.zeros((3, env.nS, env.nA))
        for _ in range(episodes):
            G = 0
            for s, a, r in reversed(right.play(env, lambda s: right.choose(Q[s], epsilon))):
                G = r + gamma * G
                sums[s, a] += G
                counts[s, a] += 1
                Q[s, a] = sums[s, a] / counts[s, a]
        return pack(shares=counts / 1e4 + 0.01, sums=sums, counts=counts, estimates=Q)

    assert gridrl.check_code(mine, "mc_control").correct


def test_a_policy_of_values_does_not_pass():
    def mine(P, nS, nA, gamma, tol):
        V, _ = right.vi_plain(P, nS, nA, gamma, tol)
        return V, V.copy()

    report = gridrl.check_code(mine, "value_iteration")
    assert not report.correct and "argmax" in report


def test_a_case_is_worked_with_the_epsilon_that_was_given():
    bug = planted(right.expected_plain, "+= 1 - epsilon", "= 1 - epsilon")
    assert "ε = 0.2." in gridrl.check_code(bug, "expected_sarsa").text


def test_a_rounded_table_passes():
    assert gridrl.check_code(planted(right.q_plain, "return Q", "return Q.round(2)"), "q_learning")


def test_code_may_read_the_environments_spec():
    capped = planted(right.q_old_gym, "count()", "range(env.spec.max_episode_steps)")
    assert gridrl.check_code(capped, "q_learning").correct


@pytest.mark.parametrize(
    ("function", "old", "new", "told"),
    [
        (right.q_plain, "env.observation_space.n", "16", "take its size from the environment"),
        (right.q_old_gym, "Q, returns", "Q, np.reshape(returns, (-1, 1000))", "its own 2,000"),
        (right.q_own_numbers, "], epsilon)", "], 1 - epsilon)", "Have it take ε"),
        (right.q_in_place, "epsilon * np.exp", "np.exp", "starts higher"),
        (right.q_plain, "< epsilon", "< 1 / (1 + 0.001 * Q.size)", "starts higher"),
        (right.q_plain, "< epsilon", "< max(epsilon, 1 - Q.size / 5000)", "starts higher"),
        (right.q_old_gym, "choose(Q[s], e)", "choose(Q[s], 1)", "look at its choices"),
    ],
)
def test_doubtful_code_does_not_pass_and_is_told_why(function, old, new, told):
    report = gridrl.check_code(planted(function, old, new), "q_learning")
    assert not report.correct and not report.conclusive and told in report, report


def test_argmax_for_max_gets_a_small_case():
    bug = planted(right.q_plain, "np.max(Q[s2])", "np.argmax(Q[s2])")
    assert "The smallest case" in gridrl.check_code(bug, "q_learning")


def test_a_reset_that_is_not_unpacked_gets_gymnasiums_own_error():
    bug = planted(right.q_plain, "s, _ = env.reset()", "s = env.reset()")
    report = gridrl.check_code(bug, "q_learning")
    assert "IndexError" in report and "state, info = env.reset()" in report


def test_an_error_is_told_with_its_line():
    def mine(env, gamma):
        return env.unwrapped.transitions

    report = gridrl.check_code(mine, "value_iteration")
    assert "AttributeError" in str(report) and "return env.unwrapped.transitions" in str(report)


def test_an_unknown_parameter_gets_a_lambda_that_works():
    def mine(env, rounds, alpha, gamma, epsilon):
        return right.q_plain(env, rounds, alpha, gamma, epsilon)

    with pytest.raises(gridrl.GridRLError, match="pass as 'rounds'") as refusal:
        gridrl.check_code(mine, "q_learning")
    [line] = [line for line in str(refusal.value).splitlines() if "check_code" in line]
    assert eval(line.replace("...", "300"), {"gridrl": gridrl, "mine": mine}).correct


def test_an_unstated_schedule_is_unsure_and_a_stated_one_passes():
    def mine(env, episodes, gamma, alpha=0.5, epsilon=0.1):
        Q = np.zeros((env.nS, env.nA))
        for episode in range(episodes):
            for s, a, r, s2 in with_next_states(
                right.play(env, lambda s: right.choose(Q[s], epsilon))
            ):
                Q[s, a] += alpha / 2 ** (episode / 50) * (r + gamma * Q[s2].max() - Q[s, a])
        return Q

    def with_next_states(steps):
        return [(*step, later[0]) for step, later in zip(steps, [*steps[1:], [-1]], strict=True)]

    report = gridrl.check_code(mine, "q_learning")
    assert not report.correct and not report.conclusive and "decays" in str(report)
    assert gridrl.check_code(mine, "q_learning", alpha=f"0.3 to 0, rate {2 ** (-1 / 50)}").correct


STEP_SIZES = [
    "alpha / next(clock) ** 0.2",
    "alpha * 0.9999 ** (3 * next(clock))",
    "alpha / (1 + 0.1 * visits[s, a])",
    "max(alpha / 9, 1 / visits[s, a])",
    "min(alpha, 6 / visits[s, a])",
    "alpha * (1 - _ / num_episodes)",
]


@pytest.mark.parametrize("step_size", STEP_SIZES)
@pytest.mark.parametrize("function", [right.q_plain, right.sarsa_plain, right.expected_plain])
def test_no_decay_of_alpha_makes_a_right_learner_fail(function, step_size):
    source = inspect.getsource(function).replace("s, _ =", "s, info =").replace(", _", ", info")
    source = source.replace("    for _", "    clock, visits = count(1), 0 * Q\n    for _")
    source = source.replace("Q[s, a] += alpha", f"visits[s, a] += 1; Q[s, a] += {step_size}")
    names = dict(vars(right))
    exec(source, names)
    report = gridrl.check_code(names[function.__name__], ALGORITHM_OF[function])
    assert not report.conclusive and "decays" in report, report


@pytest.mark.parametrize(("last", "passes"), [(0, True), (0.07, False)])
def test_control_that_lowers_alpha_and_returns_only_v_never_fails(last, passes):
    source = inspect.getsource(right.q_plain).replace("return Q", "return Q.max(axis=1)")
    loop = f"for alpha in np.linspace(alpha, {last}, num_episodes)"
    names = dict(vars(right))
    exec(source.replace("for _ in range(num_episodes)", loop), names)
    report = gridrl.check_code(names["q_plain"], "q_learning")
    assert report.correct == report.conclusive == passes, report


@pytest.mark.parametrize(
    ("function", "algorithm", "told"),
    [
        (right.q_plain, "qlearning", "one of 'policy_evaluation'"),
        (np.zeros(3), "sarsa", "without calling it"),
        (dict, "sarsa", "is a class"),
        (lambda episodes: None, "sarsa", "must take the environment"),
        (right.vi_plain, "policy_evaluation", "must take the policy"),
    ],
)
def test_a_call_that_cannot_work_is_refused(function, algorithm, told):
    with pytest.raises(gridrl.GridRLError, match=told):
        gridrl.check_code(function, algorithm)
