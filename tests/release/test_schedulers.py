"""The job files of terrabake plan, on a real Slurm and as GitHub would run them."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import tarfile
import tempfile
import time
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatch
from pathlib import Path

import pytest
import yaml
from shard_support import ODD_NAME, plain_build, write_recipe, write_world
from support import PROGRAM, run, snapshot

SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@contextmanager
def daemon(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def slurm():
    """One node of two processors, with its own key, that listens on loopback alone."""
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
        if not all(map(shutil.which, ["munged", "slurmctld", "slurmd", "sbatch"])):
            pytest.skip("Slurm is not installed")
        if not ipaddress.ip_address(socket.gethostbyname(socket.gethostname())).is_loopback:
            pytest.skip("Slurm listens where the host's name leads, and that is not loopback")
        folder = stack.enter_context(tempfile.TemporaryDirectory())  # short enough for a socket
        names = {"host": socket.gethostname().split(".")[0], "user": getpass.getuser()}
        Path(folder, "slurm.conf").write_text(
            SLURM_CONF.format(folder=folder, ports=free_ports(2), **names)
        )
        Path(folder, "munge.key").write_bytes(os.urandom(128))
        os.chmod(f"{folder}/munge.key", 0o600)
        for name in ("state", "spool"):
            os.mkdir(f"{folder}/{name}")
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        patch.setenv("TERRABAKE", PROGRAM)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "log", "pid", "seed")]
        stack.enter_context(daemon("munged", "-F", "-f", f"--socket={folder}/munge.socket", *files))
        wait_until(Path(folder, "munge.socket").exists, 20)
        stack.enter_context(daemon("slurmctld", "-D"))
        stack.enter_context(daemon("slurmd", "-D"))
        stack.callback(output_of, "scancel", "--partition=all")
        wait_until(lambda: output_of("sinfo", "-h", "-o", "%t") == "idle\n", 60)
        yield


def odd_recipe():
    write_world(ODD_NAME, width=600, height=1030)
    options = {"sources": ["voids.tif"], "weights": ["masks.tif"], "voids": "0"}
    return write_recipe(f"{ODD_NAME}/{ODD_NAME}.json", target=["atlas", "unity=unity"], **options)


def submit(recipe):
    """Gives the last job's id, once the queue is empty."""
    Path("jobs.sh").write_text(run("plan", recipe, "--shards", 3, "--for", "slurm").stdout)
    last = subprocess.check_output(["sh", "jobs.sh", "--output=%j.log"], text=True).strip()
    wait_until(lambda: output_of("squeue", "-h") == "")
    return last


def test_slurm_runs_the_arrays_in_order(slurm):
    recipe = odd_recipe()
    last = submit(recipe)
    assert "JobState=COMPLETED" in output_of("scontrol", "show", "job", last)
    assert " used, 0 added" in Path(f"{last}.log").read_text()
    logs = "".join(path.read_text() for path in Path().glob("*.log"))
    assert all(f"Shard    {shard} of 3, round 3" in logs for shard in (1, 2, 3))
    assert {name for name in os.listdir() if not name.endswith(".log")} == {
        ODD_NAME,
        "jobs.sh",
        "terrabake-cache",
    }
    assert snapshot(f"{ODD_NAME}/terrain") == plain_build(recipe)


def test_slurm_cancels_what_follows_a_failed_round(slurm):
    last = submit(write_recipe(sources=["absent.tif"], voids="0"))
    assert "JobState=CANCELLED" in output_of("scontrol", "show", "job", last)
    assert not os.path.exists("terrain")


def write_workflow(recipe):
    Path("terrain.yml").write_text(run("plan", recipe, "--shards", 2, "--for", "github").stdout)
    return "terrain.yml"


def test_the_job_files_pass_their_linters():
    if not (shutil.which("actionlint") and shutil.which("shellcheck")):
        pytest.skip("actionlint or shellcheck is not on PATH")
    recipe = odd_recipe()
    subprocess.run(["actionlint", write_workflow(recipe)], check=True)
    script = run("plan", recipe, "--shards", 3, "--for", "slurm").stdout
    subprocess.run(["shellcheck", "-"], input=script, text=True, check=True)


def run_job(job, shard, artifacts):
    """In a folder of its own, with stand-ins for checkout and the two artifact actions."""
    home = Path(tempfile.mkdtemp(dir=".")).resolve()
    work, paths = home / "work", home / "paths"
    paths.touch()

    def expand(text):
        text = text.replace("${{ matrix.shard }}", str(shard))
        assert "${{" not in text
        return text

    for step in job["steps"]:
        action, given = step.get("uses", "").split("@")[0], step.get("with")
        if action == "actions/checkout":
            shutil.copytree(ODD_NAME, work / ODD_NAME)
        elif action == "actions/download-artifact":
            for artifact in sorted(artifacts.iterdir()):
                if fnmatch(artifact.name, given.get("pattern") or given["name"]):
                    shutil.copytree(artifact, work / given["path"], dirs_exist_ok=True)
        elif action == "actions/upload-artifact":
            source, artifact = work / given["path"], artifacts / expand(given["name"])
            artifact.mkdir()
            if source.is_dir():
                shutil.copytree(source, artifact, dirs_exist_ok=True)
            else:
                shutil.copy(source, artifact)
        else:
            env = {name: expand(value) for name, value in step.get("env", {}).items()}
            env["PATH"] = ":".join([*paths.read_text().splitlines(), os.defpath])
            env |= {"RUNNER_TEMP": str(home), "GITHUB_PATH": str(paths)}
            said = subprocess.check_output(
                ["bash", "-ec", expand(step["run"])], cwd=work, env=env, text=True
            )
    shutil.rmtree(home)
    return said


def test_githubs_jobs_share_only_what_they_upload():
    recipe = odd_recipe()
    jobs = yaml.safe_load(Path(write_workflow(recipe)).read_text())["jobs"]
    artifacts = Path("artifacts").resolve()
    (artifacts / "program").mkdir(parents=True)
    with tarfile.open(artifacts / "program" / "terrabake.tar.gz", "w:gz", compresslevel=1) as tar:
        tar.add(PROGRAM, "terrabake/terrabake")  # test_linux_archive.py has the real one
    done = ["program"]
    for name, job in list(jobs.items())[1:]:
        assert job["needs"] == done[-1]
        for shard in job.get("strategy", {"matrix": {"shard": [0]}})["matrix"]["shard"]:
            said = run_job(job, shard, artifacts)
        done.append(name)
    assert " used, 0 added" in said
    uploads = [path.name for path in artifacts.glob("round*/*/*")]
    assert len(uploads) == len(set(uploads))
    subprocess.run(["tar", "-xf", artifacts / "terrain" / "terrain.tar"], cwd=artifacts, check=True)
    run("build", recipe)
    for name in ("terrain", "unity"):
        assert snapshot(artifacts / ODD_NAME / name) == snapshot(f"{ODD_NAME}/{name}") != {}
