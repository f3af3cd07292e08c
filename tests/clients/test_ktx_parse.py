"""Atlas pages, read by ktx-parse."""

import base64
import json
import subprocess
from pathlib import Path

import pytest
import zstandard
from support import random_heights, random_weights, read_ktx2, run, write_sources, write_tiff

FORMATS = {
    "height": (70, [16]),
    "weights0": (37, [8] * 4),
    "normal": (16, [8, 8]),
    "holes": (9, [8]),
    "color": (43, [8] * 4),
}
CONTROL = {"float": (100, [32]), "uint": (98, [32]), "rgba8": (37, [8] * 4)}


@pytest.mark.parametrize(
    "storage, compress", [("float", "fast"), ("uint", "none"), ("rgba8", "best")]
)
def test_ktx_parse_reads_every_page_and_writes_it_back_the_same(storage, compress):
    weights = random_weights(100, 45, 4)
    inputs = write_sources("in", random_heights(100, 45), weights)
    inputs += ["--color", write_tiff("c.tif", weights), "--holes", write_tiff("h.tif", weights[0])]
    options = [
        "--block",
        16,
        "--page",
        64,
        "--maps",
        "all",
        "--control-storage",
        storage,
        "--compress",
        compress,
    ]
    run("build", *inputs, *options, "-o", "t")
    pages = sorted(Path("t/atlas").glob("*.ktx2"))
    described = subprocess.check_output(
        ["node", Path(__file__).parent / "ktx" / "describe.mjs", *pages]
    )
    assert len(pages) == 12
    for page, file in zip(pages, json.loads(described), strict=True):
        vk_format, bits = {**FORMATS, "control": CONTROL[storage]}[page.name.split("_")[0]]
        assert file["writtenAgainIsTheSame"] and file["vkFormat"] == vk_format
        assert [
            sample["bitLength"] + 1 for sample in file["dataFormatDescriptor"][0]["samples"]
        ] == bits
        assert (file["pixelWidth"], file["pixelHeight"]) == (48 if "_1_0" in page.name else 64, 48)
        for stored, texels in zip(
            map(base64.b64decode, file["levels"]), read_ktx2(page), strict=True
        ):
            if compress != "none":
                frame = zstandard.ZstdDecompressor().decompressobj()
                stored = frame.decompress(stored)
                assert frame.eof and not frame.unused_data
            assert stored == texels.tobytes()
