"""A default build on two cores beside its floor: the codecs and the writes, and nothing else."""

import os
import subprocess
from pathlib import Path

from measure import measure, real_dem, real_terrain, remove, terrain

SIDE = 8193


def floors(build: Path, scratch: Path, files: list[Path]) -> list[float]:
    """The best seconds with our compressor, and with libzstd's."""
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
    ours = measure(*command, before=lambda: remove(out)).seconds
    inputs = [Path(word) for word in sources if word != "--weights"]
    floor, plain = floors(build, scratch, [*inputs, *out.glob("*.tif"), *out.glob("atlas/*.ktx2")])
    print(
        f"{name}: {ours:.2f} s; {ours / floor:.2f}x its floor of {floor:.2f} s,"
        f" {ours / plain:.2f}x the {plain:.2f} s that the floor is with libzstd"
    )
    remove(out)


def main(build: Path, scratch: Path) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    compare(build, scratch, f"the benchmark terrain, {SIDE}", terrain(scratch, SIDE))
    name = f"{real_dem().name}, enlarged to {SIDE} and painted"
    compare(build, scratch, f"{name} beforehand", real_terrain(build, scratch, SIDE))
    os.sched_setaffinity(0, cores)
