"""Generating a terrain, and turning it into a block world."""

from pathlib import Path

from measure import measure, remove, size_of

SIDE = 2049
MOST_MEGABYTES = 400


def main(build: Path, scratch: Path) -> None:
    program, terrain, world = build / "terrabake", scratch / "generated", scratch / "world"
    generate = [program, "generate", "--size", SIDE, "-o", terrain]
    export = [program, "export", terrain, "--target", "voxels", "-o", world]
    for name, command, output in (
        ("generate", generate, terrain),
        ("voxels", export, world),
        ("voxels, sea and forest", [*export, "--sea", 40, "--trees", 0.03], world),
    ):
        cost = measure(*command, runs=2, before=lambda: remove(output))
        print(
            f"{name:23} {SIDE} x {SIDE}: {cost.seconds:5.2f} s, {cost.cpu_seconds:5.2f} s of CPU, "
            f"{cost.megabytes:3.0f} MB of {MOST_MEGABYTES}; wrote {size_of(output) / 1e6:.0f} MB"
        )
    remove(world)
    remove(terrain)
