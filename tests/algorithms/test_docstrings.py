import re

import pytest

from gridrl.algorithms import LEARNERS, dynamic_programming

DECLARED = [each for one in LEARNERS.values() for each in (one, *one.variants.values())]
SECTIONS = {learner.learn: learner.section for learner in DECLARED} | {
    dynamic_programming.policy_evaluation: "4.1",
    dynamic_programming.policy_iteration: "4.3",
    dynamic_programming.value_iteration: "4.4",
}


@pytest.mark.parametrize("algorithm", SECTIONS, ids=lambda algorithm: algorithm.__name__)
def test_an_algorithm_gives_its_idea_and_then_its_section(algorithm):
    idea, details = algorithm.__doc__.split("\n\n", 1)
    assert idea.endswith(".")
    assert re.match(r"\s*Section (\d+\.\d+)", details)[1] == SECTIONS[algorithm]
