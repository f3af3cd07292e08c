"""Meshes and tile sets, as three.js and 3d-tiles-renderer load and draw them."""

import base64
import io
import json
import subprocess
from pathlib import Path

import browser
import numpy as np
import pytest
from mesh_files import (
    degrees_between,
    measure,
    on_grid,
    read_models,
    shade,
    split_glb,
    true_normals,
)
from osgeo import gdal
from PIL import Image
from support import SAMPLE, random_heights, read_raster, run, write_tiff
from tilesets import EARTH_CENTRED, transform

HERE = Path(__file__).resolve().parent / "three"

START = """
const imports = {"three": "/three/build/three.module.js", "three/addons/": "/three/examples/jsm/"};
const map = Object.assign(document.createElement("script"), {type: "importmap"});
map.textContent = JSON.stringify({imports});
document.head.append(map);
const THREE = await import("three");
const renderer = new THREE.WebGLRenderer({preserveDrawingBuffer: true});
const scene = new THREE.Scene();
scene.background = new THREE.Color("magenta");
const job = JOB;
"""

NORMALS = """
const {GLTFLoader} = await import("three/addons/loaders/GLTFLoader.js");
const {MeshoptDecoder} = await import("three/addons/libs/meshopt_decoder.module.js");
const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
for (const path of job.paths)
    scene.add((await loader.loadAsync(path)).scene);
scene.traverse((node) => {
    if (node.isMesh && node.material.normalMap) {
        const {normalMap, normalScale} = node.material;
        node.material = new THREE.MeshNormalMaterial({normalMap, normalScale});
    }
});
const [east, south] = job.pixels.map((pixels) => pixels * job.spacing / 2);
const camera = new THREE.OrthographicCamera(-east, east, south, -south, 1, 2000);
camera.position.y = 1000;
camera.rotation.x = -Math.PI / 2;
renderer.setSize(...job.pixels);
renderer.render(scene, camera);
return renderer.domElement.toDataURL();
"""

VISIT = """
const {TilesRenderer} = await import("/3d-tiles-renderer/build/index.three.js");
const tiles = new TilesRenderer("/t/3d-tiles/tileset.json");
const camera = new THREE.PerspectiveCamera(50, 1.6, 10, 1e7);
const failures = [];
tiles.addEventListener("load-error", (event) => failures.push(`${event.url}: ${event.error}`));
tiles.errorTarget = 4;
tiles.setCamera(camera);
renderer.setSize(640, 400);
tiles.setResolutionFromRenderer(camera, renderer);
const vector = (parts) => new THREE.Vector3(...parts);
const sun = new THREE.DirectionalLight("white", 3);
sun.position.copy(vector(job.sun));
scene.add(tiles.group, sun, new THREE.AmbientLight("white", 0.5));
const seen = [];
for (const {eye, target, up} of job.views) {
    camera.position.copy(vector(eye));
    camera.up.copy(vector(up));
    camera.lookAt(vector(target));
    camera.updateMatrixWorld();
    for (let calm = 0; calm < 20 && !failures.length; calm++) {
        tiles.update();
        await new Promise((resolve) => setTimeout(resolve, 20));
        calm = tiles.visibleTiles.size && tiles.loadProgress === 1 ? calm : 0;
    }
    renderer.render(scene, camera);
    const ray = new THREE.Raycaster(vector(eye), vector(target).sub(vector(eye)).normalize());
    seen.push({
        files: [...tiles.visibleTiles].map((tile) => tile.content.uri),
        hit: ray.intersectObject(tiles.group)[0]?.point.toArray(),
        picture: renderer.domElement.toDataURL(),
    });
}
return {failures, seen};
"""


def evaluate(script, **job):
    script = START.replace("JOB", json.dumps(job)) + script
    return browser.evaluate(script, [".", HERE / "node_modules"])


def picture(url, name):
    image = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")
    image.save(name)
    return np.asarray(image)


