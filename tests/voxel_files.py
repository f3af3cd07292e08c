"""Reading the files of the voxels target, from their specifications."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np

AIR, WATER, STONE, DIRT, GRASS, SAND, TRUNK, LEAVES = range(8)


def read_glb(path):
    """For each material's name: triangles x 3 x 3 positions in the world, and the same normals."""
    data = Path(path).read_bytes()
    magic, _, total, length = struct.unpack_from("<4sIII", data)
    assert (magic, total) == (b"glTF", len(data))
    gltf = json.loads(data[20 : 20 + length])

    def read(index):
        accessor = gltf["accessors"][index]
        view = gltf["bufferViews"][accessor["bufferView"]]
        start = 28 + length + view.get("byteOffset", 0) + accessor["byteOffset"]
        if accessor["type"] == "SCALAR":
            return np.frombuffer(data, "<u4", accessor["count"], start).reshape(-1, 3)
        return np.ndarray((accessor["count"], 3), "<f4", data, start, (view["byteStride"], 4))

    (node,) = gltf["nodes"]
    parts = {}
    for primitive in gltf["meshes"][node["mesh"]]["primitives"]:
        indices, attributes = read(primitive["indices"]), primitive["attributes"]
        positions = read(attributes["POSITION"]) + np.array(node["translation"])
        name = gltf["materials"][primitive["material"]]["name"]
        parts[name] = positions[indices], read(attributes["NORMAL"])[indices]
    return parts


def read_blocks(folder, shape):
    """The block numbers and solid masks of a whole world, indexed [x, y, z]."""
    padded = (-(-shape[0] // 16) * 16, shape[1], -(-shape[2] // 16) * 16)
    blocks, solid = np.zeros(padded, "u1"), np.zeros(padded, bool)
    for path in Path(folder).glob("*.blocks"):
        data = path.read_bytes()
        magic, version, side, first_x, first_z, across, down = struct.unpack_from("<8s6I", data)
        assert (magic, version, side) == (b"TBVOXELS", 1, 16)
        for i in range(across * down):
            offset, size, base, levels = struct.unpack_from("<QIHH", data, 32 + 16 * i)
            stored = np.frombuffer(size and zlib.decompress(data[offset:][:size]) or b"", "u1")
            numbers, mask = np.split(stored, [256 * levels])
            mask = np.unpackbits(mask, bitorder="little")
            x, z = 16 * (first_x + i % across), 16 * (first_z + i // across)
            for world, below, chunk in ((blocks, STONE, numbers), (solid, True, mask)):
                columns = world[x : x + 16, :, z : z + 16]
                columns[:, :base] = below
                columns[:, base : base + levels] = chunk.reshape(-1, 16, 16).transpose(2, 0, 1)
    assert not blocks[shape[0] :].any() and not blocks[:, :, shape[2] :].any()
    return blocks[: shape[0], :, : shape[2]], solid[: shape[0], :, : shape[2]]
