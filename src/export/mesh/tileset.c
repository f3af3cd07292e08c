/* The 3d-tiles target: nested meshes, and the tileset.json of 3D Tiles 1.1 that lists them. */
#include "base/json.h"
#include "export/mesh/report.h"
#include "stage/import/far_ground.h"

#include <stdlib.h>
#include <string.h>

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_mesh_plan plan;
    return tb_mesh_plan(&plan, folder, options, true, err);
}

/* A tile set has z up, so a client turns glTF's (x, y, z) into (x, -z, y). Some cannot test a box
 * that has no thickness. */
static json_t *box_round(const struct tb_mesh_facts *facts, double spacing)
{
    double middle[3], half[3];
    for (int k = 0; k < 3; k++) {
        middle[k] = (facts->low[k] + facts->high[k]) / 2;
        half[k] = (facts->high[k] - facts->low[k]) / 2 + spacing / 64;
    }
    return json_pack("{s[fff fii ifi iif]}", "box", middle[0], -middle[2], middle[1], //
                     half[0], 0, 0, 0, half[2], 0, 0, 0, half[1]);
}

/* NULL for a tile that is all hole. Its box holds all below it too, as `all` then does. */
static json_t *describe(const struct tb_mesh_plan *plan, const struct tb_mesh_record *records,
                        struct tb_mesh_tile tile, struct tb_mesh_facts *all)
{
    *all = records[tb_mesh_tile_number(plan, tile)].facts;
    if (all->triangles == 0)
        return NULL;
    json_t *children = tile.level > 0 ? json_array() : NULL;
    for (int i = 0; children && i < 4; i++) {
        struct tb_mesh_tile child = {tile.level - 1, 2 * tile.x + i % 2, 2 * tile.y + i / 2};
        struct tb_size tiles = tb_mesh_tiles(plan, child.level);
        struct tb_mesh_facts below = {0};
        if (child.x < tiles.width && child.y < tiles.height)
            json_array_append_new(children, describe(plan, records, child, &below));
        tb_mesh_facts_add(all, &below);
    }
    /* Level ground has no error, yet must still be refined for the sake of its textures. */
    double error = tile.level > 0 ? tb_mesh_limits(plan, tile.level).error : all->error;
    return json_pack("{so sf s{ss} so*}", "boundingVolume", box_round(all, plan->frame.spacing),
                     "geometricError", error, "content", "uri", tb_mesh_file_name(plan, tile).text,
                     "children", children);
}

/* By columns: east, north, up and the origin. */
static json_t *transform_of(const struct tb_globe *globe)
{
    const struct tb_vector columns[] = {globe->axes[0], tb_times(globe->axes[2], -1),
                                        globe->axes[1], globe->origin};
    json_t *matrix = json_array();
    for (size_t i = 0; i < TB_COUNT(columns); i++) {
        const double numbers[] = {columns[i].x, columns[i].y, columns[i].z, i == 3};
        for (size_t k = 0; k < TB_COUNT(numbers); k++)
            json_array_append_new(matrix, json_real(numbers[k]));
    }
    return matrix;
}

static bool write_tileset(struct tb_export_job *job, const struct tb_mesh_plan *plan,
                          const struct tb_mesh_record *records, struct tb_error *err)
{
    struct tb_mesh_facts all;
    json_t *root = describe(plan, records, (struct tb_mesh_tile){.level = plan->levels - 1}, &all);
    if (!root)
        return true;
    json_object_set_new(root, "refine", json_string("REPLACE"));
    if (plan->globe.georef)
        json_object_set_new(root, "transform", transform_of(&plan->globe));
    /* The error of drawing nothing. */
    double absent = tb_mesh_limits(plan, plan->levels - 1).error;
    for (int k = 0; k < 3; k++)
        absent += all.high[k] - all.low[k];
    json_t *tileset = json_pack("{s{ss} sf so}", "asset", "version", "1.1", "geometricError",
                                absent, "root", root);
    char *text = json_dumps(tileset, JSON_COMPACT);
    struct tb_path path;
    bool ok = (text || tb_fail(err, TB_SYSTEM, "tileset.json: out of memory")) &&
              tb_publisher_stage(&job->files, "tileset.json", &path, err) &&
              tb_save_file(path.text, text, strlen(text), err);
    free(text);
    json_decref(tileset);
    return ok;
}

static void report_place(struct tb_export_job *job, const struct tb_globe *globe)
{
    tb_say(job->run, "  Serve the folder, and load tileset.json with a screen-space error of 2.");
    json_object_set_new(job->settings, "origin_degrees",
                        globe->georef ? json_pack("[ff]", globe->degrees[1], globe->degrees[0])
                                      : json_null());
    if (!globe->georef) {
        tb_note(job->run, "not-on-globe",
                "3d-tiles: the terrain has no CRS on the Earth, so it lies about the origin, with "
                "z up; give --crs when importing, or set the root's transform in the client");
        return;
    }
    tb_say(job->run, "  Its origin is at latitude %.9f, longitude %.9f.", globe->degrees[1],
           globe->degrees[0]);
    tb_note(job->run, "ellipsoid-heights",
            "3d-tiles: heights are taken to be above the WGS 84 ellipsoid; if the DEM's are above "
            "sea level, import it with the local height of the geoid as --z-offset");
}

static bool write_tiles(struct tb_export_job *job, struct tb_error *err)
{
    struct tb_mesh_plan plan = {0};
    struct tb_mesh_record *records = NULL;
    bool ok = tb_mesh_plan_open(&plan, job->folder, job->options, true, err) &&
              (records = tb_mesh_stage_tiles(job, &plan, err)) &&
              write_tileset(job, &plan, records, err);
    if (ok) {
        tb_mesh_report(job, &plan, records);
        report_place(job, &plan.globe);
        if (tb_has_far_ground(job->folder))
            tb_note(job->run, "surround-left-out",
                    "3d-tiles: leaves out the ground of --surround; a wider terrain costs a tile "
                    "set little, since far tiles stay coarse");
    }
    free(records);
    tb_mesh_plan_close(&plan);
    return ok;
}

const struct tb_target tb_target_3d_tiles = {
    .name = "3d-tiles",
    .options = (const char *const[]){"max-error", "max-triangles", "tile", "tint", "place",
                                     "anchor", "anchor-degrees", NULL},
    .needs = TB_IMPORT,
    .has_parts = true,
    .check = check,
    .write = write_tiles,
};
