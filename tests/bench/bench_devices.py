"""Many cores against one, and the GPU against the CPU, end to end."""

import itertools
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench_build import clean_build
from measure import measure, measure_once, real_dem, remove, terrain

DEVICE_JOBS = (
    "--size 1025",
    "--size 8193",
    "--size 8193 --select smooth",
    "--size 8193 --enlarge eroded",
)


def what_the_machine_allows(build: Path, scratch: Path, cores: int) -> float:
    """The gain from one-thread builds that share nothing but the machine, one on each core."""
    command = [build / "terrabake", "build", *terrain(scratch, 8193), "--jobs", 1, "-o"]
    apart = scratch / "apart"
    alone = measure_once(*command, apart / "alone").seconds
    with ThreadPoolExecutor(cores) as pool:
        costs = list(pool.map(lambda i: measure_once(*command, apart / str(i)), range(cores)))
    remove(apart)
    return sum(alone / cost.seconds for cost in costs)


def scaling(build: Path, scratch: Path, cores: int) -> None:
    one, every = (
        clean_build(build, scratch, 16385, "--device", "cpu", "--jobs", jobs, runs=runs).seconds
        for jobs, runs in ((1, 2), (cores, 5))
    )
    print(
        f"16385: {one:.2f} s on one thread, {every:.2f} s on {cores}; {one / every:.1f}x."
        f" Separate builds gain {what_the_machine_allows(build, scratch, cores):.1f}x"
    )


def scaling_on_real_ground(build: Path, scratch: Path, cores: int) -> None:
    out = scratch / "ours"
    options = "--size 8193 --rules alpine --maps height,control,weights,normal"
    command = [build / "terrabake", "build", real_dem(), *options.split(), "-o", out, "--quiet"]
    one, every = (
        measure(*command, "--device", "cpu", "--jobs", jobs, before=lambda: remove(out)).seconds
        for jobs in (1, cores)
    )
    print(f"{real_dem().name} {options}: {one:.2f} s, {every:.2f} s; {one / every:.1f}x")


def devices(build: Path, scratch: Path, cores: int, has_gpu: bool) -> None:
    out = scratch / "ours"
    window = "0,0,513,513" if os.environ.get("CORPUS") else "0,0,344,344"
    command = [build / "terrabake", "build", real_dem(), "--window", window, "--rules", "alpine"]
    for options, jobs in itertools.product(DEVICE_JOBS, sorted({2, cores})):
        for device in ("cpu", "gpu", "auto") if has_gpu else ("cpu",):
            words = [*options.split(), "--jobs", jobs, "--device", device, "-o", out, "--quiet"]
            cost = measure(*command, *words, runs=2 if jobs == 2 else 3, before=lambda: remove(out))
            print(
                f"{options}, {jobs} threads, {device}: {cost.seconds:.2f} s,"
                f" {cost.cpu_seconds:.1f} s of CPU, {cost.megabytes:.0f} MB"
            )


def main(build: Path, scratch: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    if cores >= 8:
        scaling(build, scratch, cores)
        scaling_on_real_ground(build, scratch, cores)
    else:
        print(f"scaling: skipped, there are only {cores} cores")
    listed = json.loads(subprocess.check_output([build / "terrabake", "devices", "--json"]))
    has_gpu = any(device.get("kind", "software") != "software" for device in listed["devices"])
    devices(build, scratch, cores, has_gpu)
    if not has_gpu:
        print("gpu and auto: skipped, there is no hardware GPU")
    remove(scratch / "ours")
