"""The examples in the manual's pages, which the tests run and the pictures are drawn from."""

import os
import re
import subprocess
from pathlib import Path

from support import PROGRAM, ROOT

FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks_of(page, language):
    return [code for kind, code in FENCED.findall((ROOT / page).read_text()) if kind == language]


def script_of(page):
    """Its sh examples, less the lines that tests/release and tests/godot stand in for."""
    return re.sub(r"^(make|sudo|git|godot) .*\n", "", "".join(blocks_of(page, "sh")), flags=re.M)


def run_examples(page):
    """Run them in the current folder, and give all that they print."""
    done = subprocess.run(
        ["bash", "-euxo", "pipefail", "-c", script_of(page)],
        env={**os.environ, "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr
