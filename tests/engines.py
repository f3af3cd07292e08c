"""Readers of the engines' formats, written from their descriptions and sharing no product code."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np
import zstandard
from support import run, write_sources


def import_terrain(tmp_path, heights, weights, *options):
    """Give the folder of an imported terrain."""
    sources = write_sources(tmp_path / "sources", heights, weights)
    run("import", *sources, "--alpha", "layer", *options, "-o", tmp_path / "terrain")
    return tmp_path / "terrain"


def export(terrain, target, *options, code=0):
    """Give the --json report, with the target's own keys at the top."""
    done = run("export", terrain, "--target", target, *options, "--json", code=code)
    report = json.loads(done.stdout)
    return {**report, **report.get("targets", {}).get(target, {})}


class Cursor:
    def __init__(self, data, at=0):
        self.data, self.at = data, at

    def take(self, size):
        assert self.at + size <= len(self.data)
        self.at += size
        return self.data[self.at - size : self.at]

    def numbers(self, codes):
        return struct.unpack("<" + codes, self.take(struct.calcsize("<" + codes)))

    def u32(self):
        return self.numbers("I")[0]

    def text(self):
        return self.take(self.u32()).rstrip(b"\0").decode()


# Godot values that are plain numbers, by tag. They are read as (tag, numbers).
PLAIN = {1: "", 2: "I", 3: "i", 4: "f", 10: "2f", 17: "12f", 24: "2I", 45: "2i"}


def read_value(cursor):
    tag = cursor.u32()
    if tag == 5:
        return cursor.text()
    if tag == 26:
        return dict((read_value(cursor), read_value(cursor)) for _ in range(cursor.u32()))
    if tag == 30:
        return [read_value(cursor) for _ in range(cursor.u32())]
    if tag == 31:
        size = cursor.u32()
        return cursor.take(size + -size % 4)[:size]
    if tag == 36:
        return (tag, cursor.numbers(f"{4 * cursor.u32()}f"))
    return (tag, cursor.numbers(PLAIN[tag]))


def packed_text(text):
    return struct.pack("<I", len(text.encode()) + 1) + text.encode() + b"\0"


