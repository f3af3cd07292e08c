"""Killed, out of disk or run twice at once: never a folder that looks complete and is not."""

import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import build_shim, random_heights, random_weights, run, snapshot, write_sources

OLD, NEW = ["--block", 16, "--page", 32], ["--block", 32, "--order", "layer"]


def inputs(seed):
    return write_sources(f"in{seed}", random_heights(40, 20, seed), random_weights(40, 20, 2, seed))


def visible(folder):
    return {name: data for name, data in snapshot(folder).items() if not name.startswith(".")}


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_a_build_stopped_at_every_write_and_rename_in_turn(fault):
    run("build", *inputs(0), *OLD, "-o", "old")
    command = ["build", *inputs(1), *NEW, "--jobs", 1, "-o"]
    run(*command, "new")
    old, new = snapshot("old"), snapshot("new")
    shim = {
        "LD_PRELOAD": build_shim("failing_disk", "shim.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    seen = set()
    for call in itertools.count(1):
        shutil.rmtree("t", ignore_errors=True)
        shutil.copytree("old", "t")
        done = run(*command, "t", env={**shim, "FAULT": fault, "FAULT_AT": str(call)}, code=None)
        if done.returncode == 0:
            break
        assert done.returncode == (-9 if fault == "kill" else 4), done.stderr
        if Path("t/terrain.json").exists():
            assert visible("t") in (old, new), f"call {call}"
            seen.add("old" if visible("t") == old else "new")
        else:
            seen.add("committing")
            run("check", "t")  # any command finishes the commit
            assert visible("t") == new
        run(*command, "t")
        assert snapshot("t") == new, f"call {call}"
    assert visible("t") == new and seen >= {"old", "committing"}


def test_builds_at_once_on_one_folder_take_turns():
    commands = [["build", *inputs(seed), *options, "-o"] for seed, options in enumerate((OLD, NEW))]
    for index, command in enumerate(commands):
        run(*command, f"alone{index}")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda command: run(*command, "t"), commands * 3))
    assert snapshot("t") in (snapshot("alone0"), snapshot("alone1"))
