"""An archive is a folder: of tiles, of other archives, or of masks."""

import gzip
import io
import os
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from import_support import write_png
from osgeo import gdal
from PIL import Image
from source_files import write_source
from support import UTM, random_heights, run, run_json, write_tiff

WHOLE = random_heights(40, 24).round(2)
CORNERS = [(0, 0), (20, 0), (0, 12), (20, 12)]


def tiles(ending="tif", whole=WHOLE, stem="tile", nodata=None):
    names = []
    for x, y in CORNERS:
        place = (UTM[0] + 2 * x, 2, 0, UTM[3] - 2 * y, 0, -2)
        write_tiff("part.tif", whole[..., y : y + 12, x : x + 20], place, nodata=nodata)
        names.append(f"{stem}_{x}_{y}.{ending}")
        gdal.Translate(names[-1], "part.tif", format={"txt": "XYZ"}.get(ending))
    return names


def pack(name, members, folder=""):
    """Moves files into an archive."""
    zipped = name.endswith(".zip")
    mode = "w:gz" if name.endswith("gz") else "w"
    with zipfile.ZipFile(name, "w", 8) if zipped else tarfile.open(name, mode) as archive:
        for member in map(str, members):
            (archive.write if zipped else archive.add)(member, folder + member)
            os.remove(member)
    return name


def clutter():
    Path("readme.txt").write_text("Tiles of 20 x 12 samples, 2 m apart.\n")
    Path("control.csv").write_text("1,2,3\n4.1,5,6\n7,8.3,9\n")
    Path("meta.xml").write_text("<metadata/>")
    Path("._tile.tif").write_bytes(b"\0\5\x16\7")
    Path("outline.shp").write_bytes(bytes(100))
    Image.new("RGB", (8, 8)).save("browse.jpg")
    files = ["readme.txt", "control.csv", "meta.xml", "._tile.tif", "browse.jpg"]
    return [*files, pack("outline.zip", ["outline.shp"])]


@pytest.mark.parametrize("name", ["all.zip", "all.tar", "all.tar.gz", "all.tgz"])
def test_tiles_among_other_files(importer, name):
    write_png(Path("thumbnail.png"), np.zeros((4, 4), "u1"))
    pack(name, [*tiles(), *clutter(), "thumbnail.png"], "order 17/dem/")
    assert np.array_equal(importer(name), WHOLE) and not importer.warnings
    assert importer.report["sources"][0]["path"] == f"{name}/order 17/dem/tile_0_0.tif"


@pytest.mark.parametrize("ending", ["asc", "xyz", "txt", "bil", "ers", "sdat"])
def test_tiles_in_other_formats(importer, ending):
    tiles(ending)
    assert np.allclose(importer(pack("all.zip", sorted(Path().glob("tile_*")))), WHOLE)
    assert len(importer.report["sources"]) == 4


@pytest.mark.parametrize("outer, inner", [("zip", "zip"), ("tar", "zip"), ("zip", "tar.gz")])
def test_an_archive_of_archives(importer, outer, inner):
    first, *rest = tiles()
    Path(f"{first}.gz").write_bytes(gzip.compress(Path(first).read_bytes()))
    parts = [f"{first}.gz", pack(f"a.{inner}", rest[:1]), pack(f"b.{inner}", rest[1:])]
    assert np.array_equal(importer(pack(f"all.{outer}", parts)), WHOLE)
    assert np.array_equal(importer(f"all.{outer}/b.{inner}/{rest[1]}"), WHOLE[12:, :20])
    assert "no such file" in importer.refusal(f"all.{outer}/b.{inner}/none.tif")


def test_a_folder_of_archives(importer):
    os.mkdir("downloads")
    pack("downloads/a.zip", tiles()[:3])
    pack("downloads/b.zip", ["tile_20_12.tif"])
    pack("downloads/licence.zip", clutter()[:1])
    assert np.array_equal(importer("downloads"), WHOLE)
    assert "licence.zip" in importer.notes["source-skipped"]


def test_a_folder_of_tables(importer):
    os.mkdir("tables")
    for name in [*tiles("txt"), clutter()[0]]:
        os.rename(name, f"tables/{name}")
    assert np.allclose(importer("tables"), WHOLE)


def test_a_vrt_stands_for_its_tiles(importer):
    names = tiles()
    mosaic = gdal.BuildVRT("mosaic.vrt", names)
    mosaic.GetRasterBand(1).SetScale(2)
    del mosaic
    assert np.allclose(importer(pack("all.zip", [*names, "mosaic.vrt"])), 2 * WHOLE)


def test_srtm_tiles_as_they_are_delivered(importer):
    crop = ["--center", "0.5,7", "--extent", 2000]
    os.link(write_source("N00E006.hgt"), "N00E007.hgt")
    loose = importer("N00E006.hgt", "N00E007.hgt", *crop)
    parts = [pack(f"N00E00{i}.SRTMGL3.hgt.zip", [f"N00E00{i}.hgt"]) for i in (6, 7)]
    assert np.array_equal(importer(pack("order.zip", parts), *crop), loose)


