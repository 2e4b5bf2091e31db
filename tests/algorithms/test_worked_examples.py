"""Each learner on a few steps that can be checked on paper. γ is ½ throughout."""

import pytest
from pytest import approx

from tests.helpers import fed, world_of

WORLD = world_of("S.G", gamma=0.5, moves=2)
A, B, END = range(3)
LEFT, RIGHT = range(2)
TABLE = [[0, 2], [4, 8]]  # Q(A, ·) and Q(B, ·), for the examples that do not start from 0
COIN = [[0.5, 0.5]] * 2

# Its returns, from the last step back, are 8, then 2 + ½·8 = 6, then 1 + ½·6 = 4.
EPISODE = [(A, LEFT, 1, A), (A, RIGHT, 2, B), (B, RIGHT, 8, END)]
TRUNCATED = [(A, RIGHT, 1, B)]


def learned(name, episodes, arguments=None, **settings):
    """V for a prediction, and otherwise Q, of A and B."""
    agent = fed(WORLD, name, episodes, arguments, **settings)
    return (agent.V or agent.Q)[:END]


@pytest.mark.parametrize(("first_visit", "value"), [(True, 4), (False, (4 + 6) / 2)])
def test_mc_prediction(first_visit, value):
    arguments = {"policy": COIN, "first_visit": first_visit}
    assert learned("mc_prediction", [EPISODE], arguments) == [value, 8]


def off_policy_values(episodes, sampling, policy=(0.25, 0.75), first_visit=False, **settings):
    """The behaviour tosses a coin, so by default π/b is ½ for left and 1½ for right."""
    arguments = {"policy": [policy] * 2, "behaviour": COIN}
    arguments |= {"sampling": sampling, "first_visit": first_visit}
    return learned("mc_prediction", episodes, arguments, **settings)


def test_off_policy_prediction():
    episodes = [
        [(A, RIGHT, 0, B), (B, RIGHT, 8, END)],  # from A, G = 4 and W = 1½ · 1½ = 2.25
        [(A, RIGHT, 0, B), (B, LEFT, 16, END)],  # from A, G = 8 and W = 1½ · ½ = 0.75
    ]
    total = 2.25 * 4 + 0.75 * 8
    assert off_policy_values(episodes, "ordinary")[A] == total / 2
    assert off_policy_values(episodes, "weighted")[A] == total / (2.25 + 0.75)


def test_off_policy_prediction_from_first_visits():
    values = off_policy_values([EPISODE], "ordinary", first_visit=True)
    assert values == [0.5 * 1.5 * 1.5 * 4, 1.5 * 8]


def test_only_ordinary_sampling_counts_a_return_of_weight_zero():
    # The policy always goes right, so the visits to A have W = 0 with G = 4, and W = 4 with G = 6.
    assert off_policy_values([EPISODE], "ordinary", policy=(0, 1))[A] == (0 * 4 + 4 * 6) / 2
    assert off_policy_values([EPISODE], "weighted", policy=(0, 1))[A] == 6


def test_a_prediction_completes_a_truncated_return_with_its_estimate():
    arguments = {"policy": COIN, "first_visit": False}
    assert learned("mc_prediction", [TRUNCATED], arguments, initial_value=4)[A] == 1 + 0.5 * 4
    assert off_policy_values([TRUNCATED], "weighted", initial_value=4)[A] == 1 + 0.5 * 4


def test_mc_exploring_starts():
    # The returns are 4, 6 and 8, and the 6 follows a second visit.
    episode = [(A, LEFT, 1, A), (A, LEFT, 2, A), (A, RIGHT, 8, END)]
    assert learned("mc_exploring_starts", [episode], {"first_visit": True}, alpha=1)[A] == [4, 8]


def test_mc_control():
    Q = learned("mc_control", [EPISODE], {"first_visit": False}, alpha=0.5)
    assert Q == [[4 / 2, 6 / 2], [0, 8 / 2]]


def test_control_completes_a_truncated_return_under_its_own_policy():
    def value(name, **settings):
        Q = learned(name, [TRUNCATED], {"first_visit": True}, Q=TABLE, alpha=1, **settings)
        return Q[A][RIGHT]

    assert value("mc_exploring_starts") == 1 + 0.5 * 8
    assert value("mc_control", epsilon=0.5) == 1 + 0.5 * (0.25 * 4 + 0.75 * 8)


def test_mc_off_policy():
    # Right is greedy, and ε = ½ takes it with probability ¾. Each later step multiplies W by 4/3.
    arguments = {"behaviour": None, "sampling": "ordinary"}
    Q = learned("mc_off_policy", [EPISODE], arguments, Q=TABLE, alpha=1, epsilon=0.5)
    assert Q[A] == approx([(4 / 3) ** 2 * 4, 4 / 3 * 6])
    assert Q[B] == [4, 8]


