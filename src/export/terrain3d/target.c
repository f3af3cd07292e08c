/* The terrain3d target: region files for Godot's Terrain3D, and a scene that loads them. */
#include "export/common/place.h"
#include "export/common/side_maps.h"
#include "export/common/starters.h"
#include "export/mesh/mesh.h"
#include "export/terrain3d/world.h"

#include <float.h>
#include <math.h>

enum { USUAL_SIZE = 256 };
static const double least_spacing = 0.25, most_spacing = 100;

static bool choose_maps(struct tb_region_world *world, const char *only, struct tb_error *err)
{
    json_t *names = tb_split_names(only ? only : "height,control,color"), *item;
    size_t i;
    bool ok = json_array_size(names) > 0 || tb_fail(err, TB_USAGE, "--only: name a map");
    json_array_foreach (names, i, item) {
        const char *name = json_string_value(item);
        int map = tb_name_index(tb_region_map_names, name);
        if (map >= 0)
            world->replaces[map] = true;
        else
            ok = tb_fail(err, TB_USAGE, "--only: \"%s\" is not height, control or color%s", name,
                         tb_suggestion(tb_region_map_names, name, "").text);
    }
    json_decref(names);
    return ok;
}

/* Centres whole regions, so that none is added just to centre the ground within them. Gives false
 * where the terrain reaches past the last region. */
static bool lay_axis(struct tb_fit_axis axis, int size, bool placed, double metres, int *vertex,
                     int *first, int *count)
{
    int west_of_origin = axis.pieces / 2;
    /* A point halfway between vertices must go the same way in every crop, despite rounding. */
    double start = placed ? floor(metres / axis.spacing + 0.5 + 1e-4) : -west_of_origin * size;
    double low = floor(start / size), high = floor((start + axis.ground - 1) / size);
    if (low < -TB_REGION_REACH || high >= TB_REGION_REACH)
        return false;
    *vertex = (int)start;
    *first = (int)low;
    *count = (int)(high - low) + 1;
    return true;
}

static bool lay_regions(struct tb_region_world *world, const struct tb_folder *folder,
                        const struct tb_export_options *options, struct tb_error *err)
{
    struct tb_fit_rule rule = {
        "terrain3d",         TB_FIT_PAD, world->size, 0, .most_pieces = 2 * TB_REGION_REACH,
        .square_cells = true};
    double corner[2];
    if (!tb_fit_plan(&world->fit, folder, &rule, options, err))
        return world->size == TB_REGION_LARGEST || err->status != TB_BAD_INPUT
                   ? false
                   : tb_fail(err, TB_BAD_INPUT, "%s, or a larger --region", err->message);
    if (!tb_place_corner(&world->fit, folder, options, corner, err))
        return false;
    bool placed = tb_place_is_fixed(options);
    if (!placed && world->imported.size) {
        corner[0] = (world->imported.corner[0] + world->fit.x.first) * folder->terrain.spacing;
        corner[1] = (world->imported.corner[1] + world->fit.y.first) * folder->terrain.spacing;
        placed = true;
    }
    struct tb_rect *regions = &world->regions;
    return (lay_axis(world->fit.x, world->size, placed, corner[0], &world->x, &regions->x,
                     &regions->width) &&
            lay_axis(world->fit.y, world->size, placed, corner[1], &world->y, &regions->y,
                     &regions->height)) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: regions of %d reach %.9g m from the origin, and the terrain would lie "
                   "beyond; give a nearer --place or --anchor, or a larger --region",
                   folder->files.folder.text, world->size,
                   TB_REGION_REACH * world->size * world->fit.x.spacing);
}

static int usual_size(const struct tb_terrain *terrain, const struct tb_export_options *options)
{
    struct tb_size asked = options->fit_size;
    int size = USUAL_SIZE, shorter = TB_MIN(terrain->width, terrain->height);
    while (size > TB_REGION_SMALLEST &&
           (asked.width ? (asked.width | asked.height) % size != 0
                        : options->fit == TB_FIT_CROP && size > shorter))
        size /= 2;
    /* Grown here as well, or --fit crop would cut the terrain down to what small regions hold. */
    int longer =
        asked.width ? TB_MAX(asked.width, asked.height) : TB_MAX(terrain->width, terrain->height);
    while (size < TB_REGION_LARGEST && longer / size > 2 * TB_REGION_REACH)
        size *= 2;
    return size;
}

static int farthest_vertex(const struct tb_region_world *world)
{
    struct tb_rect regions = world->regions;
    return world->size * TB_MAX(TB_MAX(-regions.x, regions.x + regions.width),
                                TB_MAX(-regions.y, regions.y + regions.height));
}

/* Terrain3D finds a sample by dividing a position by the spacing, in floats, and truncating. Unless
 * every multiple of the spacing is a float, some fall just short, and get_height answers from the
 * sample before. This is the nearest spacing with few enough bits. */
static double exact_spacing(const struct tb_region_world *world)
{
    int bits = FLT_MANT_DIG - (int)ceil(log2(farthest_vertex(world))), exponent;
    double fraction = frexp(world->fit.x.spacing, &exponent);
    return ldexp(rint(ldexp(fraction, bits)), exponent - bits);
}

