"""What --select smooth costs beside top2, in whole builds of the benchmark terrain."""

import json
from pathlib import Path

from measure import measure, remove, terrain

SIDE = 4096
MOST_RATIO = 1.5


def main(build: Path, scratch: Path) -> None:
    folder = scratch / "smooth"
    command = [build / "terrabake", "build", *terrain(scratch, SIDE), "-o", folder, "--quiet"]
    costs = {}
    for select in ("top2", "smooth"):
        cost = costs[select] = measure(*command, "--select", select, before=lambda: remove(folder))
        figures = json.loads((folder / "terrain.json").read_text())["stages"]["derive"]
        print(
            f"{select:7} {cost.seconds:5.2f} s, {cost.cpu_seconds:5.2f} s of CPU, "
            f"{cost.megabytes:4.0f} MB: {figures['dropped_weight']:.2%} dropped, "
            f"{figures['false_edges']:.2%} false edges"
        )
    plain, smooth = costs.values()
    print(
        f"smooth takes {smooth.seconds / plain.seconds:.2f}x the time and "
        f"{smooth.cpu_seconds / plain.cpu_seconds:.2f}x the CPU (at most {MOST_RATIO}x is the aim)"
    )
    remove(folder)
