#include "inspect/cover/cover.h"
#include "base/os/files.h"
#include "cli/command.h"
#include "inspect/stream/stream.h"

#define AT(field) offsetof(struct tb_cover_options, field)
static const struct tb_option path_options[] = {
    {.name = "path",
     .kind = TB_OPT_TEXT,
     .at = AT(path_file),
     .path = TB_PATH,
     .value = "FILE",
     .brief = "A table with a view or a position on each line",
     .help = "A table with a view, or for a terrain or a stream a position, on each line"},
    {0},
};

static const struct tb_option tile_set_options[] = {
    {.name = "view",
     .kind = TB_OPT_LIST,
     .at = AT(views),
     .value = "LON,LAT,ZOOM",
     .brief = "Web tiles: where the camera looks",
     .help = "Where the camera looks, as 7.66,45.98,12 or 45.98N,7.66E,12; ,BEARING,PITCH,TIME may "
             "follow. Repeat it for a path"},
    {.name = "viewport",
     .kind = TB_OPT_SIZE,
     .at = AT(viewport),
     .min = 1,
     .max = 8192,
     .fallback = "1280x720",
     .value = "WxH",
     .help = "The screen, in pixels"},
    {.name = "steps",
     .idle = "there is only one view",
     .kind = TB_OPT_INT,
     .at = AT(steps),
     .min = 1,
     .max = 10000,
     .fallback = "1",
     .value = "N",
     .help = "Go from each view to the next in this many steps, covering every one"},
    {.name = "resident",
     .kind = TB_OPT_TEXT,
     .at = AT(resident),
     .path = TB_PATH,
     .value = "FILE",
     .help = "Lines of Z/X/Y and, optionally, a time of arrival (default: the whole set)"},
    {.name = "time",
     .idle = "the first view has a time of its own",
     .kind = TB_OPT_NUMBER,
     .at = AT(time),
     .min = -1e12,
     .max = 1e12,
     .fallback = "0",
     .value = "SECONDS",
     .help = "The time of a first view that has none; others follow a second apart"},
    {.name = "fade",
     .idle = "tiles fade in only when --resident says when they arrive, and never with --partition",
     .kind = TB_OPT_NUMBER,
     .at = AT(fade),
     .max = 3600,
     .fallback = "0.3",
     .value = "SECONDS",
     .help = "How long a tile takes to fade in"},
    {.name = "partition",
     .kind = TB_OPT_FLAG,
     .at = AT(partition),
     .help = "Draw nothing twice, as displaced terrain needs: no fades and no blends"},
    {.name = "capacity",
     .kind = TB_OPT_INT,
     .at = AT(capacity),
     .max = 1 << 20,
     .fallback = "1024",
     .value = "N",
     .help = "The items that each draw list holds; the rest are dropped"},
    {.name = "within-bounds",
     .kind = TB_OPT_FLAG,
     .at = AT(within_bounds),
     .help = "Leave out visible tiles that lie beyond the set's bounds"},
    {.name = "tile",
     .kind = TB_OPT_INT,
     .at = AT(tile),
     .min = 64,
     .max = 8192,
     .value = "N",
     .help = "Pixels along a tile's side (default: what the set says)"},
    {0},
};

static const struct tb_option terrain_options[] = {
    {.name = "position",
     .kind = TB_OPT_LIST,
     .at = AT(positions),
     .value = "X,Y",
     .brief = "A terrain or a stream: metres east and south",
     .help = "Metres east and south of the north-west sample; for a stream, ,HEIGHT may follow. "
             "Repeat it for a path"},
    {.name = "radius",
     .kind = TB_OPT_NUMBER,
     .at = AT(radius),
     .max = 1e9,
     .value = "METRES",
     .brief = "A terrain: blocks this near are loaded",
     .help = "Blocks this near the viewer are resident"},
    {.name = "detail-radius",
     .kind = TB_OPT_NUMBER,
     .at = AT(detail_radius),
     .max = 1e9,
     .value = "METRES",
     .help = "Blocks this near need level 0, and each doubling a level less (default: two blocks)"},
    {0},
};

