"""Timing a command, and the benchmark terrain to time it on."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float  # peak resident


def measure_once(*command: object) -> Cost:
    # GNU time, because a child of this process would count this process's memory as its own.
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", report.name, *map(str, command)]
        started = time.perf_counter()
        subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        user, system, kibibytes = map(float, report.read().split())
    return Cost(seconds, user + system, kibibytes * 1024 / 1e6)


def measure(*command: object, runs: int = 3, before: Callable[[], object] = lambda: None) -> Cost:
    """The quickest of several runs, with the highest peak. `before` sets up each, untimed."""
    costs = []
    for _ in range(runs):
        before()
        costs.append(measure_once(*command))
    best = min(costs, key=lambda cost: cost.seconds)
    return Cost(best.seconds, best.cpu_seconds, max(cost.megabytes for cost in costs))


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def terrain(scratch: Path, side: int, png: bool = False) -> list[str]:
    """Make the benchmark terrain, once, and give the arguments that import it."""
    folder = scratch / f"inputs-{side}{'-png' if png else ''}"
    if not (folder / "done").exists():
        make = [sys.executable, HERE / "make_inputs.py", side, folder, *["--png"] * png]
        subprocess.run(list(map(str, make)), check=True)
        (folder / "done").touch()
    dem, *masks = (
        str(folder / f"{name}.{'png' if png else 'tif'}")
        for name in ("dem", "weights0", "weights1")
    )
    return [dem, "--weights", masks[0], "--weights", masks[1]]


def real_dem() -> Path:
    """The corpus's mountains under `make bench CORPUS=DIR`, and otherwise the sample."""
    if os.environ.get("CORPUS"):
        return Path(os.environ["CORPUS"]) / "geotiff" / "sierra_1100.tif"
    return HERE.parents[1] / "samples" / "jacksboro.tif"


def real_terrain(build: Path, scratch: Path, side: int) -> list[str]:
    """Real ground, enlarged and painted by a preset, in files laid out as the benchmark's are."""
    folder = scratch / f"inputs-{side}-{real_dem().stem}"
    files = {"height": 3, "weights": 2}  # each with its predictor
    if not (folder / "done").exists():
        made = ["--size", side, "--rules", "alpine", "-o", folder / "made", "--quiet"]
        measure_once(build / "terrabake", "import", real_dem(), *made)
        for name, predictor in files.items():
            layout = f"-q -co TILED=YES -co COMPRESS=DEFLATE -co PREDICTOR={predictor}".split()
            paths = (at / f"{name}.tif" for at in (folder / "made", folder))
            measure_once("gdal_translate", *layout, "-co", "NUM_THREADS=ALL_CPUS", *paths)
        remove(folder / "made")
        (folder / "done").touch()
    return [str(folder / "height.tif"), "--weights", str(folder / "weights.tif")]
