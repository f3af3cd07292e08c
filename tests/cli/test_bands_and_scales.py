"""What a file says of its bands and of its full scale, in every role that it can have."""

import re
from pathlib import Path

import numpy as np
import pytest
from geo_support import hill, placed
from import_support import write_exr, write_png
from osgeo import gdal
from support import write_tiff

GROUND = hill().round()
SHARE = np.tile(np.linspace(0, 1, 48), (32, 1))
COLLAR = np.tile(np.arange(48) < 6, (32, 1))


def dem():
    return placed("dem.tif", hill())


def over_grass(importer, mask, *more):
    given = [dem(), "--base-layer", "grass", "--weights", f"rock={mask}", *more]
    return importer.weights(*given)[..., 1].astype(int)


def is_share(found, share=SHARE):
    return np.abs(found - 255 * share).max() < 2


def edited(path, edit):
    file = gdal.Open(str(path), gdal.GA_Update)
    edit(file)
    return path


def with_collar(values, opaque=255):
    return np.stack([values * ~COLLAR, opaque * ~COLLAR]).astype(values.dtype)


@pytest.mark.parametrize("kind", ["f4", "i2", "u2", "png", "rgba", "exr", "plain tiff"])
def test_alpha_marks_voids_in_heights(importer, kind):
    grey, alpha = with_collar(GROUND.astype("u2"), 65535)
    if kind in ("png", "rgba"):
        path = write_png(Path("a.png"), np.dstack([grey] * (1 if kind == "png" else 3) + [alpha]))
    elif kind == "exr":
        path = write_exr(Path("a.exr"), {"Y": grey.astype("f4"), "A": (~COLLAR).astype("f4")})
    elif kind == "plain tiff":
        path = write_tiff("a.tif", np.stack([grey, alpha]), None, options=["ALPHA=YES"])
    else:
        path = placed("a.tif", with_collar(GROUND.astype(kind)), options=["ALPHA=YES"])
    heights = importer(path, "--units", "m", "--voids", "hole")
    assert np.array_equal(importer.map("holes") > 0, COLLAR) and heights.min() >= 500
    assert np.array_equal(heights[~COLLAR], GROUND[~COLLAR])
    assert importer(path, "--units", "m", "--nodata", "none").min() == 0


@pytest.mark.parametrize("alpha", ["zero", "the height again", "another map"])
def test_an_alpha_that_marks_nothing(importer, alpha):
    grey = (GROUND * ~COLLAR).astype("u2")
    last = {"zero": 0 * grey, "the height again": grey, "another map": grey % 2}[alpha]
    path = write_png(Path("a.png"), np.dstack([grey, grey, grey, last]))
    chosen = ["--band", 1] if alpha == "another map" else []
    assert np.array_equal(importer(path, "--units", "m", *chosen), grey)


def masked(path):
    def add_mask(file):
        file.CreateMaskBand(gdal.GMF_PER_DATASET)
        file.GetRasterBand(1).GetMaskBand().WriteArray(255 * ~COLLAR)

    return edited(path, add_mask)


def collared(how, values):
    if how == "alpha":
        bands = np.stack([values, 255 * ~COLLAR]).astype("u1")
        return placed("a.tif", bands, options=["ALPHA=YES"])
    return masked(placed("a.tif", values.astype("u1")))


@pytest.mark.parametrize("how", ["alpha", "mask band"])
def test_the_collar_of_a_mask_has_no_weight(importer, how):
    mask = collared(how, (255 - 255 * SHARE).round())
    assert is_share(over_grass(importer, mask), (1 - SHARE) * ~COLLAR)


@pytest.mark.parametrize("how", ["alpha", "mask band"])
def test_the_collar_of_land_cover_is_no_class(importer, how):
    importer(dem(), "--classes", collared(how, 41 * ~COLLAR), "--base-layer", "bare")
    assert importer.layers == ["bare", "class_41"]


def test_the_collar_of_a_photograph_is_white(importer):
    photo = np.stack([SHARE * 0 + level for level in (10, 20, 30)]).astype("u1")
    importer(dem(), "--color", masked(placed("a.tif", photo)))
    assert np.array_equal(importer.map("color")[:3], np.where(COLLAR, 255, photo))