def packed_value(value):
    if isinstance(value, str):
        return struct.pack("<I", 5) + packed_text(value)
    if isinstance(value, dict):
        items = (packed_value(part) for pair in value.items() for part in pair)
        return struct.pack("<2I", 26, len(value)) + b"".join(items)
    if isinstance(value, list):
        return struct.pack("<2I", 30, len(value)) + b"".join(map(packed_value, value))
    if isinstance(value, bytes):
        return struct.pack("<2I", 31, len(value)) + value + bytes(-len(value) % 4)
    tag, numbers = value
    if tag == 36:
        return struct.pack(f"<2I{len(numbers)}f", tag, len(numbers) // 4, *numbers)
    return struct.pack("<I" + PLAIN[tag], tag, *numbers)


def read_resource(path):
    """The records of a compressed Godot resource, as (class, properties); the main one is last."""
    file = Cursor(Path(path).read_bytes())
    magic, method, block, length = file.numbers("4s3I")
    assert (magic, method) == (b"RSCC", 2)
    sizes = file.numbers(f"{length // block + 1}I")
    unpack = zstandard.ZstdDecompressor().decompressobj
    body = Cursor(b"".join(unpack().decompress(file.take(size)) for size in sizes))
    assert file.data[file.at :] == b"RSCC" and len(body.data) == length
    assert body.numbers("5I")[:3] == (0, 0, 4) and body.text() == "Terrain3DRegion"
    body.take(8 + 4 + 8 + 44)
    names = [body.text() for _ in range(body.u32())]
    assert body.u32() == 0
    table = [(body.text(), *body.numbers("Q")) for _ in range(body.u32())]
    assert len({name for name, _ in table}) == len(table)
    records = []
    for _, offset in table:
        assert body.at == offset
        kind = body.text()
        records.append((kind, {names[body.u32()]: read_value(body) for _ in range(body.u32())}))
    assert body.data[body.at :] == b"RSRC"
    return records


def write_resource(path, records, container="zstd", version=5):
    """Save records as the editor would, in 4 KiB blocks, or as a "plain" file."""
    names = sorted({name for _, properties in records for name in properties})
    head = struct.pack("<5I", 0, 0, 4, 4, version) + packed_text(records[-1][0])
    head += struct.pack("<QIq44xI", 0, 3, -1, len(names)) + b"".join(map(packed_text, names))
    head = (b"RSRC" if container == "plain" else b"") + head + struct.pack("<2I", 0, len(records))
    paths = [packed_text(f"local://id{index}") for index in range(len(records))]
    start, rest = len(head) + sum(len(text) + 8 for text in paths), b""
    for text, (kind, properties) in zip(paths, records):
        head += text + struct.pack("<Q", start + len(rest))
        rest += packed_text(kind) + struct.pack("<I", len(properties))
        for name, value in properties.items():
            rest += struct.pack("<I", names.index(name)) + packed_value(value)
    body = head + rest + b"RSRC"
    if container != "plain":
        pack = zstandard.compress if container == "zstd" else zlib.compress
        blocks = [pack(body[at : at + 4096]) for at in range(0, len(body) + 1, 4096)]
        numbers = [2 if container == "zstd" else 1, 4096, len(body), *map(len, blocks)]
        body = b"RSCC" + struct.pack(f"<{len(numbers)}I", *numbers) + b"".join(blocks) + b"RSCC"
    Path(path).write_bytes(body)


def region_image(records, name):
    """The dictionary of one of a region's images; changing it changes the records."""
    return records[records[-1][1][f"{name}_map"][1][1]][1]["data"]


def read_region(path):
    """A region's properties, and its maps as "height", "control" and "color"."""
    records = read_resource(path)
    region = dict(records[-1][1])
    side = region["region_size"][1][0]
    for name, texel in {"height": "<f4", "control": "<u4", "color": "4u1"}.items():
        image = region_image(records, name)
        assert image["width"] == image["height"] == (3, (side,))
        assert image["format"] == ("RGBA8" if name == "color" else "RFloat")
        assert image["mipmaps"][1][0] or len(image["data"]) == 4 * side * side
        texels = np.frombuffer(image["data"], texel, side * side)
        region[name] = texels.reshape(side, side, *texels.shape[1:])
    return region


def read_world(folder):
    """Each map of a rectangle of regions, joined, and the vertex (x, z) of its first texel."""
    regions = {
        (int(path.name[9:12].strip("_")), int(path.name[12:15].strip("_"))): read_region(path)
        for path in Path(folder).glob("terrain3d*.res")
    }
    xs, ys = (sorted(set(axis)) for axis in zip(*regions))
    world = {
        name: np.concatenate([np.concatenate([regions[x, y][name] for x in xs], 1) for y in ys])
        for name in ("height", "control", "color")
    }
    side = len(world["height"]) // len(ys)
    return world, (xs[0] * side, ys[0] * side)


def read_vixen(path):
    """Parse a .vxterrain to its last byte."""
    file = Cursor(Path(path).read_bytes())
    magic, version, tile, across, down, spacing, low, high = file.numbers("8s4i3f")
    assert (magic, version) == (b"VXTERRA1", 1)
    shape = (down * (tile - 1) + 1, across * (tile - 1) + 1)
    steps = np.frombuffer(file.take(2 * shape[0] * shape[1]), "<u2").reshape(shape)
    assert file.u32() == 0, "edit layers"
    names, planes = [], []
    for _ in range(file.u32()):
        names.append([file.text() for _ in range(4)][0])
        tiling, mode, _ = file.numbers("fif")
        assert tiling > 0 and mode in (0, 1, 2)
        file.text()
        planes.append(np.frombuffer(file.take(steps.size), "u1").reshape(shape))
    holes = np.zeros(shape, bool)
    places = np.frombuffer(file.take(8 * file.u32()), "<i4").reshape(-1, 2)
    holes[places[:, 1], places[:, 0]] = True
    assert file.at == len(file.data)
    return {
        "tile": tile,
        "spacing": spacing,
        "metres": low + steps * ((high - low) / 65535),
        "step": (high - low) / 65535,
        "names": names,
        "weights": np.array(planes),
        "holes": holes,
    }


# By DXGI number: the bytes of a texel or BC block, and the texels along its side.
DXGI = {61: (1, 1), 49: (2, 1), 28: (4, 1), 29: (4, 1), 56: (2, 1), 42: (4, 1), 41: (4, 1)}
DXGI.update({80: (8, 4), 83: (16, 4)})


def read_dds(path):
    """The bytes of each level of each layer of a DDS with the DX10 header."""
    file = Cursor(Path(path).read_bytes())
    words = file.numbers("37I")
    assert file.data[:4] == b"DDS " and file.data[84:88] == b"DX10"
    (size, unit), height, width = DXGI[words[32]], words[3], words[4]
    sizes = [(width >> level) * (height >> level) * size // unit**2 for level in range(words[7])]
    layers = [[file.take(size) for size in sizes] for _ in range(words[35])]
    assert file.at == len(file.data)
    return layers


def decode_bc(data, width, height):
    """BC4 or BC5 as rows x columns x channels, unrounded."""
    blocks = np.frombuffer(data, "<u8").reshape(height // 4, width // 4, -1)
    first, second = ((blocks >> np.uint64(shift) & np.uint64(255))[..., None] for shift in (0, 8))
    codes = blocks[..., None] >> np.arange(16, 64, 3, dtype="u8") & np.uint64(7)
    assert ((first > second) | (codes == 0)).all(), "only the eight-value mode is decoded here"
    share = np.array([0, 7, 1, 2, 3, 4, 5, 6])[codes] / 7
    texels = (first + (1.0 * second - first) * share).reshape(*blocks.shape, 4, 4)
    return texels.transpose(0, 3, 1, 4, 2).reshape(height, width, -1)
