"""Every file under $CORPUS imports to its true values, or is refused for a good reason.

The truth is what GDAL, Pillow or numpy read from the same file. For EXR, which none of them
reads, it is the range in the corpus's own README.md.
"""

import gzip
import os
import re
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from PIL import Image
from support import manifest, read_raster, run, run_json, warning_ids

CORPUS = Path(os.environ.get("CORPUS", "no corpus"))
if not CORPUS.is_dir():
    pytest.skip("set CORPUS to a folder of real files", allow_module_level=True)

NOT_SOURCES = {".md", ".hdr", ".prj", ".xml", ".txt", ".stx", ".res", ".vxterrain"}
FILES = sorted(
    str(path.relative_to(CORPUS))
    for path in CORPUS.rglob("*")
    if path.is_file() and path.suffix.lower() not in NOT_SOURCES
)
REFUSED = {
    "geotiff/all_nodata.tif": "every sample is void",
    "geotiff/south_up_empty.tif": "every sample is void",
    "raw/worldwind_512_f32.bil": "512 x 512 f32 (--raw-type f32)",
    "rgb/terrarium.png": "--encoding",
}
HEADERLESS = {
    "raw/gameplay_256.r16": "<u2",
    "raw/worldwind_512_f32.bil": "<f4",
    "splat/hterrain/height_513.r32": "<f4",
    "splat/lumix/hm.raw": "<u2",
}
# A warning that must be given, and what then mends the file.
WARNED = {
    "geotiff/undeclared_void.tif": ("undeclared-nodata", -32768),
    "geotiff/geog_zero_collar.tif": ("suspect-fill", 0),
    "geotiff/mackay_small_zero_edge.tif": ("suspect-fill", 0),
    "geotiff/dem3m_nodata0.tif": ("implausible-heights", None),
    "splat/urho3d/HeightMap.png": ("terracing", None),
}
DOUBTS = {"undeclared-nodata", "suspect-fill", "implausible-heights", "assumed-feet"}


def is_mask(name):
    if Path(name).suffix not in (".png", ".tga", ".dds") or name in REFUSED:
        return False
    return Image.open(CORPUS / name).mode in ("RGB", "RGBA", "P", "LA")


MASKS = [name for name in FILES if is_mask(name)]
CLASSES = [name for name in FILES if name.startswith("landcover/")]
EXRS = [name for name in FILES if name.endswith(".exr")]
DEMS = sorted(set(FILES) - {*MASKS, *CLASSES, *EXRS, *REFUSED, *HEADERLESS})


@pytest.fixture(autouse=True)
def nothing_is_written_beside_an_input():
    before = sorted(CORPUS.rglob("*"))
    yield
    assert sorted(CORPUS.rglob("*")) == before


def imported(out, name, *options):
    report = run_json("import", CORPUS / name, *options, "-o", out)
    return report, read_raster(out / "height.tif")


def open_dem(name, scratch):
    if name.endswith(".btz"):
        (scratch / "plain.bt").write_bytes(gzip.decompress((CORPUS / name).read_bytes()))
        return gdal.Open(str(scratch / "plain.bt"))
    if name.endswith(".png") and Image.open(CORPUS / name).info.get("interlace"):
        Image.open(CORPUS / name).save(scratch / "plain.png")  # GDAL 3.6 swaps their bytes
        return gdal.Open(str(scratch / "plain.png"))
    return gdal.Open(str(CORPUS / name))


def true_metres(file, nodata):
    band = file.GetRasterBand(1)
    stored = band.ReadAsArray()
    unit = 1200 / 3937 if band.GetUnitType() == "US survey foot" else 1
    metres = (stored.astype("f8") * (band.GetScale() or 1) + (band.GetOffset() or 0)) * unit
    metres[(band.GetMaskBand().ReadAsArray() == 0) | (stored == nodata)] = np.nan
    return metres


@pytest.mark.parametrize("name", DEMS)
def test_dem(tmp_path, name):
    warning, nodata = WARNED.get(name, (None, None))
    file = open_dem(name, tmp_path)
    transform = file.GetGeoTransform(can_return_null=True)
    options = [] if transform else ["--units", "m"]
    report, heights = imported(tmp_path / "out", name, *options)
    if warning:
        assert warning in warning_ids(report)
    elif transform:
        assert not DOUBTS & set(warning_ids(report))
    if nodata is not None:
        report, heights = imported(tmp_path / "out", name, "--nodata", nodata)
    truth = true_metres(file, nodata)
    low, high = np.float32(np.nanmin(truth)), np.float32(np.nanmax(truth))
    assert low <= heights.min() and heights.max() <= high
    assert report["data_range"] == [heights.min(), heights.max()]

    if not {"reprojected", "resampled"} & {note["id"] for note in report["notes"]}:
        if transform and transform[5] > 0 and not name.endswith(".ter"):
            truth = truth[::-1]
        valid = ~np.isnan(truth)
        assert report["voids"] == (~valid).sum()
        assert np.array_equal(heights[valid], truth[valid].astype("f4"))
        return

    source = gdal.GetDriverByName("MEM").Create("", *truth.shape[::-1], 1, gdal.GDT_Float32)
    source.SetGeoTransform(transform)
    source.SetProjection(file.GetProjection())
    source.GetRasterBand(1).SetNoDataValue(np.nan)
    source.WriteArray(truth)
    warped = gdal.GetDriverByName("MEM").CreateCopy("", gdal.Open(str(tmp_path / "out/height.tif")))
    warped.GetRasterBand(1).Fill(np.nan)
    gdal.Warp(warped, source, resampleAlg="bilinear", errorThreshold=0)
    usual_step = np.nanmean(np.abs(np.diff(truth)))
    assert np.nanmean(np.abs(warped.ReadAsArray() - heights)) < 0.25 * usual_step