def test_a_weight_grows_only_where_every_action_has_been_tried():
    episodes = [
        [(A, RIGHT, 0, B), (B, RIGHT, 8, END)],  # G = 4. B's left is untried, so W = 1
        [(A, RIGHT, 0, B), (B, LEFT, 2, END)],  # left is not greedy, so A learns nothing
        [(A, RIGHT, 0, B), (B, RIGHT, 20, END)],  # G = 10. Right is greedy, so W = 1 / ½ = 2
    ]
    arguments = {"behaviour": COIN, "sampling": "weighted"}
    Q = learned("mc_off_policy", episodes, arguments, alpha="1/n")
    assert Q[A] == approx([0, (1 * 4 + 2 * 10) / (1 + 2)])
    assert Q[B] == [2, (8 + 20) / 2]


def test_an_untried_action_does_not_stop_the_backward_pass():
    # Q(B, left) is still 0, above Q(B, right) = −8. But only right was tried, so it is greedy.
    episodes = [[(B, RIGHT, -8, END)], [(A, RIGHT, 0, B), (B, RIGHT, -8, END)]]
    arguments = {"behaviour": COIN, "sampling": "weighted"}
    assert learned("mc_off_policy", episodes, arguments, alpha=1)[A] == [0, 0.5 * -8]


def test_td_prediction():
    episode = [(A, RIGHT, 1, B), (B, RIGHT, 8, END)]  # the targets are 1 + ½·4 = 3, and 8
    V = learned("td_prediction", [episode], {"policy": COIN}, alpha=0.5, initial_value=4)
    assert V == [(4 + 3) / 2, (4 + 8) / 2]


def one_step(name, step, arguments=None):
    """Q(A, right), which starts at 2 and goes half way to its target."""
    return learned(name, [[step]], arguments, Q=TABLE, alpha=0.5, epsilon=0.5)[A][RIGHT]


def test_sarsa():
    target = 1 + 0.5 * 4  # it goes left next
    assert one_step("sarsa", (A, RIGHT, 1, B, LEFT)) == (2 + target) / 2
    assert one_step("sarsa_lambda", (A, RIGHT, 1, B, LEFT), {"trace_decay": 1}) == (2 + target) / 2


def test_q_learning():
    target = 1 + 0.5 * 8
    assert one_step("q_learning", (A, RIGHT, 1, B)) == (2 + target) / 2


def test_expected_sarsa():
    target = 1 + 0.5 * (0.25 * 4 + 0.75 * 8)
    assert one_step("expected_sarsa", (A, RIGHT, 1, B)) == (2 + target) / 2


def test_double_q():
    first, second = [0.49, 0], [0.51, 0]  # the coin that picks a table, and a draw for ties
    steps = [
        (first, (B, LEFT, 8, END)),
        (first, (B, RIGHT, 2, END)),  # Q1(B) = [8, 2]
        (second, (B, LEFT, 4, END)),
        (second, (B, RIGHT, 6, END)),  # Q2(B) = [4, 6]
        (first, (A, RIGHT, 1, B)),  # Q1 picks left and Q2 values it: 1 + ½·4 = 3
        (second, (A, LEFT, 1, B)),  # Q2 picks right and Q1 values it: 1 + ½·2 = 2
    ]
    draws = [draw for table, _ in steps for draw in table]
    Q = learned("double_q", [[step] for _, step in steps], draws=draws, alpha=1)
    assert Q == [[(0 + 2) / 2, (3 + 0) / 2], [(8 + 4) / 2, (2 + 6) / 2]]


def test_n_step_sarsa():
    truncated = [(A, RIGHT, 3, B, LEFT), (B, LEFT, 2, A, LEFT), (A, LEFT, 4, B, LEFT)]
    Q = learned("n_step_sarsa", [truncated], {"n": 2}, Q=TABLE, alpha=1)
    assert Q[A][RIGHT] == 3 + 0.5 * 2 + 0.25 * 0
    assert Q[B][LEFT] == 2 + 0.5 * 4 + 0.25 * 4 == 5
    assert Q[A][LEFT] == 4 + 0.5 * 5  # only one reward is left


@pytest.mark.parametrize(
    ("alpha", "at_b", "at_a"),
    [
        (0.5, 8 / 2, 0.5 * 4 / 2),
        ("1/n", 8, 0.5 * 8),  # planning does not count toward n, so α is still 1
    ],
)
def test_dyna_q(alpha, at_b, at_a):
    # After each real step it replays A's step, which learns once B has.
    episode = [(A, RIGHT, 0, B), (B, RIGHT, 8, END)]
    Q = learned("dyna_q", [episode], {"planning_steps": 1}, draws=[0] * 4, alpha=alpha)
    assert [[0, at_a], [0, at_b]] == Q


def test_sarsa_lambda():
    episodes = [
        [
            (A, LEFT, 0, A, LEFT),  # δ = 0
            (A, LEFT, 4, A, RIGHT),  # δ = 4, and the trace is replaced by 1, not raised to 1¼
            (A, RIGHT, 8, END, 0),  # δ = 8, and the trace of (A, left) is γλ = ¼
        ],
        [(B, RIGHT, 8, END, 0)],  # a new episode has no traces, so A is left alone
    ]
    Q = learned("sarsa_lambda", episodes, {"trace_decay": 0.5}, alpha=0.5)
    assert Q == [[0.5 * 4 * 1 + 0.5 * 8 * 0.25, 0.5 * 8], [0, 0.5 * 8]]