static double choose_spacing(const struct tb_region_world *world)
{
    double spacing = world->fit.x.spacing, exact = exact_spacing(world);
    double samples_moved = fabs(exact / spacing - 1) * farthest_vertex(world);
    return world->imported.size || samples_moved > 0.25 ? spacing : exact;
}

bool tb_region_world_plan(struct tb_region_world *world, const struct tb_folder *folder,
                          const struct tb_export_options *options, struct tb_error *err)
{
    const char *path = folder->files.folder.text;
    bool chosen = options->region != TB_UNSET;
    *world = (struct tb_region_world){.imported = tb_imported_regions(folder)};
    bool as_imported = world->imported.size && !options->fit_size.width;
    world->size = chosen        ? options->region
                  : as_imported ? world->imported.size
                                : usual_size(&folder->terrain, options);
    if (world->size & (world->size - 1))
        return tb_fail(err, TB_USAGE, "--region: %d is not 64, 128, 256, 512, 1024 or 2048",
                       world->size);
    if (!choose_maps(world, options->only, err))
        return false;
    if (folder->terrain.layer_count > TB_REGION_TEXTURES)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has %d layers, and Terrain3D takes %d; import it with fewer --weights",
                       path, folder->terrain.layer_count, TB_REGION_TEXTURES);
    struct tb_error attempt;
    while (!lay_regions(world, folder, options, &attempt)) {
        if (chosen || attempt.status != TB_BAD_INPUT || world->size == TB_REGION_LARGEST) {
            *err = attempt;
            return false;
        }
        world->size *= 2;
    }
    double spacing = world->spacing = choose_spacing(world);
    return (spacing >= least_spacing && spacing <= most_spacing) ||
           tb_fail(err, TB_BAD_INPUT,
                   "%s: its samples would be %.6g m apart, and Terrain3D takes %g to %g; import it "
                   "with a %s --size, or with --resolution %g",
                   path, spacing, least_spacing, most_spacing,
                   spacing > most_spacing ? "larger" : "smaller",
                   TB_CLAMP(spacing, least_spacing, most_spacing));
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_region_world world;
    return tb_region_world_plan(&world, folder, options, err);
}

static void report(struct tb_export_job *job, const struct tb_region_world *world)
{
    struct tb_rect regions = world->regions;
    double spacing = world->spacing, corner[] = {world->x * spacing, world->y * spacing};
    struct tb_fit written = world->fit;
    written.x.size = regions.width * world->size;
    written.y.size = regions.height * world->size;
    tb_fit_report(job, &written, "terrain3d");
    tb_export_layer_names(job);
    json_object_update_new(job->settings,
                           json_pack("{si sf s[ii] s[ii] s[ff]}", "region_size", world->size,
                                     "vertex_spacing", spacing, "first_region", regions.x,
                                     regions.y, "regions", regions.width, regions.height, //
                                     "place", corner[0], corner[1]));
    tb_say(job->run, "  Put the folder in a Godot project that has Terrain3D, and open "
                     "terrain.tscn. Or, on a Terrain3D node, enter:");
    tb_say(job->run, "    Data Directory  this folder");
    tb_say(job->run, "    Vertex Spacing  %.9g", spacing);
    tb_say(job->run, "    Blend Sharpness 0, in the material, for soft blends");
    if (world->has_gaps)
        tb_say(job->run, "    Collision Mode  Full / Game, since Dynamic fails over wide holes");
    tb_say(job->run, "    Textures        %d, in the order of the layers",
           job->folder->terrain.layer_count);
    tb_say(job->run,
           "  %d x %d regions of %d, from (%d, %d). The north-west sample is at x %.10g, "
           "z %.10g; +X is east and +Z south.",
           regions.width, regions.height, world->size, regions.x, regions.y, corner[0], corner[1]);
    tb_place_report(job, &world->fit,
                    (double[]){world->x * world->fit.x.spacing, world->y * world->fit.x.spacing});
    if ((float)spacing != exact_spacing(world))
        tb_note(job->run, "inexact-spacing",
                "terrain3d: at a spacing of %.9g m, Terrain3D's get_height reads the wrong sample "
                "in some rows and columns, though drawing and collision are right; import with "
                "--resolution %.17g to avoid that",
                spacing, exact_spacing(world));
}

static bool write_terrain3d(struct tb_export_job *job, struct tb_error *err)
{
    struct tb_region_world world;
    if (!tb_region_world_plan(&world, job->folder, job->options, err) ||
        !tb_write_regions(job, &world, err))
        return false;
    report(job, &world);
    static const char *const taken[] = {"color", "holes", "navigable", "rotation", "scale", NULL};
    return tb_write_region_scene(job, &world, err) &&
           tb_write_side_maps(job, "terrain3d", &world.fit, (struct tb_pictures){0}, taken, err) &&
           tb_export_surround(job, &world.fit,
                              (double[]){world.x * world.spacing, world.y * world.spacing}, err);
}

const struct tb_target tb_target_terrain3d = {
    .name = "terrain3d",
    .options = (const char *const[]){"fit", "fit-size", "region", "place", "anchor",
                                     "anchor-degrees", "only", NULL},
    .editable = (const char *const[]){"*.res", "*.tscn", "textures/*", NULL},
    .needs = TB_IMPORT,
    .packs = true,
    .has_parts = true,
    .check = check,
    .write = write_terrain3d,
};
