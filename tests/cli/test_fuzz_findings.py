"""The fuzzing targets, without libFuzzer: they take their seeds, and survive all that it found."""

import shutil
import subprocess
from pathlib import Path

from fuzz.seeds import make_seeds, write_inputs
from support import PROGRAM, ROOT

REPLAY = Path(PROGRAM).parent / "fuzz-replay"
FINDINGS = ROOT / "tests/fuzz/findings"


def replay(folder, target, files):
    shutil.copytree(folder, target, dirs_exist_ok=True)
    command = [REPLAY, target, *map(Path.resolve, files)]
    done = subprocess.run(command, cwd=target, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace").splitlines()


def test_every_target_takes_its_seeds_and_survives_its_findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    seeds = make_seeds(folder)
    listed = subprocess.run([REPLAY], capture_output=True, text=True).stdout.split()
    assert sorted(listed) == sorted(seeds)
    for target, inputs in seeds.items():
        write_inputs(Path("seeds", target), inputs)
        outcomes = replay(folder, target, Path("seeds", target).iterdir())
        assert set(outcomes) == {"taken"}, target
        for finding in FINDINGS.glob(f"{target}/*"):
            expected = finding.name.split("-")[0]  # "taken" or "refused"
            assert replay(folder, target, [finding])[0].startswith(expected), finding
