"""draw.py [NAME...]: draws the manual's pictures into docs/images, from its own examples."""

import contextlib
import re
import shutil
import sys
import tempfile
from pathlib import Path

import diagrams
from godot_project import godot, import_assets
from manual import run_examples
from PIL import Image, ImageDraw, ImageFont
from support import ROOT, SAMPLE, run

WIDTH = 760


def save(name: str, picture: Image.Image, width: int = WIDTH) -> None:
    """With a palette, which takes a third of the bytes."""
    picture = picture.convert("RGB")
    picture.thumbnail((width, width), Image.Resampling.LANCZOS)
    palette = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    palette.save(ROOT / f"docs/images/{name}.png", optimize=True)


def view(terrain: str, *options: object) -> Image.Image:
    run("preview", terrain, "--camera", "3d", "--no-legend", "-o", "view.png", *options)
    return Image.open("view.png").convert("RGB")


def labelled(views: dict[str, Image.Image], columns: int) -> Image.Image:
    width, height = (max(side) for side in zip(*(part.size for part in views.values())))
    backdrop = next(iter(views.values())).getpixel((0, 0))
    sheet = Image.new("RGB", (columns * width, len(views) // columns * height), backdrop)
    font = ImageFont.truetype("DejaVuSans.ttf", 18)
    for i, (label, part) in enumerate(views.items()):
        x, y = i % columns * width, i // columns * height
        sheet.paste(part, (x, y))
        ImageDraw.Draw(sheet).text((x + 14, y + height - 34), label, "white", font)
    return sheet


def godot_guide() -> None:
    run_examples("docs/guides/godot.md")
    with contextlib.chdir("first-terrain"):
        save("guide-hills", Image.open("hills.png"), 480)
        save("guide-valley", Image.open("valley.png"))
        save("guide-road", Image.open("road.png"))
    with contextlib.chdir("first-terrain/game"):
        import_assets()
        godot("--write-movie", "frame.png", "--quit-after", "4")
        save("guide-walk", Image.open("frame00000003.png"))


def unity_unreal_guide() -> None:
    run_examples("docs/guides/unity-unreal.md")
    views = {}
    for name in ("height.png", "rock.png", "snow.png"):
        source = Image.open(f"art/{name}")
        if source.mode != "L":
            source = source.point(lambda value: value / 257).convert("L")
        views[name] = Image.new("RGB", (252, 290), diagrams.BACKDROP)
        views[name].paste(source.resize((240, 240), Image.Resampling.LANCZOS), (6, 6))
    save("guide-pngs", labelled(views, 3))
    save("guide-mountains", Image.open("mountains.png"))


def ci_guide() -> None:
    run_examples("docs/guides/ci.md")
    save("guide-diff", Image.open("studio/changes.png"), 480)


def renderer_guide() -> None:
    run_examples("docs/guides/renderer.md")
    source = Path("renderer/triangles.c").read_text()
    east, south = (float(re.findall(rf"\.{axis} = (\d+)", source)[0]) for axis in ("east", "south"))
    nodes = diagrams.nodes_from_above(Path("renderer/ground.obj").read_text(), (east, south))
    save("guide-nodes", nodes, 620)


def terms() -> None:
    save("terms", diagrams.terms(), 960)


def eroded() -> None:
    run_examples("docs/guides/godot.md")
    views = {}
    for surface in ("smooth", "eroded"):
        run("build", "first-terrain/valley.recipe.json", "--enlarge", surface, "-o", "valley")
        views[f"--enlarge {surface}"] = view("valley", "--bearing", 240, "--pixels", 640)
    save("eroded", labelled(views, 2), 1280)


def presets() -> None:
    views = {}
    for preset in ("temperate", "alpine", "desert", "highland"):
        run("build", SAMPLE, "--rules", preset, "-o", preset)
        views[preset] = view(preset, "--pixels", 440, "--exaggeration", 2.5)
    save("presets", labelled(views, 2), 880)


GUIDES = (godot_guide, unity_unreal_guide, ci_guide, renderer_guide)
DRAWINGS = {draw.__name__: draw for draw in (*GUIDES, terms, eroded, presets)}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or DRAWINGS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            shutil.copytree(ROOT / "samples", "samples")
            DRAWINGS[chosen]()
