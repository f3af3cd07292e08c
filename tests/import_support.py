"""Tiny source files, written byte by byte, and importing them."""

import struct
import zlib

import numpy as np
import pytest
from support import read_raster, run, run_json


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_png(path, array, chunks=b"", palette=None):
    """`array` is rows x columns (x channels) of u1 or u2."""
    array = np.asarray(array)
    channels = array.shape[2] if array.ndim == 3 else 1
    kind = 3 if palette else [0, 4, 2, 6][channels - 1]
    header = struct.pack(">IIBBBBB", *array.shape[1::-1], 8 * array.itemsize, kind, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(array.dtype.newbyteorder(">")).tobytes() for row in array)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + png_chunk(b"IHDR", header)
        + (png_chunk(b"PLTE", bytes(palette)) if palette else b"")
        + chunks
        + png_chunk(b"IDAT", zlib.compress(rows, 1))
        + png_chunk(b"IEND", b"")
    )
    return path


def write_exr(path, channels, origin=(0, 0)):
    """Uncompressed scanlines. `channels` is {name: rows x columns of u4, f2 or f4}."""

    def attribute(name, kind, data):
        return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(data)) + data

    names = sorted(channels)
    height, width = channels[names[0]].shape
    kinds = {name: ["uint32", "float16", "float32"].index(channels[name].dtype) for name in names}
    listed = b"".join(name.encode() + struct.pack("<xi4xii", kinds[name], 1, 1) for name in names)
    window = struct.pack("<4i", *origin, origin[0] + width - 1, origin[1] + height - 1)
    header = (
        b"\x76\x2f\x31\x01\2\0\0\0"
        + attribute("channels", "chlist", listed + b"\0")
        + attribute("compression", "compression", b"\0")
        + attribute("dataWindow", "box2i", window)
        + attribute("displayWindow", "box2i", window)
        + attribute("lineOrder", "lineOrder", b"\0")
        + attribute("pixelAspectRatio", "float", struct.pack("<f", 1))
        + attribute("screenWindowCenter", "v2f", bytes(8))
        + attribute("screenWindowWidth", "float", struct.pack("<f", 1))
        + b"\0"
    )
    rows = [b"".join(channels[name][y].tobytes() for name in names) for y in range(height)]
    rows = [struct.pack("<ii", origin[1] + y, len(row)) + row for y, row in enumerate(rows)]
    offsets = len(header) + 8 * height + len(rows[0]) * np.arange(height, dtype="<u8")
    path.write_bytes(header + offsets.tobytes() + b"".join(rows))
    return path


def write_dds(path, width, height, pixels, code=b"DX10", dxgi=0, bits=0, masks=(0, 0, 0, 0)):
    flags = 0x41 if bits else 0x4
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, height, width, 0, 0, 1)
    header += struct.pack("<2I4s5I", 32, flags, b"" if bits else code, bits, *masks)
    header += struct.pack("<5I", 0x1000, 0, 0, 0, 0)
    path.write_bytes(header + (struct.pack("<5I", dxgi, 3, 0, 1, 0) if dxgi else b"") + pixels)
    return path


def ramp(width, height, dtype="f4"):
    """A plane on which every corner differs."""
    y, x = np.mgrid[:height, :width]
    return (100 + 2 * x + 5 * y).astype(dtype)


class Importer:
    """Imports into one folder, keeping the last report."""

    def __init__(self, folder):
        self.out = folder / "terrain"
        self.report = None

    def __call__(self, *arguments):
        self.report = run_json("import", *arguments, "-o", self.out)
        return self.map("height")

    def map(self, name):
        return read_raster(self.out / f"{name}.tif")

    def weights(self, *arguments):
        """Rows x columns x layers."""
        heights = self(*arguments)
        return np.moveaxis(self.map("weights").reshape(-1, *heights.shape), 0, 2)

    def refusal(self, *arguments, code=3):
        return run("import", *arguments, "-o", self.out, code=code).stderr

    @property
    def layers(self):
        return [layer["name"] for layer in self.report["layers"]]

    @property
    def warnings(self):
        return {warning["id"]: warning["message"] for warning in self.report["warnings"]}

    @property
    def notes(self):
        return {note["id"]: note["message"] for note in self.report["notes"]}


@pytest.fixture
def importer(tmp_path):
    return Importer(tmp_path)