def test_each_trace_has_the_step_size_of_its_own_pair():
    episodes = [[(B, RIGHT, 0, END, 0)], [(A, RIGHT, 0, B, RIGHT), (B, RIGHT, 8, END, 0)]]
    Q = learned("sarsa_lambda", episodes, {"trace_decay": 0.5}, alpha="1/n")
    assert Q == [[0, 1 * 8 * 0.25], [0, 0.5 * 8]]  # it is A's first update, and B's second


def test_n_step_td():
    V = learned("n_step_td", [EPISODE], {"policy": COIN, "n": 2}, alpha=0.5, initial_value=4)
    first = (4 + (1 + 0.5 * 2 + 0.25 * 4)) / 2  # two rewards, and then V(B)
    assert [(first + (2 + 0.5 * 8)) / 2, (4 + 8) / 2] == V


@pytest.mark.parametrize(("traces", "z"), [("replacing", 1), ("accumulating", 1 + 0.25)])
def test_td_lambda(traces, z):
    episode = [(A, LEFT, 0, A), (A, RIGHT, 4, B), (B, RIGHT, 8, END)]  # δ is 0, 4 and 8
    arguments = {"policy": COIN, "trace_decay": 0.5, "traces": traces}
    V = learned("td_lambda", [episode], arguments, alpha=0.5)
    assert [0.5 * 4 * z + 0.5 * 8 * 0.25 * z, 0.5 * 8] == V


def test_sarsa_lambda_with_accumulating_traces():
    episode = [(A, LEFT, 0, A, LEFT), (A, LEFT, 4, END, 0)]
    arguments = {"trace_decay": 0.5, "traces": "accumulating"}
    assert learned("sarsa_lambda", [episode], arguments, alpha=0.5)[A][LEFT] == 0.5 * 4 * 1.25


def test_adp_prediction():
    # A stayed once for 1, and went on once for 2: V(A) = ½ (1 + ½ V(A)) + ½ (2 + ½·8).
    assert learned("adp_prediction", [EPISODE], {"policy": COIN}) == approx([3.5 / 0.75, 8])


def test_dyna_q_plus():
    # It plans A's untried left after each step, as a stay with no reward, for a bonus of 3√τ.
    episode = [(A, RIGHT, 0, B), (B, RIGHT, 8, END)]
    arguments = {"planning_steps": 1, "bonus": 3}
    Q = learned("dyna_q_plus", [episode], arguments, draws=[0.5, 0, 0.25, 0], alpha=1)
    assert [[approx(3 * 2**0.5 + 0.5 * 3), 0], [0, 8]] == Q


@pytest.mark.parametrize(("model", "value"), [("counted", (8 + 2) / 2), ("last", 2)])
def test_a_model_counts_outcomes_or_keeps_the_last(model, value):
    episodes = [[(B, RIGHT, 8, END)], [(B, RIGHT, 2, END)]]
    assert learned("prioritized_sweeping", episodes, {"model": model}, alpha=1)[B] == [0, value]


@pytest.mark.parametrize(
    ("arguments", "at_a"),
    [({"planning_steps": 2}, 0.5 * 8), ({"planning_steps": 1}, 0), ({"threshold": 4}, 0)],
)
def test_prioritized_sweeping(arguments, at_a):
    # B's error of 8 goes first. That gives its predecessor A an error of 4.
    episode = [(A, RIGHT, 0, B), (B, RIGHT, 8, END)]
    assert learned("prioritized_sweeping", [episode], arguments, alpha=1) == [[0, at_a], [0, 8]]


def preferences_and_values(name, arguments=None):
    """Each action has probability ½, so ∇ ln π is ½ for the one taken and −½ for the other."""
    episode = [(A, LEFT, 2, B), (B, RIGHT, 8, END)]  # its returns are 6 and 8
    agent = fed(WORLD, name, [episode], arguments, alpha=1, value_alpha=0.5, initial_value=2)
    critic = agent.critic_estimates
    return agent.table().tolist(), critic and critic.array()[:, 0].tolist()


def test_reinforce():
    H, _ = preferences_and_values("reinforce", {"baseline": False})
    assert H == [[6 / 2, -6 / 2], [-0.5 * 8 / 2, 0.5 * 8 / 2]]  # B's step is weighted by γ¹


def test_reinforce_with_a_baseline():
    H, V = preferences_and_values("reinforce")  # δ is 6 − 2 at A, and 8 − 2 at B
    assert H == [[4 / 2, -4 / 2], [-0.5 * 6 / 2, 0.5 * 6 / 2]]
    assert V == [2 + 4 / 2, 2 + 6 / 2]


def test_actor_critic():
    H, V = preferences_and_values("actor_critic")  # δ is 2 + ½·2 − 2 at A, and 8 − 2 at B
    assert H == [[1 / 2, -1 / 2], [-0.5 * 6 / 2, 0.5 * 6 / 2]]
    assert V == [2 + 1 / 2, 2 + 6 / 2]
