import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["import_support"]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Every test starts in an empty folder of its own, so plain file names will do."""
    monkeypatch.chdir(tmp_path)
