"""Reading textured glTF meshes, and measuring them against every sample of a terrain."""

import io
import json
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

COMPONENTS = {5120: "i1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}


@dataclass
class Model:
    name: str
    points: np.ndarray  # in the file's own space, after the node's transform
    triangles: np.ndarray
    attributes: dict
    color: np.ndarray | None
    normal_map: np.ndarray | None


def split_glb(path):
    data = Path(path).read_bytes()
    length = struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def read_models(path, unpacked=None):
    """`unpacked` is the second buffer of a file that meshopt compresses."""
    gltf, binary = split_glb(path)

    def view_bytes(index):
        view = gltf["bufferViews"][index]
        start = view["byteOffset"]
        return (binary, unpacked)[view["buffer"]][start : start + view["byteLength"]]

    def values(index):
        accessor = gltf["accessors"][index]
        kind = np.dtype(COMPONENTS[accessor["componentType"]])
        rows = np.frombuffer(view_bytes(accessor["bufferView"]), kind)
        rows = rows.reshape(accessor["count"], -1)
        rows = rows[:, : 1 if accessor["type"] == "SCALAR" else int(accessor["type"][3])]
        return rows / np.iinfo(kind).max if accessor.get("normalized") else rows

    def picture(texture):
        if texture is None:
            return None
        image = gltf["images"][gltf["textures"][texture["index"]]["source"]]
        return np.asarray(Image.open(io.BytesIO(view_bytes(image["bufferView"]))))

    models = []
    for node in gltf["nodes"]:
        (primitive,) = gltf["meshes"][node["mesh"]]["primitives"]
        attributes = {name: values(index) for name, index in primitive["attributes"].items()}
        material = gltf["materials"][primitive["material"]]
        points = attributes["POSITION"].astype(float) * node.get("scale", 1)
        models.append(
            Model(
                node["name"],
                points + node.get("translation", 0),
                values(primitive["indices"]).reshape(-1, 3).astype(int),
                attributes,
                picture(material["pbrMetallicRoughness"].get("baseColorTexture")),
                picture(material.get("normalTexture")),
            )
        )
    return models


def on_grid(points, shape, spacing):
    """The columns and rows of points on a terrain that is centred on the origin."""
    places = points[:, [0, 2]] / spacing + (np.array(shape[::-1]) - 1) / 2
    assert np.abs(places - np.rint(places)).max() < 1e-3
    return np.rint(places).astype(int)


def twice_areas(places, triangles):
    """Positive for a triangle that faces up."""
    a, b, c = places[triangles.T]
    return (b - a)[:, 1] * (c - a)[:, 0] - (b - a)[:, 0] * (c - a)[:, 1]


def samples_in(places, triangles, offset=(0, 0)):
    """Each time that a triangle holds a sample moved by `offset`: x, y, its corners and weights."""
    corners = places[triangles]
    low = corners.min(1)
    sizes = corners.max(1) - low + 1
    counts = sizes.prod(1)
    which = np.repeat(np.arange(len(triangles)), counts)
    nth = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    at = low[which] + np.stack([nth % sizes[which, 0], nth // sizes[which, 0]], 1)
    towards = corners[which] - (at + np.array(offset))[:, None]
    weights = np.cross(towards[..., 1], towards[..., 0])
    held = (weights >= 0).all(1) & (weights.sum(1) > 0)
    weights = weights[held] / weights[held].sum(1, keepdims=True)
    return *at[held].T, triangles[which[held]], weights


def present_quads(holes):
    return ~(holes[:-1, :-1] | holes[1:, :-1] | holes[:-1, 1:] | holes[1:, 1:])


def measure(models, heights, spacing, holes=None):
    """Check that the models cover every quad but the holes' once, and give their largest error."""
    present = present_quads(np.zeros(heights.shape, bool) if holes is None else holes)
    covered, area, worst = np.zeros(heights.shape, int), 0, 0
    for model in models:
        places = on_grid(model.points, heights.shape, spacing)
        areas = twice_areas(places, model.triangles)
        assert areas.min() > 0, "a triangle is flipped or degenerate"
        assert len(np.unique(model.triangles)) == len(np.unique(places, axis=0)) == len(places)
        area += areas.sum()
        x, y, corners, weights = samples_in(places, model.triangles)
        surface = (model.points[corners, 1] * weights).sum(1)
        worst = max(worst, np.abs(surface - heights[y, x]).max())
        # No edge between samples passes through such a point.
        x, y, _, _ = samples_in(places, model.triangles, (2**-0.5, np.pi / 10))
        np.add.at(covered, (y, x), 1)
    assert np.array_equal(covered[:-1, :-1], present) and area == 2 * present.sum()
    return worst


def open_edges(models):
    """The edges, as pairs of points, that no other triangle has the other way round."""
    points = np.concatenate([model.points[model.triangles] for model in models])
    starts, ends = points.reshape(-1, 3), np.roll(points, -1, 1).reshape(-1, 3)
    edges = set(zip(map(tuple, starts), map(tuple, ends)))
    assert len(edges) == len(starts)
    return np.array([edge for edge in edges if edge[::-1] not in edges])


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def texels_at(picture, uv):
    """The texels whose middles the coordinates are at."""
    places = uv * picture.shape[1::-1] - 0.5
    assert np.abs(places - np.rint(places)).max() < 0.02
    return picture[tuple(np.rint(places).astype(int).T[::-1])]


def shade(model, places):
    """x, y, the colour and the normal at every sample, as the glTF specification has them drawn."""
    x, y, corners, weights = samples_in(places, model.triangles)
    normal, tangent, uv = (
        (model.attributes[name][corners] * weights[..., None]).sum(1)
        for name in ("NORMAL", "TANGENT", "TEXCOORD_0")
    )
    normal, along = unit(normal), unit(tangent[:, :3])
    frame = np.stack([along, np.cross(normal, along) * tangent[:, 3:], normal], 1)
    parts = texels_at(model.normal_map, uv) / 127.5 - 1
    return x, y, texels_at(model.color, uv), unit((frame * parts[..., None]).sum(1))


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip((unit(a) * unit(b)).sum(-1), -1, 1)))


def true_normals(heights, spacing):
    south, east = np.gradient(heights.astype(float), spacing)
    return unit(np.stack([-east, np.ones_like(east), -south], -1))
