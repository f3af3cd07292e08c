"""Many cores against one, and the GPU against the CPU, end to end."""

import json
import os
import subprocess
from pathlib import Path

from bench_build import clean_build
from measure import remove


def main(build: Path, scratch: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    if cores < 8:
        print(f"scaling: skipped, there are only {cores} cores")
    else:
        one, every = (
            clean_build(build, scratch, 16385, "--device", "cpu", "--jobs", jobs, runs=2).seconds
            for jobs in (1, cores)
        )
        print(f"16385: {one:.2f} s on one thread, {every:.2f} s on {cores}; {one / every:.1f}x")

    listed = json.loads(subprocess.check_output([build / "terrabake", "devices", "--json"]))
    if not any(device.get("kind", "software") != "software" for device in listed["devices"]):
        print("devices: skipped, there is no hardware GPU")
        return
    for jobs in sorted({2, cores}):
        for side in (1025, 4097, 16385):
            cpu, gpu, auto = (
                clean_build(
                    build, scratch, side, "--device", device, "--jobs", jobs, runs=2
                ).seconds
                for device in ("cpu", "gpu", "auto")
            )
            print(
                f"{side}, {jobs} threads: cpu {cpu:.2f} s, gpu {gpu:.2f} s, auto {auto:.2f} s,"
                f" {auto / min(cpu, gpu):.2f}x the better"
            )
    remove(scratch / "ours")