static const struct tb_option stream_options[] = {
    {.name = "screen-error",
     .kind = TB_OPT_NUMBER,
     .at = AT(screen_error),
     .min = 0.01,
     .max = 1000,
     .fallback = "2",
     .value = "PIXELS",
     .brief = "A stream: the error to allow on the screen",
     .help = "How far the drawn ground may be from the finest, on the screen"},
    {0},
};

static const struct tb_option_group stream_group = {
    .title = "For a stream, with --position, --viewport and --steps", .options = stream_options};
static const struct tb_option_group path_group = {.title = "Path", .options = path_options};
static const struct tb_option_group tile_set_group = {.title = "For a tile set",
                                                      .options = tile_set_options};
static const struct tb_option_group terrain_group = {.title = "For a terrain folder",
                                                     .options = terrain_options};

static bool cover_stream(struct tb_call *call, const char *path, struct tb_cover_options *options,
                         struct tb_error *err)
{
    static const char *const shared[] = {"position", "viewport", "steps", NULL};
    const struct tb_option *const tables[] = {tile_set_options, terrain_options};
    for (size_t i = 0; i < TB_COUNT(tables); i++)
        for (const struct tb_option *other = tables[i]; other->name; other++)
            if (tb_call_has(call, other->name) && tb_name_index(shared, other->name) < 0)
                return tb_fail(err, TB_USAGE,
                               "%s: is a stream, so --%s does not apply; give --position "
                               "X,Y[,HEIGHT]",
                               path, other->name);
    options->steps = tb_call_has(call, "steps") ? options->steps : 0;
    if (options->positions.count != 1)
        tb_run_used(call->run, "steps");
    return tb_cover_stream(call->run, path, options, err);
}

static bool run_cover(struct tb_call *call, struct tb_error *err)
{
    const char *path = call->operands.items[0];
    struct tb_cover_options options;
    if (!tb_call_options(call, &path_group, &options, err) ||
        !tb_call_options(call, &tile_set_group, &options, err) ||
        !tb_call_options(call, &terrain_group, &options, err) ||
        !tb_call_options(call, &stream_group, &options, err))
        return false;
    if (tb_path_stamp(path).kind == TB_PATH_ABSENT)
        return tb_fail(err, TB_BAD_INPUT, "%s: no such file or folder; check the path", path);
    struct tb_path stream;
    if (tb_find_stream(path, &stream))
        return cover_stream(call, stream.text, &options, err);
    if (tb_call_has(call, "screen-error"))
        return tb_fail(err, TB_USAGE, "%s: is not a stream, so --screen-error does not apply",
                       path);
    bool is_terrain = tb_path_stamp(tb_path_join(path, "terrain.json").text).kind == TB_PATH_FILE;
    const struct tb_option *other = is_terrain ? tile_set_options : terrain_options;
    for (; other->name; other++)
        if (tb_call_has(call, other->name))
            return tb_fail(err, TB_USAGE, "%s: is %s, so --%s does not apply; give %s", path,
                           is_terrain ? "a terrain folder" : "not a terrain folder", other->name,
                           is_terrain ? "--position X,Y and --radius" : "--view LON,LAT,ZOOM");
    return is_terrain ? tb_cover_terrain(call->run, path, &options, err)
                      : tb_cover_tile_set(call->run, path, &options, err);
}

const struct tb_command tb_command_cover = {
    .name = "cover",
    .operands = "TILESET|TERRAIN|STREAM",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Say what a streaming renderer would draw, and must keep in memory",
    .description =
        "For a tile folder or a .pmtiles file, lists what each view would draw from the resident "
        "tiles. A missing tile falls back to descendants up to 2 levels down, or else to an "
        "ancestor up to 10 levels up. Exits with 1 when a tile has nothing to draw or does not fit "
        "the lists.\n\n"
        "For a terrain folder, lists the atlas blocks and levels that a walk along the positions "
        "needs, and the most bytes that it needs at once.\n\n"
        "For a stream, gives the most nodes and bytes that a camera on the path draws at once.",
    .example = "cover alps.pmtiles --view 7.66,45.98,12",
    .common = {"view", "position", "path", "viewport", "radius", "screen-error"},
    .groups = {&path_group, &tile_set_group, &terrain_group, &stream_group},
    .run = run_cover,
};
