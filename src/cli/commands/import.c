#include "cli/options/import.h"
#include "cli/options/common.h"

static bool run_import(struct tb_call *call, struct tb_error *err)
{
    return tb_call_new_terrain(call, tb_call_import, err);
}

const struct tb_command tb_command_import = {
    .name = "import",
    .operands = "DEM...",
    .min_operands = 1,
    .max_operands = TB_ANY_NUMBER,
    .summary = "Read heights and masks into a terrain folder",
    .description =
        "Heights may be in any format that GDAL reads, or PNG, EXR, TGA or headerless. Several "
        "files, a folder or a name_x0_y0 tile set make one mosaic. A projected source with square "
        "cells keeps its samples exactly; any other is resampled to a square grid in true "
        "metres.\n\n"
        "Masks are aligned by position, or fitted to the heights when they have none. With no "
        "weights, rules paint the terrain by slope and height. Import ends by saying what it "
        "understood, and each guess that it made.",
    .example = "import dem.tif --weights grass,rock,snow=splat.png -o terrain",
    .common = {"output", "weights", "classes", "rules", "height-range", "ground-width", "center",
               "extent", "size", "resolution", "enlarge", "shape"},
    .computes = true,
    .groups = {&tb_terrain_output_group, TB_IMPORT_GROUPS},
    .run = run_import,
};