PHOTO = np.random.default_rng(1).integers(30, 200, (5, 32, 48), "u1")


@pytest.mark.parametrize(
    "names, order, alpha",
    [
        ("Red Green Blue Undefined", [0, 1, 2], None),
        ("Red Green Blue Alpha", [0, 1, 2], 3),
        ("Blue Green Red Undefined", [2, 1, 0], None),
        ("Red Green Blue Undefined Alpha", [0, 1, 2], 4),
        ("Gray Undefined", [0, 0, 0], None),
    ],
)
def test_colour_follows_what_the_bands_are(importer, names, order, alpha):
    def mark(file):
        for number, name in enumerate(names.split(), 1):
            kind = getattr(gdal, f"GCI_{name}Band", gdal.GCI_Undefined)
            file.GetRasterBand(number).SetColorInterpretation(kind)

    photo = placed("a.tif", PHOTO[: len(names.split())], options=["PHOTOMETRIC=MINISBLACK"])
    importer(dem(), "--color", edited(photo, mark))
    color = importer.map("color")
    assert np.array_equal(color[:3], PHOTO[order])
    assert (color[3] == (PHOTO[alpha] if alpha else 255)).all()
    assert ("band-unused" in importer.notes) == ("Undefined" in names)


def test_colour_follows_the_names_of_bands(importer):
    def name(file):
        for number, text in enumerate(["blue", "green", "red", "nir"], 1):
            file.GetRasterBand(number).SetDescription(text)

    importer(dem(), "--color", edited(placed("a.tif", PHOTO[:4]), name))
    assert np.array_equal(importer.map("color"), [*PHOTO[2::-1], 0 * PHOTO[0] + 255])


@pytest.mark.parametrize("dtype, factor", [("f4", 1), ("u2", 1), ("u2", 16)])
def test_colour_of_another_range(importer, dtype, factor):
    importer(dem(), "--color", placed("a.tif", PHOTO[:3].astype(dtype) * factor))
    assert f"-scale 0 {199 * factor}" in importer.warnings["color-range"]
    gdal.Translate("b.tif", "a.tif", options=f"-ot Byte -scale 0 {199 * factor}")
    importer(dem(), "--color", "b.tif")
    assert not importer.warnings


def test_reflectance_with_a_scale(importer):
    photo = placed("a.tif", (SHARE * 10000).astype("u2"))
    importer(dem(), "--color", edited(photo, lambda file: file.GetRasterBand(1).SetScale(1e-4)))
    assert is_share(importer.map("color")[0])


def test_a_fourth_band_is_no_void_in_encoded_heights(importer):
    bands = np.stack([np.full(GROUND.shape, level, "u1") for level in (129, 5, 0, 0)])
    path = placed("a.tif", bands, options=["PHOTOMETRIC=RGB", "ALPHA=UNSPECIFIED"])
    assert (importer(path, "--encoding", "terrarium") == 261).all()


def test_tree_cover_in_shades_of_green(importer):
    def tint(file):
        shades = gdal.ColorTable()
        shades.CreateColorRamp(0, (255, 255, 255), 100, (0, 90, 0))
        file.GetRasterBand(1).SetColorTable(shades)

    cover = placed("a.tif", (SHARE * 100).round().astype("u1"), unit="%")
    assert is_share(over_grass(importer, edited(cover, tint)))


def test_a_full_fourth_band_of_weights_is_a_layer(importer):
    bands = np.zeros((4, 32, 48), "u1")
    bands[3] = 255
    bands[0, :, :10] = 255
    path = placed("a.tif", bands, options=["PHOTOMETRIC=MINISBLACK"])
    assert list(importer.weights(dem(), "--weights", path)[0, -1]) == [0, 0, 0, 255]


