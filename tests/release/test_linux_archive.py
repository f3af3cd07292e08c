"""make dist-linux, and the GitHub workflow that uses its archive."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support import PROGRAM, ROOT, SAMPLE, run, snapshot

BUILD = Path(PROGRAM).parent
WORKFLOW = ROOT / "samples/build_systems/github-actions.yml"


@pytest.fixture
def archive():
    version = run("--version").stdout.split()[1]
    (path,) = BUILD.glob(f"terrabake-{version}-linux-*.tar.gz")
    return path


def test_it_bakes_in_a_root_that_holds_nothing_else(archive):
    Path("root/any where").mkdir(parents=True)
    subprocess.run(["tar", "xf", archive, "-C", "root/any where", "--strip=1"], check=True)
    Path("root/bin").mkdir()
    Path("root/bin/terrabake").symlink_to("../any where/terrabake")
    shutil.copy(SAMPLE, "root")
    bare = ["bwrap", "--bind", "root", "/", "--chdir", "/", "--clearenv"]
    bare += ["--setenv", "PATH", "/bin", "--setenv", "PROJ_LIB", "/nowhere", "terrabake"]
    options = ["--rules", "temperate", "--target", "atlas", "--target", "unreal", "-o"]
    subprocess.run([*bare, "build", SAMPLE.name, *options, "bare"], check=True)
    assert subprocess.run([*bare, "check", "absent"]).returncode == 3
    run("build", SAMPLE, *options, "here")
    assert snapshot("root/bare") == snapshot("here")

    notices = {path.stem for path in Path("root/any where/licences").glob("*.txt")}
    for library in ("libc6", "libgdal", "libproj", "proj-data", "libzstd", "libtiff", "libstb"):
        assert any(name.startswith(library) for name in notices), library


def test_the_workflow_passes_actionlint():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not on PATH, and there is no micromamba to install it")
    subprocess.run(["actionlint", WORKFLOW], check=True)


def test_the_workflows_commands_bake_check_and_leave_the_page(archive):
    Path("tools/terrabake/build").mkdir(parents=True)
    Path("tools/terrabake/build", archive.name).symlink_to(archive)  # as its cache would
    shutil.copy(SAMPLE, ".")
    shutil.copy(WORKFLOW.with_name("terrain.recipe.json"), ".")
    added = Path("path").resolve()
    added.touch()
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["bake"]["steps"]
    names = [step.get("name") for step in steps]
    for step in steps[names.index("Unpack terrabake") :]:
        path = ":".join([*added.read_text().splitlines(), "/usr/bin", "/bin"])
        env = {"PATH": path, "RUNNER_TEMP": os.getcwd(), "GITHUB_PATH": str(added)}
        if "run" in step:
            subprocess.run(["bash", "-ec", step["run"]], env=env, check=True)
        elif "upload-artifact" in step["uses"]:
            assert "<html" in Path(step["with"]["path"]).read_text()
    assert names[-1] == "Check"
