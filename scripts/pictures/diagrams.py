"""The pictures that are drawn line by line. Each is made large, and shrinking it smooths it."""

import itertools

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Point = tuple[float, float]

BACKDROP, FAINT, GREY, WHITE = "#161b22", "#39424e", "#9aa5b1", "#f0f3f6"
ORANGE, YELLOW, GREEN, BLUE = "#f0925a", "#ecd06a", "#8cc97f", "#6fb3ec"
LEVELS = (ORANGE, YELLOW, GREEN, BLUE, "#b79ae8", GREY)
SCALE = 3


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        self.picture = Image.new("RGB", (width * SCALE, height * SCALE), BACKDROP)
        self.pen = ImageDraw.Draw(self.picture)

    def box(self, x: float, y: float, side: float, line: str, width: int, fill: str = "") -> None:
        half = width * SCALE / 2
        low = (x * SCALE - half, y * SCALE - half)
        high = ((x + side) * SCALE + half, (y + side) * SCALE + half)
        self.pen.rectangle((*low, *high), fill or None, line, width * SCALE)

    def grid(self, x: float, y: float, side: float, cells: int, line: str, width: int = 1) -> None:
        for i, j in itertools.product(range(cells), repeat=2):
            self.box(x + i * side / cells, y + j * side / cells, side / cells, line, width)

    def dot(self, x: float, y: float, radius: float, fill: str) -> None:
        corners = (x - radius, y - radius, x + radius, y + radius)
        self.pen.ellipse([SCALE * v for v in corners], fill)

    def dots(self, x: float, y: float, side: float, count: int, radius: float, fill: str) -> None:
        for i, j in itertools.product(range(count), repeat=2):
            self.dot(x + i * side / (count - 1), y + j * side / (count - 1), radius, fill)

    def text(self, x: float, y: float, words: str, fill: str = GREY, size: int = 15) -> None:
        font = ImageFont.truetype("DejaVuSans.ttf", size * SCALE)
        self.pen.text((x * SCALE, y * SCALE), words, fill, font, spacing=4 * SCALE)

    def label(self, start: Point, end: Point, word: str, fill: str) -> None:
        self.pen.line([SCALE * v for v in (*start, *end)], fill, SCALE)
        self.text(end[0] + 5, end[1] - 11, word, fill, 18)


def terms() -> Image.Image:
    """One terrain of 13 x 13 samples, with --block 4 --page 8, and with --node 5."""
    sheet = Sheet(960, 570)
    left, top, side = 30, 60, 192
    sheet.text(left, 18, "The terrain", WHITE, 20)
    sheet.grid(left, top, side, 12, FAINT)
    sheet.dots(left, top, side, 13, 2.5, GREY)
    sheet.box(left + side * 3 / 4, top + side / 4, side / 4, GREEN, 2)
    sheet.dot(left + side, top + 16, 5, ORANGE)
    sheet.label((left + side, top + 16), (left + side + 24, top + 16), "sample", ORANGE)
    sheet.label((left + side, top + 72), (left + side + 24, top + 72), "one block's", GREEN)
    sheet.text(left + side + 29, top + 83, "samples", GREEN, 18)
    sheet.text(left, top + side + 14, "13 x 13 samples")

    sheet.text(400, 18, "As an atlas, with --block 4 --page 8", WHITE, 20)
    for level, left, page in ((0, 400, 92), (1, 740, 46)):
        for i, j in itertools.product(range(2), repeat=2):
            x, y = left + i * (page + 8), top + j * (page + 8)
            sheet.grid(x, y, page, 8 >> level, FAINT)
            sheet.grid(x, y, page, 2, GREY)
        sheet.text(left, top + 2 * page + 22, f"level {level}", WHITE, 18)
    sheet.text(740, top + 140, "The same blocks, with\nhalf as many texels\nalong each side")
    right, texel = 400 + side, 92 / 8
    sheet.box(right - 46, top + 46, 46, GREEN, 2)
    sheet.box(right - texel, top + texel, texel, ORANGE, 1, ORANGE)
    sheet.box(right - 92, top + 100, 92, BLUE, 2)
    for word, down, colour in (("texel", 17, ORANGE), ("block", 69, GREEN), ("page", 146, BLUE)):
        sheet.label((right, top + down), (right + 24, top + down), word, colour)

    top, step = 356, 13
    sheet.text(30, top - 42, "As a stream, with --node 5", WHITE, 20)
    notes = ("every sample", "every second sample", "every fourth")
    for level, left in enumerate((30, 400, 740)):
        sheet.grid(left, top, 12 * step, 12 >> level, FAINT)
        reach = min(4 << level, 12) * step
        for edge in range(0, 12 * step, reach):
            for across in ((edge, 0, edge, 12 * step), (0, edge, 12 * step, edge)):
                ends = [SCALE * (v + (left, top)[i % 2]) for i, v in enumerate(across)]
                sheet.pen.line(ends, GREY, SCALE)
        sheet.box(left, top, 12 * step, GREY, 1)
        sheet.dots(left, top, 12 * step, (12 >> level) + 1, 2, GREY)
        corner = left + (12 * step - reach if level == 0 else 0)
        sheet.box(corner, top, reach, YELLOW, 2)
        sheet.dots(corner, top, reach, (reach // step >> level) + 1, 3, YELLOW)
        if level < 2:
            y = top + 19
            sheet.label((corner + reach, y), (left + 12 * step + 24, y), "node", YELLOW)
        sheet.text(left, top + 12 * step + 14, f"level {level}", WHITE, 18)
        sheet.text(left + 72, top + 12 * step + 17, notes[level])
    return sheet.picture


def nodes_from_above(obj: str, camera: Point) -> Image.Image:
    """The triangles of an OBJ file, lit from the north-west, in which each group is a node."""
    nodes = []
    for group in obj.split("g level_")[1:]:
        rows = [line.split() for line in group.splitlines()]
        vertices = np.array([row[1:] for row in rows if row[0] == "v"], float)
        faces = np.array([row[1:] for row in rows if row[0] == "f"], int)
        nodes.append((int(rows[0][0]), vertices[faces]))
    east, _, south = np.max([triangles.max((0, 1)) for _, triangles in nodes], 0)
    scale = 500 / south
    sheet = Sheet(round(east * scale) + 130, 520)
    for level, triangles in nodes:
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        lights = 0.68 - 0.6 * (normals[:, 0] + normals[:, 2]) / np.maximum(normals[:, 1], 1)
        colour = np.frombuffer(bytes.fromhex(LEVELS[level][1:]), "u1")
        corners = (triangles[:, :, ::2] * scale + 10) * SCALE
        for corner, light in zip(corners, lights.clip(0.3, 1)):
            sheet.pen.polygon(corner.ravel().tolist(), tuple(int(v) for v in colour * light))
        sheet.pen.rectangle([*corners.min((0, 1)), *corners.max((0, 1))], None, BACKDROP, 2)
    x, y = (10 + scale * metres for metres in camera)
    sheet.dot(x, y, 7, BACKDROP)
    sheet.dot(x, y, 5, WHITE)
    left = east * scale + 26
    sheet.dot(left + 7, 22, 5, WHITE)
    sheet.text(left + 24, 13, "camera", WHITE)
    for row, level in enumerate(sorted({level for level, _ in nodes})):
        sheet.box(left, 43 + 26 * row, 14, LEVELS[level], 1, LEVELS[level])
        sheet.text(left + 24, 41 + 26 * row, f"level {level}", WHITE)
    return sheet.picture
