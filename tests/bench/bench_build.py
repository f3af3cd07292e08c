"""The default build beside the baseline script, and how it scales with area, memory and cores."""

import os
import sys
from pathlib import Path

from measure import HERE, Cost, measure, real_dem, real_terrain, remove, size_of, terrain


def clean_build(build: Path, scratch: Path, side: int, *options: object, runs: int = 3) -> Cost:
    out = scratch / "ours"
    command = [build / "terrabake", "build", *terrain(scratch, side), "-o", out, *options]
    return measure(*command, runs=runs, before=lambda: remove(out))


def against_the_script(build: Path, scratch: Path, name: str, sources: list[str]) -> None:
    out = scratch / "script"
    files = [word for word in sources if word != "--weights"]
    script = measure(sys.executable, HERE / "baseline.py", out, *files, before=lambda: remove(out))
    command = [build / "terrabake", "build", *sources, "-o", scratch / "ours", "--quiet"]
    ours = measure(*command, before=lambda: remove(scratch / "ours"))
    print(
        f"{name}: {ours.seconds:.2f} s, {ours.megabytes:.0f} MB;"
        f" the script {script.seconds:.2f} s, {script.megabytes:.0f} MB;"
        f" {script.seconds / ours.seconds:.1f}x as fast,"
        f" on {ours.cpu_seconds:.2f} s of CPU against {script.cpu_seconds:.2f} s;"
        f" outputs {size_of(scratch / 'ours') / size_of(out):.2f}x its size"
    )
    remove(out)


def main(build: Path, scratch: Path) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])  # the script would use them all
    print("On two cores")
    for side in (4097, 8193):
        against_the_script(build, scratch, str(side), terrain(scratch, side))
        real = real_terrain(build, scratch, side)
        against_the_script(build, scratch, f"{side} of {real_dem().name}", real)
    small, large = (clean_build(build, scratch, side) for side in (2591, 8193))
    print(
        f"ten times the area (2591 to 8193): {large.seconds / small.seconds:.1f}x the time,"
        f" {large.megabytes / small.megabytes:.1f}x the memory for 3.2x the width"
    )
    for side, compress in ((4097, "fast"), (8193, "fast"), (4097, "best")):
        for budget in (128, 256):
            options = f"--compress {compress} --memory {budget} --jobs 16"
            cost = clean_build(build, scratch, side, *options.split(), runs=1)
            print(f"{side} with {options}: {cost.megabytes:.0f} MB, {cost.seconds:.2f} s")
    os.sched_setaffinity(0, cores)
    remove(scratch / "ours")
