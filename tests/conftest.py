import itertools
import random

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["import_support"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder of its own, so plain file names will do."""
    monkeypatch.chdir(tmp_path)


def pytest_addoption(parser):
    parser.addoption("--one-in", type=int, default=1, help="run a seeded sample of each file")


def pytest_collection_modifyitems(config, items):
    chosen = set()
    for path, tests in itertools.groupby(items, lambda item: item.path):
        tests = list(tests)
        count = -(-len(tests) // config.getoption("one_in"))
        chosen.update(random.Random(path.name).sample(tests, count))
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]
