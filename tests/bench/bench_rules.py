"""What painting by rule costs beside importing given masks, and what previews cost."""

from pathlib import Path

from measure import measure, remove, terrain

SIDES = (2048, 4096)


def main(build: Path, scratch: Path) -> None:
    program, folder = build / "terrabake", scratch / "rules"
    dem, *masks = terrain(scratch, SIDES[-1])
    paints = {"8 given masks": masks, "one plain layer": ["--paint", "ground"]}
    paints |= {name: ["--rules", name] for name in ("temperate", "alpine", "desert")}
    importing = [program, "import", dem, "-o", folder, "--quiet"]
    costs = {
        name: measure(*importing, *options, before=lambda: remove(folder))
        for name, options in paints.items()
    }
    for name, cost in costs.items():
        print(
            f"import, {name:15} {cost.cpu_seconds:5.2f} s of CPU, {cost.megabytes:4.0f} MB: "
            f"{cost.cpu_seconds / costs['8 given masks'].cpu_seconds:.2f}x that of the masks"
        )
    for side in SIDES:
        remove(folder)
        built = measure(program, "build", *terrain(scratch, side), "-o", folder, "--quiet", runs=1)
        for view, name in [("plan", "p.png"), ("3d", "p.png"), (None, "p.html")]:
            options = ["--camera", view] if view else []
            cost = measure(program, "preview", folder, *options, "-o", folder / name, runs=1)
            print(
                f"preview {side}, {view or 'page':4} {cost.cpu_seconds:5.2f} s of CPU, "
                f"{cost.megabytes:4.0f} MB: {cost.cpu_seconds / built.cpu_seconds:.2f}x its build"
            )
    remove(folder)
