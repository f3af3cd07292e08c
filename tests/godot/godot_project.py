"""A Godot project in the current folder, and the scripts that run in it."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).parent
# About the virtual screen, and the add-on's word that it saves: not about our files.
NOISE = ("Could not set V-Sync mode", "at: set_use_vsync", ": Writing region (")


def godot(*arguments):
    """Run Godot, and give the lines of its log."""
    Path("project.godot").touch()
    done = subprocess.run([HERE / "godot", *arguments], capture_output=True, text=True, timeout=300)
    lines = (done.stdout + done.stderr).splitlines()
    assert done.returncode == 0, "\n".join(lines)
    return [line for line in lines if line.strip() and not any(noise in line for noise in NOISE)]


def import_assets():
    """What the editor does on opening the project."""
    log = godot("--headless", "--import")
    assert [line for line in log if line.startswith(("ERROR", "WARNING", "SCRIPT"))] == []


def play(script, **job):
    """Run one of scripts/ on a job, and give what it found. Godot must have nothing to say."""
    for name in ("job.gd", f"{script}.gd"):
        shutil.copy(HERE / "scripts" / name, name)
    Path("job.json").write_text(json.dumps(job))
    log = godot("--quit-after", "2000", "--script", f"{script}.gd")
    assert not log, "\n".join(log)
    return json.loads(Path("found.json").read_text())


def picture(path):
    return np.asarray(Image.open(path).convert("RGB"), float)
