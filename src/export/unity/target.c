/* The unity target: RAW height tiles, alphamaps, holes, and an editor script that assembles them.
 */
#include "base/hash.h"
#include "base/os/paths.h"
#include "export/common/fitted.h"
#include "export/common/pictures.h"
#include "export/common/place.h"
#include "export/common/side_maps.h"
#include "export/common/starters.h"
#include "export/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_TILE = 33, LARGEST_TILE = 4097, MOST_ACROSS = 256 };

/* The inspector cuts a terrain to these, in metres, as soon as one of its sizes is touched. */
enum { WIDEST = 100000, HIGHEST = 10000 };

static const unsigned char assembler[] = {
#include "export/unity/assemble.cs.h"
    0};

struct tiling {
    int tile;
    struct tb_fit fit;
    double corner[2];
    double size[3], position[3]; /* of one terrain, and of the south-western one */
};

static bool divides(struct tb_size size, int quads)
{
    return (size.width - 1) % quads == 0 && (size.height - 1) % quads == 0;
}

/* The tile nearest the shorter side: one terrain if it is square, and otherwise a row of them. */
static int usual_tile(const struct tb_terrain *terrain, const struct tb_export_options *options)
{
    enum { FEW = 8 };
    struct tb_size size = {terrain->width, terrain->height}, asked = options->fit_size;
    if (asked.width)
        size = (struct tb_size){asked.width, asked.height ? asked.height : asked.width};
    int longer = TB_MAX(size.width, size.height) - 1, shorter = TB_MIN(size.width, size.height) - 1;
    int quads = LARGEST_TILE - 1;
    /* A size that a few tiles make exactly is left as it is. */
    for (; quads >= SMALLEST_TILE - 1 && (asked.width || longer / quads <= FEW); quads /= 2)
        if (divides(size, quads))
            return quads + 1;
    for (quads = SMALLEST_TILE - 1; quads < LARGEST_TILE - 1; quads *= 2) {
        bool enough = options->fit == TB_FIT_CROP ? 2 * quads > shorter : quads >= 0.98 * shorter;
        if (enough && longer / quads <= FEW * FEW)
            break;
    }
    return quads + 1;
}

static bool plan_tiles(struct tiling *tiling, int tile, const struct tb_folder *folder,
                       const struct tb_export_options *options, struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    tiling->tile = tile;
    int quads = tiling->tile - 1;
    if (tiling->tile < SMALLEST_TILE || tiling->tile > LARGEST_TILE || (quads & (quads - 1)))
        return tb_fail(err, TB_USAGE,
                       "--tile: unity takes 33, 65, 129, 257, 513, 1025, 2049 or 4097, not %d",
                       tiling->tile);
    struct tb_fit_rule rule = {"unity", TB_FIT_RESAMPLE, quads, 1, .most_pieces = MOST_ACROSS};
    struct tb_fit *fit = &tiling->fit;
    if (!tb_fit_plan(fit, folder, &rule, options, err) ||
        !tb_place_corner(fit, folder, options, tiling->corner, err))
        return false;
    /* Unity's RAW import divides by 65536, so full scale falls one step short of the top. */
    tiling->size[0] = quads * fit->x.spacing;
    tiling->size[1] = tb_height_span(terrain) * 65536 / 65535;
    tiling->size[2] = quads * fit->y.spacing;
    tiling->position[0] = tiling->corner[0];
    tiling->position[1] = terrain->height_min;
    tiling->position[2] = -tiling->corner[1] - (fit->y.size - 1) * fit->y.spacing;
    return true;
}

static bool is_too_wide(const struct tiling *tiling)
{
    return TB_MAX(tiling->size[0], tiling->size[2]) > WIDEST;
}

static bool plan(struct tiling *tiling, const struct tb_folder *folder,
                 const struct tb_export_options *options, struct tb_error *err)
{
    if (options->tile != TB_UNSET)
        return plan_tiles(tiling, options->tile, folder, options, err);
    if (!plan_tiles(tiling, usual_tile(&folder->terrain, options), folder, options, err))
        return false;
    struct tiling smaller;
    struct tb_error ignored;
    while (is_too_wide(tiling) &&
           plan_tiles(&smaller, tiling->tile / 2 + 1, folder, options, &ignored))
        *tiling = smaller;
    return true;
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tiling tiling;
    return plan(&tiling, folder, options, err);
}

static bool fill_heights(void *context, struct tb_rect rect, void *const *pictures, int worker,
                         struct tb_error *err)
{
    (void)worker;
    const struct tb_fitted *fitted = context;
    return tb_fitted_steps(fitted, fitted->terrain->height_min, fitted->terrain->height_max, rect,
                           pictures[0], err);
}

static bool fill_alphamaps(void *context, struct tb_rect rect, void *const *pictures, int worker,
                           struct tb_error *err)
{
    (void)worker;
    return tb_read_rgba(context, rect, pictures, err);
}

