"""A build from three PNGs, beside libpng decoding them and doing nothing else."""

import os
from pathlib import Path

from measure import measure, remove, terrain

SIDE = 8193


def main(build: Path, scratch: Path) -> None:
    sources, out = terrain(scratch, SIDE, png=True), scratch / "ours"
    decoder = build / "tests" / "bench" / "decode_png"
    alone = [measure(decoder, word).seconds for word in sources if word != "--weights"]
    command = [build / "terrabake", "build", *sources, "--height-range", "0:3000", "-o", out]
    ours = measure(*command, "--spacing", 1, before=lambda: remove(out)).seconds
    print(
        f"{SIDE} from PNGs on {len(os.sched_getaffinity(0))} cores: {ours:.2f} s;"
        f" {ours / sum(alone):.2f}x decoding them in turn ({sum(alone):.2f} s),"
        f" {ours / max(alone):.2f}x decoding the slowest ({max(alone):.2f} s)"
    )
    remove(out)
