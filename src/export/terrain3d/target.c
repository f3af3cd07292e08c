/* The terrain3d target: region files for Godot's Terrain3D, and a scene that loads them. */
#include "export/common/place.h"
#include "export/common/starters.h"
#include "export/terrain3d/world.h"

#include <math.h>
#include <string.h>

enum { MOST_LAYERS = 32, USUAL_SIZE = 256 };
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

bool tb_region_world_plan(struct tb_region_world *world, const struct tb_folder *folder,
                          const struct tb_export_options *options, struct tb_error *err)
{
    const char *path = folder->files.folder.text;
    bool chosen = options->region != TB_UNSET;
    *world = (struct tb_region_world){.size = chosen ? options->region
                                                     : usual_size(&folder->terrain, options)};
    if (world->size & (world->size - 1))
        return tb_fail(err, TB_USAGE, "--region: %d is not 64, 128, 256, 512, 1024 or 2048",
                       world->size);
    if (!choose_maps(world, options->only, err))
        return false;
    if (folder->terrain.layer_count > MOST_LAYERS)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: has %d layers, and Terrain3D takes %d; import it with fewer --weights",
                       path, folder->terrain.layer_count, MOST_LAYERS);
    struct tb_error attempt;
    while (!lay_regions(world, folder, options, &attempt)) {
        if (chosen || attempt.status != TB_BAD_INPUT || world->size == TB_REGION_LARGEST) {
            *err = attempt;
            return false;
        }
        world->size *= 2;
    }
    double spacing = world->fit.x.spacing;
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

/* Terrain3D wants its folder as a res:// path, which is not known until the files are in a
 * project. So the scene finds it, once. */
static const char scene_script[] =
    "@tool\n"
    "extends Node3D\n\n\n"
    "func _enter_tree() -> void:\n"
    "\tif $Terrain3D.data_directory.is_empty():\n"
    "\t\t$Terrain3D.data_directory = scene_file_path.get_base_dir()\n";

static bool write_scene(struct tb_export_job *job, const struct tb_region_world *world,
                        struct tb_error *err)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    int layers = terrain->layer_count;
    for (int layer = 0; layer < layers; layer++)
        if (!tb_export_placeholder(job, "textures/", layer, err))
            return false;
    struct tb_text text = {0};
    tb_text_add(&text, "[gd_scene load_steps=%d format=3]\n\n", 2 * layers + 4);
    for (int layer = 0; layer < layers; layer++)
        tb_text_add(&text,
                    "[ext_resource type=\"Texture2D\" path=\"textures/%s.png\" id=\"t%d\"]\n",
                    tb_layer_stem(terrain, layer).text, layer);
    tb_text_add(&text, "\n[sub_resource type=\"GDScript\" id=\"script\"]\nscript/source = \"%s\"\n",
                scene_script);
    tb_text_add(&text, "\n[sub_resource type=\"Terrain3DMaterial\" id=\"material\"]\n"
                       "world_background = 0\n");
    for (int layer = 0; layer < layers; layer++) {
        tb_text_add(
            &text,
            "\n[sub_resource type=\"Terrain3DTextureAsset\" id=\"layer%d\"]\nname = ", layer);
        tb_text_add_literal(&text, terrain->layer_names[layer]);
        tb_text_add(&text, "\nid = %d\nalbedo_texture = ExtResource(\"t%d\")\n", layer, layer);
    }
    tb_text_add(&text, "\n[sub_resource type=\"Terrain3DAssets\" id=\"assets\"]\n"
                       "texture_list = Array[Terrain3DTextureAsset]([");
    for (int layer = 0; layer < layers; layer++)
        tb_text_add(&text, "%sSubResource(\"layer%d\")", layer ? ", " : "", layer);
    tb_text_add(
        &text,
        "])\n\n[node name=\"Terrain\" type=\"Node3D\"]\nscript = SubResource(\"script\")\n\n"
        "[node name=\"Terrain3D\" type=\"Terrain3D\" parent=\".\"]\n"
        "material = SubResource(\"material\")\nassets = SubResource(\"assets\")\n"
        "vertex_spacing = %.9g\n",
        world->fit.x.spacing);
    return tb_export_starter_text(job, "terrain.tscn", &text, err);
}

/* Control words that are kept still number the textures of the earlier layers. */
static bool keep_earlier_scene(struct tb_export_job *job, const struct tb_region_world *world)
{
    json_t *old = job->files.old_manifest, *hash;
    json_t *layers = json_object_get(json_object_get(old, "settings"), "layers");
    if (world->replaces[TB_REGION_CONTROL] || !layers ||
        json_equal(layers, json_object_get(job->settings, "layers")))
        return false;
    tb_warn(job->run, "layers-kept",
            "the layers have changed, but --only keeps the control map, so the scene and its "
            "textures stay as they were");
    json_object_set(job->settings, "layers", layers);
    const char *name;
    json_object_foreach (json_object_get(old, "outputs"), name, hash)
        if ((strcmp(name, "terrain.tscn") == 0 ||
             strncmp(name, "textures/", strlen("textures/")) == 0) &&
            tb_path_stamp(tb_publisher_path(&job->files, name).text).kind == TB_PATH_FILE)
            tb_publisher_keep(&job->files, name);
    return true;
}

static void report(struct tb_export_job *job, const struct tb_region_world *world)
{
    struct tb_rect regions = world->regions;
    double spacing = world->fit.x.spacing, corner[] = {world->x * spacing, world->y * spacing};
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
    tb_say(job->run, "    Textures        %d, in the order of the layers",
           job->folder->terrain.layer_count);
    tb_say(job->run,
           "  %d x %d regions of %d, from (%d, %d). The north-west sample is at x %.10g, "
           "z %.10g; +X is east and +Z south.",
           regions.width, regions.height, world->size, regions.x, regions.y, corner[0], corner[1]);
    tb_place_report(job, &world->fit, corner);
}

static bool write_terrain3d(struct tb_export_job *job, struct tb_error *err)
{
    struct tb_region_world world;
    if (!tb_region_world_plan(&world, job->folder, job->options, err))
        return false;
    report(job, &world);
    return tb_write_regions(job, &world, err) &&
           (keep_earlier_scene(job, &world) || write_scene(job, &world, err));
}

const struct tb_target tb_target_terrain3d = {
    .name = "terrain3d",
    .options = (const char *const[]){"fit", "fit-size", "region", "place", "anchor",
                                     "anchor-degrees", "only", NULL},
    .needs = TB_IMPORT,
    .packs = true,
    .check = check,
    .write = write_terrain3d,
};