def unpacked_models(path):
    subprocess.run(["node", HERE / "unpack.mjs", path, "unpacked.bin"], check=True)
    return read_models(path, Path("unpacked.bin").read_bytes())


@pytest.mark.parametrize("error, component", [(0.5, 5123), (0.003, 5126)])
def test_compressed_tiles_decode_within_the_error(error, component):
    """16 bits cannot hold the second's heights finely enough, so they stay floats."""
    heights = random_heights(150, 90)
    run("import", write_tiff("dem.tif", heights), "-o", "t")
    options = ["--max-error", error, "--tile", 100]
    run("export", "t", "-t", "mesh=plain", *options)
    run("export", "t", "-t", "mesh", "--compress", "best", *options)
    paths = sorted(Path("t/mesh").glob("*.glb"))
    models = [model for path in paths for model in unpacked_models(path)]
    assert 0.9 * error < measure(models, heights, 2) <= error
    for path, model in zip(paths, models):
        gltf, _ = split_glb(path)
        positions = gltf["meshes"][0]["primitives"][0]["attributes"]["POSITION"]
        assert gltf["accessors"][positions]["componentType"] == component
        assert path.stat().st_size < 0.45 * (Path("plain") / path.name).stat().st_size
        x, y, _, normals = shade(model, on_grid(model.points, heights.shape, 2))
        assert degrees_between(normals, true_normals(heights, 2)[y, x]).mean() < 1


@pytest.mark.parametrize("compress", ["fast", "best"])
def test_three_lights_a_coarse_mesh_with_the_terrains_normals(compress):
    heights = random_heights(131, 91) / 4
    options = ["--max-error", 3, "--tile", 70, "--collider", "--compress", compress]
    run("build", write_tiff("dem.tif", heights), "-o", "t", "-t", "mesh", *options)
    paths = [str(path) for path in Path("t/mesh").glob("*.glb")]
    drawn = picture(evaluate(NORMALS, paths=paths, pixels=[129, 89], spacing=2), "normals.png")
    east, north, up = np.moveaxis(drawn / 127.5 - 1, -1, 0)
    off = degrees_between(np.stack([east, up, -north], -1), true_normals(heights, 2)[1:-1, 1:-1])
    assert off.mean() < 0.6 and off.max() < 3


def test_a_client_refines_the_tiles_and_finds_the_summit_in_its_place():
    run("build", SAMPLE, "-o", "t", "-t", "3d-tiles", "--tile", 65, "--max-error", 2)
    source = read_raster(SAMPLE)
    row, column = np.unravel_index(source.argmax(), source.shape)
    west, across, _, north, _, down = gdal.Open(str(SAMPLE)).GetGeoTransform()
    place = [west + (column + 0.5) * across, north + (row + 0.5) * down]
    lifts = [[*place, source.max() + lift] for lift in (0, 1, 2000, 300000)]
    summit, above, near, far = transform(lifts, 4326, EARTH_CENTRED)
    up = above - summit
    east = np.cross([0, 0, 1], up)
    aside = summit + 2500 * up + 3000 * east / np.linalg.norm(east)
    views = [(far, east), (near, east), (aside, up)]
    found = evaluate(
        VISIT,
        sun=(up + np.cross(up, east) - east).tolist(),
        views=[dict(eye=[*eye], target=[*summit], up=[*top]) for eye, top in views],
    )
    assert found["failures"] == []
    distant, close, slanting = found["seen"]
    assert distant["files"] == ["tiles/terrain_0_0_lod3.glb"]
    assert close["files"] and not any("lod" in name for name in close["files"])
    assert np.linalg.norm(close["hit"] - summit) < 8
    assert len({name.partition("lod")[2] for name in slanting["files"]}) > 1
    sky = (picture(slanting["picture"], "slanting.png") == [255, 0, 255]).all(2)
    assert not sky[120:].any()