/* A flag for each quad: white where all four corners are ground. */
static bool fill_holes(void *context, struct tb_rect rect, void *const *pictures, int worker,
                       struct tb_error *err)
{
    (void)worker;
    struct tb_rect corners = {rect.x, rect.y, rect.width + 1, rect.height + 1};
    uint8_t *holes = tb_alloc(tb_area(corners), 1, err), *ground = pictures[0];
    bool ok = holes && tb_fitted_holes(context, corners, holes, err);
    for (int y = 0; ok && y < rect.height; y++) {
        const uint8_t *north = holes + (size_t)y * corners.width, *south = north + corners.width;
        for (int x = 0; x < rect.width; x++)
            *ground++ = ~(north[x] | north[x + 1] | south[x] | south[x + 1]);
    }
    free(holes);
    return ok;
}

static struct tb_pictures tiles_of(const struct tb_fit *fit, int tile, int shared)
{
    return (struct tb_pictures){
        .count = 1,
        .size = {fit->x.pieces * (tile - shared) + shared,
                 fit->y.pieces * (tile - shared) + shared},
        .numbering = TB_FROM_SOUTH,
        .tile = {tile, tile},
        .shared = shared,
    };
}

static bool write_maps(struct tb_export_job *job, const struct tiling *tiling,
                       struct tb_fitted *fitted, struct tb_error *err)
{
    struct tb_picture height = tb_picture("height", TB_IMAGE_RAW, TB_DEPTH_U16, 1);
    height.south_first = true;
    struct tb_pictures heights = tiles_of(&tiling->fit, tiling->tile, 1);
    heights.items = &height;
    heights.fill = fill_heights;
    heights.context = fitted;

    struct tb_picture hole = tb_picture("holes", TB_IMAGE_PNG, TB_DEPTH_U8, 1);
    struct tb_pictures holes = tiles_of(&tiling->fit, tiling->tile - 1, 0);
    holes.items = &hole;
    holes.fill = fill_holes;
    holes.context = fitted;

    /* An alphamap has one texel fewer than the heights, yet its outer ones lie on the edges too. */
    struct tb_picture maps[TB_MAX_LAYERS / 4 + 1];
    struct tb_pictures alphamaps = tiles_of(&tiling->fit, tiling->tile - 1, 1);
    struct tb_fit coarser = {fitted->fit.mode, tb_fit_respace(fitted->fit.x, alphamaps.size.width),
                             tb_fit_respace(fitted->fit.y, alphamaps.size.height)};
    alphamaps.count = tb_ceil_div(fitted->terrain->layer_count, 4);
    for (int i = 0; i < alphamaps.count; i++)
        maps[i] = tb_picture(tb_phrase("alphamap%d", i).text, TB_IMAGE_PNG, TB_DEPTH_U8, 4);
    alphamaps.items = maps;
    alphamaps.fill = fill_alphamaps;
    alphamaps.context =
        tb_fit_weights(&coarser, tb_folder_open_map(job->folder, "weights.tif", err), err);
    bool ok = alphamaps.context && tb_pictures_write(job, &heights, err) &&
              tb_pictures_write(job, &alphamaps, err);
    tb_node_close(alphamaps.context);
    return ok && (!tb_fitted_has_holes(fitted) || tb_pictures_write(job, &holes, err)) &&
           tb_write_side_maps(job, "unity", &tiling->fit, heights,
                              (const char *const[]){"holes", NULL}, err);
}

/* Two exports in one project must not declare the same class or menu item, and an edit must change
 * neither. The place under Assets settles it; a folder that is yet to be put there goes by its name
 * and by the ground that it covers. */
static unsigned script_id(const struct tb_export_job *job)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    struct tb_path path = tb_path("%s/", tb_path_absolute(job->files.folder.text).text);
    const char *in_project = NULL;
    for (const char *at = path.text; (at = strstr(at, "/Assets/")); at++)
        in_project = at;
    path.text[strlen(path.text) - 1] = 0;
    struct tb_path identity = in_project
                                  ? tb_path("%s", in_project)
                                  : tb_path("%s %d %d %.9g %.9g %.9g", tb_path_name(path.text),
                                            terrain->width, terrain->height, terrain->spacing,
                                            terrain->georef.west, terrain->georef.north);
    return (unsigned)(tb_hash(identity.text, strlen(identity.text), 0) & 0xFFFFFF);
}

static struct tb_phrase menu_item(const struct tb_export_job *job)
{
    return tb_phrase("Tools/terrabake/Assemble terrain %06x", script_id(job));
}

