"""PNG rows under every filter and pixel size, however their chunks are cut, and when damaged."""

import struct
import zlib

import numpy as np
import pytest
from import_support import png_chunk
from support import read_raster


def filtered_rows(pixels, filters):
    """By the PNG specification's own words."""
    size = pixels.itemsize * pixels.shape[2]
    rows = pixels.astype(pixels.dtype.newbyteorder(">")).view("u1").reshape(len(pixels), -1)
    padded = np.pad(rows.astype(int), ((1, 0), (size, 0)))
    left, up, corner = padded[1:, :-size], padded[:-1, size:], padded[:-1, :-size]
    near = np.stack([left, up, corner])
    paeth = np.choose(abs(left + up - corner - near).argmin(0), near)
    guess = np.choose(filters[:, None], [0 * left, left, up, (left + up) // 2, paeth])
    return np.column_stack([filters, rows - guess]).astype("u1")


def write(path, pixels, stream, chunk_size):
    height, width, bands = pixels.shape
    colours = [0, 4, 2, 6][bands - 1]
    header = struct.pack(">2I5B", width, height, 8 * pixels.itemsize, colours, 0, 0, 0)
    parts = [b"", *(stream[at : at + chunk_size] for at in range(0, len(stream), chunk_size))]
    chunks = [(b"IHDR", header), *((b"IDAT", part) for part in parts), (b"IEND", b"")]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks))
    return path


def picture(width, bands, kind):
    """Half noise and half a few values, among which Paeth's ties are common."""
    random = np.random.default_rng(width)
    pixels = random.integers(0, np.iinfo(kind).max, (75, width, bands), kind, endpoint=True)
    pixels[::2] %= 5
    pixels[40:] %= 7
    return pixels, filtered_rows(pixels, random.integers(0, 5, 75))


@pytest.mark.parametrize("kind", ["u1", "u2"])
@pytest.mark.parametrize(
    "bands,width,chunk_size", [(1, 4500, 8192), (2, 2, 1), (3, 33, 7), (4, 1100, 10**7)]
)
def test_every_filter(tmp_path, importer, kind, bands, width, chunk_size):
    pixels, rows = picture(width, bands, kind)
    dem = write(tmp_path / "dem.png", pixels, zlib.compress(rows, 1), chunk_size)
    assert np.array_equal(read_raster(dem).reshape(bands, 75, width), pixels.transpose(2, 0, 1))
    for band in {0, bands - 1} if bands % 2 else {bands - 2, bands - 1}:
        found = importer(dem, "--band", band + 1, "--units=m", "--jobs=2", "--voids=0")
        shown = pixels[..., -1] > 0 if bands % 2 == 0 and band < bands - 1 else ...
        assert np.array_equal(found[shown], pixels[..., band][shown])


@pytest.mark.parametrize("fault", ["bit", "rows", "stream", "filter", "deflate"])
def test_damage_is_refused(tmp_path, importer, fault):
    pixels, rows = picture(4500, 1, "u2")
    rows[70, 0] = 5 if fault == "filter" else rows[70, 0]
    stream = zlib.compress(rows[:-1] if fault == "rows" else rows, 0)
    broken = {"stream": stream[:-100], "deflate": stream[:2] + b"\7" + stream[3:]}
    stream = broken.get(fault, stream)
    dem = write(tmp_path / "dem.png", pixels, stream + bytes(99999 * (fault == "bit")), 10**7)
    if fault == "bit":  # only the CRC, far past the last row, tells
        saved = bytearray(dem.read_bytes())
        saved[1000] ^= 1
        dem.write_bytes(saved)
    assert "damaged PNG" in importer.refusal(dem, "--units=m", "--jobs=2")