@pytest.mark.parametrize("name", REFUSED)
def test_refusal(tmp_path, name):
    assert REFUSED[name] in run("import", CORPUS / name, "-o", tmp_path / "out", code=3).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", HEADERLESS)
def test_headerless(tmp_path, name):
    options = ["--raw-type", "f32"] if name in REFUSED else []
    _, heights = imported(tmp_path, name, "--units", "m", *options)
    assert np.array_equal(heights.ravel(), np.fromfile(CORPUS / name, HEADERLESS[name]))


@pytest.mark.parametrize("name", EXRS)
def test_exr(tmp_path, name):
    row = next(line for line in (CORPUS / "README.md").open() if line.startswith(f"| {name} "))
    low, high = map(float, re.search(r"\| ([-\d.e]+)\.\.([\d.]+)", row).groups())
    report, _ = imported(tmp_path, name, "--height-range", "0:5000")
    scale = 5000 if high < 2 else 1
    assert np.divide(report["data_range"], scale) == pytest.approx([low, high], abs=1e-5)


def test_exr_matches_its_reference(tmp_path):
    _, heights = imported(tmp_path, "derived/y_float_piz.exr")
    assert np.array_equal(heights, read_raster(CORPUS / "derived/ref.tif"))


def test_terrarium(tmp_path):
    _, heights = imported(tmp_path, "rgb/terrarium.png", "--encoding", "terrarium")
    red, green, blue = read_raster(CORPUS / "rgb/terrarium.png").astype("f8")
    assert np.array_equal(heights, red * 256 + green + blue / 256 - 32768)


def test_srtm_pair_is_one_mosaic(tmp_path):
    whole, _ = imported(tmp_path / "both", "srtm")
    west, _ = imported(tmp_path / "west", "srtm/N00E010.hgt")
    assert whole["voids"] == 0 and len(whole["sources"]) == 2
    assert whole["extent"][0] == pytest.approx(2 * west["extent"][0], rel=2e-3)


@pytest.mark.parametrize("name", MASKS)
def test_mask(tmp_path, name):
    picture = Image.open(CORPUS / name)
    if picture.mode == "P" or not name.endswith(".png"):
        channels = np.moveaxis(np.array(picture.convert("RGBA")), 2, 0).astype("f8")
        channels = channels[:3] if picture.mode == "P" and channels[3].all() else channels
    else:
        channels = read_raster(CORPUS / name).astype("f8")
    np.zeros(channels.shape[1:], "<f4").tofile(tmp_path / "flat.r32")
    names = ",".join("abcd"[: len(channels)])
    size = "{}x{}".format(*picture.size)
    mask = f"{names}={CORPUS / name}"
    run("import", tmp_path / "flat.r32", "--raw-size", size, "-w", mask, "-o", tmp_path / "out")
    channels[0] += channels.sum(0) == 0
    error = read_raster(tmp_path / "out/weights.tif") - 255 * channels / channels.sum(0)
    assert np.abs(error).max() <= (2 if name.endswith(".dds") else 1)  # BC1 decoders round apart


@pytest.mark.parametrize(
    "folder, heights, mask, layers",
    [
        ("urho3d", "HeightMap.png", "TerrainWeights.dds", 3),
        ("hterrain", "height_513.r32", "splat.png", 4),
        ("ogre_terra", "Heightmap.png", "DetailMap.png", 3),
        ("lumix", "hm.raw", "splatmap.tga", 3),
    ],
)
def test_painted_terrain(tmp_path, folder, heights, mask, layers):
    imported(tmp_path, f"splat/{folder}/{heights}", "-w", CORPUS / "splat" / folder / mask)
    weights = read_raster(tmp_path / "weights.tif")
    assert len(weights) == layers and (weights.sum(0) == 255).all()


@pytest.mark.parametrize("name", CLASSES)
def test_land_cover(tmp_path, name):
    report, _ = imported(tmp_path, name, "--classes", CORPUS / name)
    classes, counts = np.unique(read_raster(CORPUS / name), return_counts=True)
    names = [layer["name"] for layer in manifest(tmp_path)["layers"]]
    assert names == [f"class_{number}" for number in classes if number != 255]
    shares = read_raster(tmp_path / "weights.tif").mean((1, 2)) / 255
    assert shares == pytest.approx(counts[classes != 255] / counts.sum(), abs=0.002)
    assert "unknown-classes" not in warning_ids(report)