@pytest.mark.parametrize("name", ["grey.png", "tiles.exr", "runs.tga", "float.dds", "dem.r16"])
def test_pictures_are_read_as_on_the_disk(importer, name):
    loose = importer(write_source(name))
    assert np.array_equal(importer(pack("one.zip", [name])), loose)


def test_a_numbered_set(importer):
    whole = (WHOLE * 50).astype("u2")
    for x, y in CORNERS:
        write_png(Path(f"h_x{x // 20}_y{y // 12}.png"), whole[y : y + 12, x : x + 20])
    assert np.array_equal(importer(pack("set.zip", Path().glob("h_*")), "--units", "m"), whole)
    rock = (WHOLE > 920).astype("u1") * 255
    for x, y in CORNERS:
        write_png(Path(f"m_x{x // 20}_y{y // 12}.png"), rock[y : y + 12, x : x + 20])
    one_tile = pack("m.zip", Path().glob("m_*")) + "/m_x0_y0.png"
    weights = importer.weights("set.zip", "--weights", one_tile, "--base-layer", "grass")
    assert np.array_equal(weights[..., 1], rock)


def test_a_table_keeps_its_header_and_its_marks(importer):
    Path("p.csv").write_text('north,east,z\n5,0,"1,002"\n5,5,998.5\n0,0,3\n0,5,4\n')
    for source in (pack("p.zip", ["p.csv"]), "/vsizip/p.zip/p.csv"):
        assert importer(source).tolist() == [[1002, 998.5], [3, 4]]


def test_masks_are_layers(importer):
    rock = (WHOLE > 920).astype("u1") * 255
    masks = [write_png(Path("grass.png"), 255 - rock), write_png(Path("rock.png"), rock)]
    weights = importer.weights(write_tiff("dem.tif", WHOLE), "--weights", pack("m.zip", masks))
    assert importer.layers == ["grass", "rock"] and np.array_equal(weights[..., 1], rock)


@pytest.mark.parametrize("option, bands", [("--weights", 1), ("--classes", 1), ("--color", 3)])
def test_tiles_in_other_roles_are_one_mosaic(importer, option, bands):
    values = np.random.default_rng(0).choice(np.uint8([11, 42, 200]), (bands, *WHOLE.shape))
    given = [write_tiff("dem.tif", WHOLE), *["--base-layer", "grass"] * (option == "--weights")]
    result = "color" if option == "--color" else "weights"
    importer(*given, option, write_tiff("cover.tif", values))
    truth, layers = importer.map(result), importer.layers
    write_png(Path("preview.png"), np.zeros((4, 4), "u1"))
    importer(*given, option, pack("cover.zip", [*tiles(whole=values), "preview.png"]))
    assert np.array_equal(importer.map(result), truth) and importer.layers == layers


@pytest.mark.parametrize("name", ["all.zip", "all.tar", "all.tar.gz"])
def test_a_cut_archive_loses_no_tile_in_silence(importer, name):
    data = Path(pack(name, tiles())).read_bytes()
    cuts = [len(data) - 4, len(data) // 2]
    if name == "all.tar":
        last = tarfile.open(name).getmembers()[-1]
        cuts = [last.offset, last.offset_data + 512]
    for cut in cuts:
        Path(name).write_bytes(data[:cut])
        assert "truncated" in importer.refusal(name)


def test_a_cut_archive_in_a_whole_one(importer):
    names = tiles()
    os.truncate(pack("b.zip", names[2:]), 500)
    said = importer.refusal(pack("all.zip", [pack("a.zip", names[:2]), "b.zip"]))
    assert "all.zip/b.zip" in said and "truncated" in said


def test_what_cannot_be_read_in_place(importer):
    with zipfile.ZipFile("lzma.zip", "w", zipfile.ZIP_LZMA) as archive:
        archive.write(tiles()[0])
    assert "unpacking" in importer.refusal("lzma.zip")
    assert "only readme.txt" in importer.refusal(pack("notes.zip", clutter()[:1]))
    data = b""
    for _ in range(6):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            archive.writestr("in.zip", data)
        data = buffer.getvalue()
    Path("deep.zip").write_bytes(data)
    assert "archives deep" in importer.refusal("deep.zip")


def test_a_recipe_may_name_a_member():
    run("build", pack("all.zip", tiles()) + "/tile_0_0.tif", "-o", "t", "--save-recipe", "r.json")
    assert run_json("build", "r.json", "--force")["size"] == [20, 12]


def test_a_changed_archive_is_imported_again():
    build = ["build", "all.zip", "--depfile", "t.d", "-o", "t"]
    pack("all.zip", tiles())
    run(*build)
    assert "all.zip" in Path("t.d").read_text() and "tile_" not in Path("t.d").read_text()
    pack("all.zip", tiles(whole=WHOLE + 100))
    assert run_json(*build)["data_range"][0] == pytest.approx(WHOLE.min() + 100)
    assert np.allclose(gdal.Open("t/height.tif").ReadAsArray(), WHOLE + 100)
