"""Each engine's export, against GDAL writing the heights alone as a 16-bit PNG."""

from functools import partial
from pathlib import Path

from measure import measure, measure_once, remove, terrain

SIDE = 4096
EXPORTS = [
    "terrain3d",
    "terrain3d --fit-size 3840",
    "unity",
    "unreal",
    "unreal --fit pad",
    "vixen",
    "ogre",
    "atlas --container dds --array",
    "atlas --container dds --bc",
]


def main(build: Path, scratch: Path) -> None:
    program, folder, out = build / "terrabake", scratch / "export-terrain", scratch / "export-out"
    maps = ["--maps", "height,control,weights,normal"]
    measure_once(program, "build", *terrain(scratch, SIDE), *maps, "-o", folder)
    to_png = ["-of", "PNG", "-ot", "UInt16", "-scale", 0, 4000, 0, 65535]
    png = scratch / "export-height.png"
    gdal = measure_once("gdal_translate", *to_png, folder / "height.tif", png)
    print(f"{SIDE} x {SIDE}, 8 layers; GDAL's PNG takes {gdal.cpu_seconds:.2f} s of CPU\n")
    print("| Export | CPU s | Of GDAL's | Peak MB |\n|---|---|---|---|")
    for words in EXPORTS:
        command = [program, "export", folder, "-o", out, "--target", *words.split()]
        cost = measure(*command, runs=2, before=partial(remove, out))
        ratio = cost.cpu_seconds / gdal.cpu_seconds
        print(f"| `{words}` | {cost.cpu_seconds:.2f} | {ratio:.2f} | {cost.megabytes:.0f} |")
    remove(out)
    remove(folder)
