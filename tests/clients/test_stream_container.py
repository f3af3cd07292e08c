"""A stream, as npm's pmtiles reads it."""

import hashlib
import json
import subprocess
from pathlib import Path

from stream_files import Stream
from support import random_heights, run, write_tiff

SCRIPT = Path(__file__).resolve().parent / "maplibre/read_archive.mjs"


def test_pmtiles_finds_every_node():
    heights = random_heights(400, 300)
    heights[:40] = 0
    dem = write_tiff("dem.tif", heights)
    run("build", dem, "-t", "stream", "--node", 5, "--maps", "height", "-o", "t")
    stream = Stream("t/stream/terrain.pmtiles")
    wanted = {
        f"{stream.levels - 1 - key[0]}/{key[1]}/{key[2]}": hashlib.sha256(stream.stored(key))
        for key in stream.places
    }
    command = ["node", SCRIPT, "t/stream/terrain.pmtiles", "7/127/127", *wanted]
    read = json.loads(subprocess.check_output(command))
    assert read["tiles"] == {"7/127/127": None, **{k: v.hexdigest() for k, v in wanted.items()}}
    assert read["metadata"] == stream.metadata
    header = read["header"]
    assert [header[key] for key in ("minZoom", "maxZoom", "tileType")] == [0, 7, 0]
    assert header["leafDirectoryLength"] > 0 and header["clustered"]
    assert header["numTileContents"] < header["numAddressedTiles"] == len(wanted)
