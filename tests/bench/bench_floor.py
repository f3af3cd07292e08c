"""A default build on two cores beside its floor: the codecs and the writes, and nothing else."""

import os
import subprocess
from pathlib import Path

from measure import measure, real_dem, real_terrain, remove, terrain

SIDE = 8193


def floors(build: Path, scratch: Path, files: list[Path]) -> list[float]:
    """The best seconds and processor seconds with our compressor, and then with libzstd's."""
    runs = []
    for _ in range(3):
        (scratch / "floor").mkdir(exist_ok=True)
        command = [build / "tests" / "bench" / "floor", 2, scratch / "floor", *files]
        runs.append(map(float, subprocess.check_output(list(map(str, command))).split()))
        remove(scratch / "floor")
    return [min(seconds) for seconds in zip(*runs)]


def compare(build: Path, scratch: Path, name: str, sources: list[str], *options: object) -> None:
    out = scratch / "ours"
    command = [build / "terrabake", "build", *sources, *options, "-o", out, "--quiet"]
    ours = measure(*command, before=lambda: remove(out))
    inputs = [Path(word) for word in sources if word != "--weights"]
    found = floors(build, scratch, [*inputs, *out.glob("*.tif"), *out.glob("atlas/*.ktx2")])
    print(f"{name}: {ours.seconds:.2f} s, {ours.cpu_seconds:.2f} s of CPU")
    for way, (seconds, cpu) in (("its floor", found[:2]), ("the floor with libzstd", found[2:])):
        print(
            f"  {ours.seconds / seconds:.2f}x {way} ({seconds:.2f} s);"
            f" {ours.cpu_seconds / cpu:.2f}x its CPU ({cpu:.2f} s)"
        )
    remove(out)


def main(build: Path, scratch: Path) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    compare(build, scratch, f"the benchmark terrain, {SIDE}", terrain(scratch, SIDE))
    name = f"{real_dem().name}, enlarged to {SIDE} and painted"
    compare(build, scratch, f"{name} beforehand", real_terrain(build, scratch, SIDE))
    os.sched_setaffinity(0, cores)
