"""Baking a stream, against cutting an atlas from the same folder; and reading one node."""

import subprocess
from pathlib import Path

from measure import measure, measure_once, remove, size_of, terrain

SIDE = 8193


def main(build: Path, scratch: Path) -> None:
    program, folder = build / "terrabake", scratch / "stream-terrain"
    measure_once(program, "build", *terrain(scratch, SIDE), "-o", folder)

    def forget() -> None:
        remove(folder / "stream")
        for path in (folder / ".cache").glob("stream*"):
            path.unlink()

    print(f"{SIDE} x {SIDE}, 8 layers\n\n| Output | CPU s | Peak MB | MB |\n|---|---|---|---|")
    for name, command in {"atlas": ["mips"], "stream": ["export", "--target", "stream"]}.items():
        cost = measure(program, *command, folder, runs=2, before=forget)
        size = size_of(folder / name) / 1e6
        row = f"| {name} | {cost.cpu_seconds:.1f} | {cost.megabytes:.0f} | {size:.0f} |"
        print(row, flush=True)
    stream = folder / "stream/terrain.pmtiles"
    subprocess.run([build / "tests/bench/read_stream", stream], check=True)
    remove(folder)
