"""What a warm cache saves, and what shards cost, in processor time. SHARDS_SIDE sets the size."""

import json
import os
import subprocess
from pathlib import Path

from measure import Cost, measure_once, remove, size_of, terrain

SHARDS = 8


def describe(name: str, costs: list[Cost], whole: Cost) -> None:
    seconds = [cost.cpu_seconds for cost in costs]
    longest = f", the longest {max(seconds):.2f} s" if len(costs) > 1 else ""
    print(
        f"  {name:<14} {sum(seconds):6.2f} s, {sum(seconds) / whole.cpu_seconds:.2f}x{longest},"
        f" {max(cost.megabytes for cost in costs):.0f} MB",
        flush=True,
    )


def compare(program: Path, scratch: Path, options: dict[str, object]) -> None:
    recipe, out, cache = scratch / "shards.json", scratch / "sharded", scratch / "shards-cache"
    recipe.write_text(json.dumps({**options, "output": out.name, "cache": cache.name}))
    alone = scratch / "alone.json"
    alone.write_text(json.dumps({**options, "output": out.name}))
    remove(out)
    remove(cache)
    whole = measure_once(program, "build", alone)
    expected = (out / "terrain.json").read_text()  # it has every file's hash
    describe("one process", [whole], whole)
    remove(out)

    plan = subprocess.check_output([program, "plan", recipe, "--shards", str(SHARDS), "--json"])
    rounds = [
        [measure_once(program, *step) for step in steps] for steps in json.loads(plan)["rounds"]
    ]
    assert (out / "terrain.json").read_text() == expected
    for number, costs in enumerate(rounds[:-1]):
        describe(f"round {number + 1}", costs, whole)
    describe("last step", rounds[-1], whole)
    describe("all steps", sum(rounds, []), whole)
    print(f"  {size_of(cache) / 1e6:.0f} MB in the cache, {size_of(out) / 1e6:.0f} MB of terrain")
    remove(out)
    describe("a warm cache", [measure_once(program, "build", recipe)], whole)
    subprocess.run([program, "check", out, "--quiet"], check=True)
    remove(out)
    remove(cache)


def main(build: Path, scratch: Path) -> None:
    side = int(os.environ.get("SHARDS_SIDE", 16385))
    dem, _, first, _, second = (str(Path(word).resolve()) for word in terrain(scratch, side))
    print(f"{side}, the benchmark terrain:")
    compare(build / "terrabake", scratch, {"sources": [dem], "weights": [first, second]})
    print(f"{side // 2 + 1}, generated, eroded and painted by rules:")
    compare(build / "terrabake", scratch, {"generate": True, "size": side // 2 + 1, "erode": 0.5})
