"""Meshing beside Delatin and Martini, and a large terrain's memory and rebuild."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from measure import HERE, measure, measure_once, remove, size_of

ROOT = HERE.parent.parent
SIDE, LARGE_SIDE = 1025, 16385


def json_of(*command: object) -> Any:
    return json.loads(subprocess.check_output(list(map(str, command))))


def grounds() -> list[tuple[str, list[object], list[float]]]:
    """A name, the arguments that import it, and errors."""
    found: list[tuple[str, list[object], list[float]]] = [
        ("the sample", ["import", ROOT / "samples/jacksboro.tif", "--size", SIDE], [1, 5]),
        ("generated", ["generate", "--size", SIDE], [0.1, 1]),
    ]
    sierra = Path(os.environ.get("CORPUS", ""), "geotiff/sierra_1100.tif")
    if sierra.exists():
        found.append(("Sierra", ["import", sierra, "--window", f"0,0,{SIDE},{SIDE}"], [2, 5, 20]))
    return found


def compare(build: Path, scratch: Path) -> None:
    program, folder, heights = build / "terrabake", scratch / "meshed", scratch / "meshed.r32"
    print("| Ground | Error | Triangles | Delatin | Martini | CPU s | Delatin | Martini | Export |")
    print("|---" * 9 + "|")
    for name, make, errors in grounds():
        measure_once(program, *make, "--quiet", "-o", folder)
        measure_once(program, "convert", folder / "height.tif", heights, "--quiet")
        for error in errors:
            ours = json_of(build / "tests/bench/mesh_surface", folder, error)
            counts, seconds = zip(ours, *json_of("node", HERE / "meshers/mesh.mjs", heights, error))
            export = [program, "export", folder, "-t", "mesh", "--max-error", error, "--jobs", 1]
            whole = measure(*export, before=lambda: remove(folder / "mesh")).cpu_seconds
            cells = [*(f"{n:,}" for n in counts), *(f"{s:.2f}" for s in (*seconds, whole))]
            print(f"| {name} | {error} m | {' | '.join(cells)} |", flush=True)
        remove(folder)
    heights.unlink()


def mesh_large(build: Path, scratch: Path) -> None:
    """The edit raises a pad of 40 m by a metre."""
    program, folder, pad = build / "terrabake", scratch / "meshed", scratch / "pad.csv"
    pad.write_text('WKT,id\n"POLYGON((500 500,540 500,540 540,500 540,500 500))",1\n')
    print(f"\n| {LARGE_SIDE} x {LARGE_SIDE} | CPU s | Peak MB | MB |\n|---|---|---|---|")
    for height, step in ((60, "all"), (61, "an edit")):
        shape = f"pad={pad},height={height}"
        measure_once(program, "generate", "--size", LARGE_SIDE, "--shape", shape, "-o", folder)
        for target, tile in (("mesh", 1025), ("3d-tiles", 257)):
            options = ["-t", target, "--tile", tile, "--max-error", 2, "--jobs", 16, "--quiet"]
            cost = measure_once(program, "export", folder, *options)
            size = size_of(folder / target) / 1e6
            cells = f"{cost.cpu_seconds:.1f} | {cost.megabytes:.0f} | {size:.0f}"
            print(f"| {target}, {step} | {cells} |", flush=True)
    remove(folder)


def main(build: Path, scratch: Path) -> None:
    subprocess.run([ROOT / "scripts/install-packages", "clients"], check=True)
    subprocess.run([HERE / "meshers/install"], check=True)
    compare(build, scratch)
    mesh_large(build, scratch)