def picture(kind):
    """SHARE, stored in one of the ways that need the header to be understood."""
    what, full = kind
    values = (SHARE * full).round() if full > 1 else SHARE
    values = values.astype("f4" if full == 1 else "u1" if full < 256 else "u2")
    if what == "pgm":
        head = f"P5\n# made by a scanner, 8 x 8\n48 32\n{full}\n".encode()
        Path("a.pgm").write_bytes(head + values.astype(values.dtype.newbyteorder(">")).tobytes())
        return "a.pgm"
    if what == "white":
        return write_tiff("a.tif", full - values, None, options=["PHOTOMETRIC=MINISWHITE"])
    if what == "bits":
        return write_tiff("a.tif", values, None, options=["NBITS=12"])
    tag = {"TIFFTAG_MAXSAMPLEVALUE": str(full)}
    return edited(write_tiff("a.tif", values, None), lambda file: file.SetMetadata(tag))


@pytest.mark.parametrize(
    "kind",
    [("white", 255), ("white", 65535), ("white", 1), ("pgm", 100), ("pgm", 1023)]
    + [("tag", 100), ("tag", 4095), ("bits", 4095)],
    ids=str,
)
def test_a_stated_scale_holds_for_heights_masks_and_colour(importer, kind):
    path = picture(kind)
    assert is_share(importer(path, "--height-range", "0:255"))
    assert is_share(over_grass(importer, path, "--color", path)) and not importer.warnings
    assert is_share(importer.map("color")[0])


def test_the_highest_value_met_is_no_scale(importer):
    tag = {"TIFFTAG_MAXSAMPLEVALUE": str(int(GROUND.max()))}
    path = edited(write_tiff("a.tif", GROUND.astype("u2"), None), lambda f: f.SetMetadata(tag))
    assert np.array_equal(importer(path, "--height-range", "0:65535"), GROUND)


@pytest.mark.parametrize(
    "dtype, full, label",
    [
        ("u1", 100, lambda band: band.SetUnitType("%")),
        ("f4", 100, lambda band: band.SetUnitType("Percent")),
        ("u2", 10000, lambda band: (band.SetUnitType("percent"), band.SetScale(0.01))),
        ("f4", 100, lambda band: band.SetScale(0.01)),
        ("i2", 1000, lambda band: band.SetMetadataItem("valid_range", "{0,1000}")),
    ],
)
def test_a_mask_that_states_its_range(importer, dtype, full, label):
    mask = placed("a.tif", (SHARE * full).round().astype(dtype))
    assert is_share(over_grass(importer, edited(mask, lambda file: label(file.GetRasterBand(1)))))
    assert not importer.warnings


@pytest.mark.parametrize("label", ["<UnitType>percent</UnitType>", "<Scale>0.01</Scale>"])
def test_a_png_whose_sidecar_states_it(importer, label):
    sidecar = f'<PAMDataset><PAMRasterBand band="1">{label}</PAMRasterBand></PAMDataset>'
    Path("a.png.aux.xml").write_text(sidecar)
    mask = write_png(Path("a.png"), (SHARE * 100).round().astype("u1"))
    assert is_share(over_grass(importer, mask))


@pytest.mark.parametrize(
    "dtype, full", [("u1", 100), ("f4", 100), ("i2", 100), ("u2", 4095), ("u2", 10000)]
)
def test_a_mask_that_does_not_is_named_with_its_range(importer, dtype, full):
    mask = placed("a.tif", (SHARE * full).round().astype(dtype))
    over_grass(importer, mask)
    levels = re.search(r"LAYER(=\S+)", importer.warnings["mask-range"])[1]
    assert is_share(over_grass(importer, mask, "--mask-levels", "rock" + levels))
    assert not importer.warnings


@pytest.mark.parametrize("values", [SHARE * 90, SHARE * 0 + 100])
def test_a_softly_painted_mask_is_left_alone(importer, values):
    assert is_share(over_grass(importer, placed("a.tif", values.astype("u1"))), values / 255)
    assert not importer.warnings


def test_classes_from_one_band_of_a_stack(importer):
    fuel = np.where(COLLAR, 91, 102)
    stack = placed("stack.tif", np.stack([GROUND, GROUND % 60, fuel]).astype("i2"))
    assert "--class-band" in importer.refusal(stack, "--classes", stack)
    assert "1 to 3" in importer.refusal(stack, "--classes", stack, "--class-band", 4, code=2)
    weights = importer.weights(stack, "--classes", stack, "--class-band", 3)
    assert importer.layers == ["class_91", "class_102"]
    assert np.array_equal(weights[..., 0], 255 * COLLAR)