static bool write_script(struct tb_export_job *job, const struct tiling *tiling, bool has_holes,
                         struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    struct tb_text text = {0};
    tb_text_add(&text, "// Written by terrabake, which replaces this file on every export.\n");
    tb_text_add(&text, "namespace Terrabake.Export%06x\n{\n", script_id(job));
    tb_text_add(&text, "    static class Settings\n    {\n");
    tb_text_add(&text, "        public const string Menu = \"%s\";\n", menu_item(job).text);
    tb_text_add(&text, "        public const int TilesX = %d, TilesZ = %d, Resolution = %d;\n",
                tiling->fit.x.pieces, tiling->fit.y.pieces, tiling->tile);
    tb_text_add(&text, "        public static readonly bool HasHoles = %s;\n",
                has_holes ? "true" : "false");
    tb_text_add(&text,
                "        public const float Width = %.9gf, Height = %.9gf, Length = %.9gf;\n",
                tiling->size[0], tiling->size[1], tiling->size[2]);
    tb_text_add(&text, "        public const float X = %.9gf, Y = %.9gf, Z = %.9gf;\n",
                tiling->position[0], tiling->position[1], tiling->position[2]);
    tb_text_add(&text, "        public static readonly string[] Layers =\n        {\n");
    for (int layer = 0; layer < terrain->layer_count; layer++)
        tb_text_add(&text, "            \"%s\",\n", tb_layer_stem(terrain, layer).text);
    tb_text_add(&text, "        };\n    }\n}\n\nnamespace Terrabake.Export%06x\n%s", script_id(job),
                (const char *)assembler);
    struct tb_path path;
    bool ok = (!text.failed || tb_fail(err, TB_SYSTEM, "out of memory")) &&
              tb_publisher_stage(&job->files, "Editor/AssembleTerrain.cs", &path, err) &&
              tb_save_file(path.text, text.data, text.length, err);
    tb_text_free(&text);
    /* With no alpha, which Unity would take for smoothness. */
    for (int layer = 0; ok && layer < terrain->layer_count; layer++)
        ok = tb_export_placeholder_with(job, "textures/", layer, 0, err);
    return ok;
}

static void report(struct tb_export_job *job, const struct tiling *tiling)
{
    const double *size = tiling->size, *at = tiling->position;
    struct tb_run *run = job->run;
    tb_fit_report(job, &tiling->fit, "unity");
    tb_export_layer_names(job);
    json_object_update_new(job->settings,
                           json_pack("{s[ii] si si s[fff] s[fff]}", "tiles", tiling->fit.x.pieces,
                                     tiling->fit.y.pieces, "heightmap_resolution", tiling->tile,
                                     "alphamap_resolution", tiling->tile - 1, "terrain_size",
                                     size[0], size[1], size[2], "position", at[0], at[1], at[2]));
    tb_say(run, "  Put the folder under Assets, and choose %s.", menu_item(job).text);
    tb_say(run, "  Or, for each of the %d x %d height_X_Y.raw, enter under Import Raw:",
           tiling->fit.x.pieces, tiling->fit.y.pieces);
    tb_say(run, "    Depth            Bit 16");
    tb_say(run, "    Resolution       %d", tiling->tile);
    tb_say(run, "    Byte Order       Windows");
    tb_say(run, "    Flip Vertically  off");
    tb_say(run, "    Terrain Size     %.10g, %.10g, %.10g", size[0], size[1], size[2]);
    tb_say(run, "    Position         %.10g, %.10g, %.10g", at[0], at[1], at[2]);
    tb_say(run, "  That is tile 0_0, in the south-west. Each X adds the size's x, to the east, and "
                "each Y its z, to the north.");
    tb_place_report(job, &tiling->fit, tiling->corner);
    if (is_too_wide(tiling))
        tb_warn(run, "engine-limit",
                "unity: a tile is %.6g km across, and Unity's editor takes at most %d; give a "
                "smaller --tile, or import with a smaller --spacing",
                TB_MAX(size[0], size[2]) / 1000, WIDEST / 1000);
    if (size[1] > HIGHEST)
        tb_warn(
            run, "engine-limit",
            "unity: the height range is %.6g m, and Unity's editor takes at most %d; import with "
            "a narrower --height-range, or a --z-scale below 1",
            size[1], HIGHEST);
}

static bool write_unity(struct tb_export_job *job, struct tb_error *err)
{
    struct tiling tiling;
    struct tb_fitted fitted = {0};
    if (!plan(&tiling, job->folder, job->options, err))
        return false;
    report(job, &tiling);
    bool ok = tb_fitted_open(&fitted, job->folder, &tiling.fit, err) &&
              tb_warn_of_clamping(job->run, fitted.terrain, tb_share(fitted.height), err) &&
              write_maps(job, &tiling, &fitted, err) &&
              write_script(job, &tiling, tb_fitted_has_holes(&fitted), err) &&
              tb_export_surround(job, &tiling.fit, tiling.corner, err);
    tb_fitted_close(&fitted);
    return ok;
}

const struct tb_target tb_target_unity = {
    .name = "unity",
    .options =
        (const char *const[]){"fit", "fit-size", "tile", "place", "anchor", "anchor-degrees", NULL},
    .editable = (const char *const[]){"textures/*", NULL},
    .needs = TB_IMPORT,
    .has_parts = true,
    .check = check,
    .write = write_unity,
};
