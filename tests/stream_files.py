"""Streams, read as docs/stream.md describes them, and through the header that comes with them."""

import ctypes as c
import gzip
import json
import struct
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np

MAPS = ["height", "control", "weights", "normal", "holes", "color"]
HEAD = struct.Struct("<4sIIHBBdf15f6IQI")


def varints(data):
    value = shift = 0
    for byte in data:
        value, shift = value | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield value
            value = shift = 0


def tile_of(number):
    """Zoom, x and y from a PMTiles id."""
    zoom = x = y = 0
    while number >= 4**zoom:
        number, zoom = number - 4**zoom, zoom + 1
    for size in (1 << bit for bit in range(zoom)):
        east = number >> 1 & 1
        south = (number ^ east) & 1
        if not south:
            x, y = (size - 1 - y, size - 1 - x) if east else (y, x)
        x, y, number = x + size * east, y + size * south, number >> 2
    return zoom, x, y


def decode(data):
    """A node's head, and each of its maps."""
    magic, width, height, side, _, _, spacing, step, *rest = HEAD.unpack_from(data)
    assert magic == b"TBN1"
    bounds = np.reshape(rest[:15], (5, 3))
    node = SimpleNamespace(bounds=bounds[0], children=bounds[1:], hash=rest[21])
    at = HEAD.size
    for name, size in zip(MAPS, rest[15:21]):
        planes = np.frombuffer(gzip.decompress(data[at : at + size]), "u1").reshape(-1, side, side)
        at += size
        if name != "height":
            planes = np.cumsum(planes, 1, dtype="u1")
        if name in ("height", "control"):
            planes = sum(plane.astype("i8") << 8 * i for i, plane in enumerate(planes))
        if name == "height":
            steps = np.cumsum(np.cumsum((planes >> 1) ^ -(planes & 1), 0), 1) % 2**32
            planes = (node.bounds[0] + steps * step).astype("f4")
        setattr(node, name, planes if size else None)
    assert at == len(data)
    return node


class Stream:
    def __init__(self, path):
        self.data = data = Path(path).read_bytes()
        root, metadata, self.leaves, self.tiles = np.reshape(
            struct.unpack_from("<8Q", data, 8), (4, 2)
        ).tolist()
        self.metadata = json.loads(gzip.decompress(data[metadata[0] : sum(metadata)]))
        self.levels, self.side = self.metadata["levels"], self.metadata["node"]
        self.places = {}  # (level, x, y): (offset, size)
        self.read_directory(*root)

    def read_directory(self, start, length):
        count, *numbers = varints(gzip.decompress(self.data[start : start + length]))
        number = end = 0
        for delta, run, size, offset in zip(*np.reshape(numbers, (4, count)).tolist()):
            number, offset = number + delta, offset - 1 if offset else end
            end = offset + size
            if not run:
                self.read_directory(self.leaves[0] + offset, size)
            for zoom, x, y in map(tile_of, range(number, number + run)):
                self.places[self.levels - 1 - zoom, x, y] = (self.tiles[0] + offset, size)

    def stored(self, key):
        offset, size = self.places[key]
        return self.data[offset : offset + size]

    def node(self, key):
        return decode(self.stored(key))

    def samples(self, key):
        """The terrain's rows and columns on which a node's vertices lie."""
        level, x, y = key
        width, height = self.metadata["size"]
        along = np.arange(self.side)
        rows = np.minimum((y * (self.side - 1) + along) << level, height - 1)
        return rows, np.minimum((x * (self.side - 1) + along) << level, width - 1)


def surface(heights, rows, columns, y, x):
    """The height at y, x on the triangles through vertices at those rows and columns."""
    (rows, j), (columns, i) = (np.unique(axis, return_index=True) for axis in (rows, columns))
    heights = heights[np.ix_(j, i)].astype("f8")
    j = np.clip(np.searchsorted(rows, y, "right") - 1, 0, len(rows) - 2)
    i = np.clip(np.searchsorted(columns, x, "right") - 1, 0, len(columns) - 2)
    v, u = (y - rows[j]) / np.diff(rows)[j], (x - columns[i]) / np.diff(columns)[i]
    third = np.where(u >= v, heights[j, i + 1], heights[j + 1, i])
    low, high = np.minimum(u, v), np.maximum(u, v)
    return (1 - high) * heights[j, i] + (high - low) * third + low * heights[j + 1, i + 1]


READ = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_uint64, c.c_size_t, c.c_void_p)
READY = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_int, c.c_int, c.c_int)


class Camera(c.Structure):
    _fields_ = [(name, c.c_double) for name in ("east", "south", "height", "focal", "pixels")]
    _fields_ += [("is_ready", READY), ("user", c.c_void_p)]


class Choice(c.Structure):
    _fields_ = [(name, c.c_int) for name in ("level", "x", "y")]
    _fields_ += [(name, c.c_float) for name in ("low", "high", "error", "morph", "skirt")]

    @property
    def key(self):
        return self.level, self.x, self.y


def compile_reader(folder, library):
    """The terrabake_stream.h of an export, as strict C99."""
    strict = "-std=c99 -pedantic -Wall -Wextra -Wshadow -Werror -O1 -shared -fPIC".split()
    source = ["-DTBS_IMPLEMENTATION", "-x", "c", Path(folder) / "terrabake_stream.h"]
    subprocess.run(["cc", *strict, *source, "-o", library, "-lz", "-lm"], check=True)
    reader = c.CDLL(str(Path(library).resolve()))
    reader.tbs_open.restype = reader.tbs_describe.restype = c.c_void_p
    reader.tbs_error.restype, reader.tbs_metadata.restype = c.c_float, c.c_char_p
    for name in ("heights", "control", "height_at", "drawn_height_at"):
        getattr(reader, f"tbs_{name}").restype = c.c_bool
    return reader


class Opened:
    """Bytes, opened with that reader. What fails is None."""

    def __init__(self, reader, data, side):
        self.reader, self.side, self.bytes_read = reader, side, 0

        def read(_, offset, size, out):
            self.bytes_read += size
            return offset + size <= len(data) and bool(c.memmove(out, data[offset:][:size], size))

        self.callback = READ(read)
        self.file = c.c_void_p(reader.tbs_open(self.callback, None))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.tbs_close(self.file)

    def samples(self, name, key):
        out = np.empty((self.side, self.side), "f4" if name == "heights" else "u4")
        ok = getattr(self.reader, f"tbs_{name}")(self.file, *key, c.c_void_p(out.ctypes.data))
        return out if ok else None

    def select(self, east, south, height, focal, pixels, is_ready=None):
        ready = READY(lambda _, *key: is_ready(key)) if is_ready else READY()
        camera = c.byref(Camera(east, south, height, focal, pixels, ready))
        chosen = (Choice * self.reader.tbs_select(self.file, camera, None, 0))()
        assert self.reader.tbs_select(self.file, camera, chosen, len(chosen)) == len(chosen)
        return chosen

    def morphed(self, choice):
        heights = self.samples("heights", choice.key)
        terrain = c.c_void_p(self.reader.tbs_describe(self.file))
        self.reader.tbs_morph(terrain, c.byref(choice), c.c_void_p(heights.ctypes.data))
        return heights

    def height_at(self, on, east, south):
        """`on` is a level, or what select gave."""
        metres = c.c_float()
        place = c.c_double(east), c.c_double(south), c.byref(metres)
        if isinstance(on, int):
            found = self.reader.tbs_height_at(self.file, on, *place)
        else:
            found = self.reader.tbs_drawn_height_at(self.file, on, len(on), *place)
        return metres.value if found else None
