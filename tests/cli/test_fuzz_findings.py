"""The fuzzing targets, without libFuzzer: they take their seeds, and survive all that it found."""

import shutil
import subprocess
from pathlib import Path

import pytest
from fuzz.seeds import make_seeds, write_inputs
from support import PROGRAM, ROOT

REPLAY = Path(PROGRAM).parent / "fuzz-replay"
FINDINGS = ROOT / "tests/fuzz/findings"


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    return folder, make_seeds(folder)


def replay(folder, target, files):
    shutil.copytree(folder, target)
    command = [REPLAY, target, *map(Path.resolve, files)]
    done = subprocess.run(command, cwd=target, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace").splitlines()


def test_every_target_has_seeds_and_takes_them(prepared):
    folder, seeds = prepared
    listed = subprocess.run([REPLAY], capture_output=True, text=True).stdout.split()
    assert sorted(listed) == sorted(seeds)
    for target, inputs in seeds.items():
        write_inputs(Path("seeds", target), inputs)
        outcomes = replay(folder, target, Path("seeds", target).iterdir())
        assert set(outcomes) == {"taken"}, target


@pytest.mark.parametrize("name", sorted(str(p.relative_to(FINDINGS)) for p in FINDINGS.glob("*/*")))
def test_a_finding_stays_mended(prepared, name):
    """A finding's name starts with what must become of it: "taken" or "refused"."""
    target, file = name.split("/")
    assert replay(prepared[0], target, [FINDINGS / name])[0].startswith(file.split("-")[0])
