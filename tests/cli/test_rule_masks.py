"""Masks that rules are multiplied by."""

import numpy as np
import pytest
from support import random_heights, run_json, warning_ids, write_tiff


@pytest.mark.parametrize("full, warnings", [(1, ["mask-range"]), (255, [])])
def test_a_mask_of_zeros_and_ones_is_warned_of(full, warnings):
    write_tiff("dem.tif", random_heights(40, 40))
    write_tiff("wet.tif", (np.mgrid[:40, :40][0] > 20).astype("u1") * full)
    flags = ["--paint", "mud,mask=wet", "--mask", "wet=wet.tif"]
    assert warning_ids(run_json("import", "dem.tif", *flags, "-o", "t")) == warnings
