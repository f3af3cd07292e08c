#include "export/tiles/tiles.h"
#include "cli/options/import.h"
#include "export/tiles/pixels.h"

#define AT(field) offsetof(struct tb_tiles_options, field)
static const struct tb_option tiles_options[] = {
    {.name = "output",
     .letter = 'o',
     .kind = TB_OPT_TEXT,
     .at = AT(output),
     .path = TB_PATH,
     .required = true,
     .value = "DIR|FILE.pmtiles",
     .brief = "A folder of tiles, or one file (required)",
     .help = "The folder for Z/X/Y.png and tiles.json, or one PMTiles file"},
    {.name = "tile-encoding",
     .kind = TB_OPT_CHOICE,
     .at = AT(encoding),
     .choices = tb_encoding_names,
     .required = true,
     .value = "terrarium|terrain-rgb",
     .brief = "How colours hold heights (required)",
     .help = "How colours hold heights: in steps of 1/256 m, or of 0.1 m for smaller tiles"},
    {.name = "zoom",
     .kind = TB_OPT_TEXT,
     .at = AT(zoom),
     .value = "MIN:MAX",
     .brief = "The zooms to write",
     .help = "The zooms to write (default: from one tile's width to the source's full detail)"},
    {.name = "tile",
     .kind = TB_OPT_INT,
     .at = AT(side),
     .fallback = "256",
     .value = "256|512",
     .help = "Pixels along a tile's side"},
    {.name = "outside",
     .kind = TB_OPT_TEXT,
     .at = AT(outside),
     .value = "extend|METRES",
     .brief = "The height beyond the sources",
     .help = "What a tile holds beyond the sources (default: the height given to --voids, or "
             "else the ground extended, with no cliff)"},
    {.name = "height-step",
     .idle = "the encoding's own steps are no finer",
     .kind = TB_OPT_NUMBER,
     .at = AT(height_step),
     .min = 0.001,
     .max = 1000,
     .value = "METRES",
     .brief = "Round heights to this, for smaller tiles",
     .help = "Round heights to this, for smaller tiles; with terrarium, a power of two is best"},
    {.name = "base-url",
     .idle = "a PMTiles file holds no address; give its URL to the map instead",
     .kind = TB_OPT_TEXT,
     .at = AT(base_url),
     .value = "URL",
     .brief = "Where the folder will be served",
     .help = "Where the folder will be served, for tiles.json (default: a relative address)"},
    {.name = "attribution",
     .kind = TB_OPT_TEXT,
     .at = AT(attribution),
     .value = "TEXT",
     .help = "The credit that maps show for the data"},
    {0},
};

static const struct tb_option_group tiles_group = {.title = "Tiles", .options = tiles_options};

static bool run_tiles(struct tb_call *call, struct tb_error *err)
{
    struct tb_tiles_options options;
    struct tb_import_options import;
    if (!tb_call_options(call, &tiles_group, &options, err) ||
        !tb_call_import_options(call, &import, err))
        return false;
    options.dem = import.dem;
    if (!tb_ends_with(options.output, ".pmtiles"))
        tb_run_used(call->run, "base-url");
    if (options.height_step * tb_height_code(options.encoding, 0).per_metre > 1)
        tb_run_used(call->run, "height-step");
    if (!options.outside)
        tb_run_used(call->run, "voids"); /* it is also what lies beyond the sources */
    return tb_write_tiles(call->run, call->operands, &options, err);
}

const struct tb_command tb_command_tiles = {
    .name = "tiles",
    .operands = "DEM...",
    .min_operands = 1,
    .max_operands = TB_ANY_NUMBER,
    .summary = "Write terrain tiles for web maps, as a folder or a PMTiles file",
    .description =
        "Reads, joins and mends the sources as import does, and writes Web Mercator tiles with "
        "heights in their colours. At every zoom, heights are filtered first and encoded last, so "
        "there are no spikes.\n\n"
        "The output changes all at once or not at all. Tiles of an earlier run that are no longer "
        "needed are removed; other files are left alone.",
    .example = "tiles alps.tif --tile-encoding terrarium -o alps.pmtiles",
    .everyday = true,
    .common = {"output", "tile-encoding", "zoom", "tile", "outside", "height-step", "base-url"},
    .computes = true,
    .groups = {&tiles_group, &tb_height_range_group, &tb_dem_group},
    .run = run_tiles,
};
