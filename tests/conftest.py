import os

# Tests that need workers start their own. The rest would only be slowed by them.
os.environ.setdefault("GRIDRL_WORKERS", "0")


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=48, help="how many random settings to try")


def pytest_generate_tests(metafunc):
    if "fuzz_seed" in metafunc.fixturenames:
        metafunc.parametrize("fuzz_seed", range(metafunc.config.getoption("fuzz")))
