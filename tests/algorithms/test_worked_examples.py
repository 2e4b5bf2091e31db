"""Where learners go beyond their boxes, on a few steps that can be checked on paper. γ is ½."""

import pytest
from pytest import approx

import gridrl
from gridrl.agent import Agent
from gridrl.algorithms import LEARNERS
from gridrl.mdp.sampling import Phase
from tests.helpers import numbered_mdp

A, B, END = range(3)
LEFT, RIGHT = range(2)
MODEL = numbered_mdp([(s, a, END, 1, 0) for s in (A, B) for a in (LEFT, RIGHT)], [1, 0], 0.5)
TABLE = [[0, 2], [4, 8]]  # Q(A, ·) and Q(B, ·), for the examples that do not start from 0
COIN = [[0.5, 0.5]] * 2

# Its returns, from the last step back, are 8, then 2 + ½·8 = 6, then 1 + ½·6 = 4.
EPISODE = [(A, LEFT, 1, A), (A, RIGHT, 2, B), (B, RIGHT, 8, END)]
TRUNCATED = [(A, RIGHT, 1, B)]


def learned(name, episodes, **settings):
    """V for a prediction, and otherwise Q, of A and B."""
    given = [[(s, a, r, None if to == END else to) for s, a, r, to in steps] for steps in episodes]
    run = gridrl.train(MODEL, name, experience=given, actions=("a0", "a1"), **settings)
    return (run.values if run.learner.predicts else run.q).tolist()


def off_policy_as_if_sampled(episodes, alpha):
    """Only a sampled run leaves untried actions out, so its episodes are put in from outside."""
    learner = LEARNERS["mc_off_policy"]
    agent = Agent(Phase.only(MODEL.model), learner.settings({"alpha": alpha, "max_steps": 9}))
    agent.episodes = lambda behaviour: episodes
    learner.learn(agent, COIN)
    return agent.Q


@pytest.mark.parametrize("behaviour", [None, "uniform"])
def test_a_prediction_completes_a_truncated_return_with_its_estimate(behaviour):
    V = learned("mc_prediction", [TRUNCATED], behaviour=behaviour, initial_value=4)
    assert V[A] == 1 + 0.5 * 4


def test_mc_control():
    Q = learned("mc_control", [EPISODE], alpha=0.5)
    assert Q == [[4 / 2, 6 / 2], [0, 8 / 2]]


def test_control_completes_a_truncated_return_under_its_own_policy():
    def value(name, **settings):
        Q = learned(name, [TRUNCATED], initial_value=TABLE, alpha=1, **settings)
        return Q[A][RIGHT]

    assert value("mc_exploring_starts") == 1 + 0.5 * 8
    assert value("mc_control", epsilon=0.5) == 1 + 0.5 * (0.25 * 4 + 0.75 * 8)


def test_mc_off_policy():
    # Right is greedy, and ε = ½ takes it with probability ¾. Each later step multiplies W by 4/3.
    settings = {"sampling": "ordinary", "initial_value": TABLE, "alpha": 1, "epsilon": 0.5}
    Q = learned("mc_off_policy", [EPISODE], **settings)
    assert Q[A] == approx([(4 / 3) ** 2 * 4, 4 / 3 * 6])
    assert Q[B] == [4, 8]


def test_a_weight_grows_only_where_every_action_has_been_tried():
    episodes = [
        [(A, RIGHT, 0, B), (B, RIGHT, 8, END)],  # G = 4. B's left is untried, so W = 1
        [(A, RIGHT, 0, B), (B, LEFT, 2, END)],  # left is not greedy, so A learns nothing
        [(A, RIGHT, 0, B), (B, RIGHT, 20, END)],  # G = 10. Right is greedy, so W = 1 / ½ = 2
    ]
    Q = off_policy_as_if_sampled(episodes, alpha="1/n")
    assert Q[A] == approx([0, (1 * 4 + 2 * 10) / (1 + 2)])
    assert Q[B] == [2, (8 + 20) / 2]


def test_an_untried_action_does_not_stop_the_backward_pass():
    # Q(B, left) is still 0, above Q(B, right) = −8. But only right was tried, so it is greedy.
    episodes = [[(B, RIGHT, -8, END)], [(A, RIGHT, 0, B), (B, RIGHT, -8, END)]]
    assert off_policy_as_if_sampled(episodes, alpha=1)[A] == [0, 0.5 * -8]


def test_planning_does_not_wear_alpha_down():
    # A's step is planned many times before B has learned. Its α is still 1 when B has.
    episode = [(A, RIGHT, 0, B), (B, RIGHT, 8, END)]
    assert learned("dyna_q", [episode], planning_steps=30, alpha="1/n") == [[0, 0.5 * 8], [0, 8]]


def test_n_step_sarsa():
    truncated = [(A, RIGHT, 3, B), (B, LEFT, 2, A), (A, LEFT, 4, B), (B, LEFT, None, None)]
    Q = learned("n_step_sarsa", [truncated], n=2, initial_value=TABLE, alpha=1)
    assert Q[A][RIGHT] == 3 + 0.5 * 2 + 0.25 * 0
    assert Q[B][LEFT] == 2 + 0.5 * 4 + 0.25 * 4 == 5
    assert Q[A][LEFT] == 4 + 0.5 * 5  # only one reward is left


def test_each_trace_has_the_step_size_of_its_own_pair():
    episodes = [[(B, RIGHT, 0, END)], [(A, RIGHT, 0, B), (B, RIGHT, 8, END)]]
    Q = learned("sarsa_lambda", episodes, trace_decay=0.5, alpha="1/n")
    assert Q == [[0, 1 * 8 * 0.25], [0, 0.5 * 8]]  # it is A's first update, and B's second


@pytest.mark.parametrize(("model", "value"), [("counted", (8 + 2) / 2), ("last", 2)])
def test_a_model_counts_outcomes_or_keeps_the_last(model, value):
    episodes = [[(B, RIGHT, 8, END)], [(B, RIGHT, 2, END)]]
    assert learned("prioritized_sweeping", episodes, model=model, alpha=1)[B] == [0, value]
