#include "inspect/diff/diff.h"

#include "base/json.h"
#include "base/threads.h"
#include "inspect/diff/map_pair.h"
#include "stage/atlas/geometry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_MAPS = 64 };

struct comparison {
    struct tb_rect terrain;
    struct tb_atlas atlas;
    struct tb_map_pair pairs[MOST_MAPS];
    int pair_count;
    json_t **rows; /* the blocks that differ, by rows of blocks */
    struct tb_buffer scratch[TB_MAX_JOBS];
};

void tb_list_settings(json_t *settings, const char *prefix, json_t *a, json_t *b)
{
    json_t *both = json_object(), *unused;
    const char *key;
    json_object_update(both, a);
    json_object_update(both, b);
    json_object_foreach (both, key, unused) {
        json_t *before = json_object_get(a, key), *after = json_object_get(b, key);
        struct tb_phrase name = tb_phrase("%s%s", prefix, key);
        if (json_is_object(before) && json_is_object(after))
            tb_list_settings(settings, tb_phrase("%s.", name.text).text, before, after);
        else if (!json_equal(before, after))
            json_array_append_new(settings,
                                  json_pack("{so sO? sO?}", "key", tb_json_string(name.text), "a",
                                            before, "b", after));
    }
    json_decref(both);
}

/* What a terrain is. How it was imported is not: other sources may give the very same one. */
static json_t *settings_of(const struct tb_folder *folder)
{
    json_t *manifest = tb_folder_manifest(folder);
    json_object_del(json_object_get(manifest, "stages"), tb_stage_names[TB_IMPORT]);
    json_object_del(manifest, "made_with");
    json_object_del(manifest, "atlas");
    return manifest;
}

/* pairs.tif is left out, as `build` leaves it out. */
static json_t *list_files(json_t *a, json_t *b)
{
    json_t *changes = json_array(), *names = json_array(), *change;
    size_t i;
    tb_list_settings(changes, "", a, b);
    json_array_foreach (changes, i, change)
        if (strcmp(json_string_value(json_object_get(change, "key")), "pairs.tif") != 0)
            json_array_append(names, json_object_get(change, "key"));
    json_decref(changes);
    return names;
}

static bool compare_block(struct comparison *comparison, int x, int y, int worker,
                          struct tb_error *err)
{
    struct tb_rect rect = tb_rect_meet(
        tb_atlas_samples(&comparison->atlas, (struct tb_rect){x, y, 1, 1}), comparison->terrain);
    json_t *block = NULL;
    for (const struct tb_map_pair *pair = comparison->pairs;
         pair < comparison->pairs + comparison->pair_count; pair++) {
        if (!tb_stale_meets(&pair->changed, rect))
            continue;
        const float *gaps = tb_map_pair_gaps(pair, rect, &comparison->scratch[worker], err);
        if (!gaps)
            return false;
        int samples = 0;
        float largest = 0;
        for (size_t i = 0; i < tb_area(rect); i++) {
            samples += gaps[i] > 0;
            largest = fmaxf(largest, gaps[i]);
        }
        if (samples == 0)
            continue;
        if (!block)
            json_array_append_new(comparison->rows[y], block = json_pack("{s[ii]}", "block", x, y));
        bool words = pair->maps[0]->shape.cell == TB_CELL_U32;
        json_object_set_new(
            block, tb_phrase("%.*s", (int)strcspn(pair->name, "."), pair->name).text,
            json_pack("{si so*}", "samples", samples, "max", words ? NULL : json_real(largest)));
    }
    return true;
}

static bool compare_row(void *context, size_t y, int worker, struct tb_error *err)
{
    struct comparison *comparison = context;
    comparison->rows[y] = json_array();
    for (int x = 0; x < comparison->atlas.blocks.width; x++)
        if (!compare_block(comparison, x, (int)y, worker, err))
            return false;
    return true;
}

static bool open_pairs(struct comparison *comparison, struct tb_folder *a, struct tb_folder *b,
                       struct tb_error *err)
{
    const char *name;
    json_t *hash;
    if (!tb_map_pair_open(&comparison->pairs[comparison->pair_count++], a, b, "height.tif", err))
        return false;
    json_object_foreach (a->files.outputs, name, hash)
        if (tb_ends_with(name, ".tif") && tb_folder_has(b, name) &&
            strcmp(name, "height.tif") != 0 && strcmp(name, "pairs.tif") != 0 &&
            comparison->pair_count < MOST_MAPS &&
            !tb_map_pair_open(&comparison->pairs[comparison->pair_count++], a, b, name, err))
            return false;
    return true;
}

static bool compare_blocks(struct tb_folder *a, struct tb_folder *b, const char *picture,
                           json_t *blocks, struct tb_error *err)
{
    static const struct tb_atlas_options usual = {.block = 128, .page = 4096, .maps = "height"};
    struct comparison comparison = {.terrain = {0, 0, a->terrain.width, a->terrain.height}};
    struct tb_atlas *atlas = &comparison.atlas;
    bool ok =
        (a->stages[TB_ATLAS] ? tb_atlas_of(atlas, a, err) : tb_atlas_plan(atlas, a, &usual, err)) &&
        (comparison.rows = tb_alloc(atlas->blocks.height, sizeof(json_t *), err)) &&
        open_pairs(&comparison, a, b, err) &&
        tb_parallel(a->files.run->jobs, atlas->blocks.height, compare_row, &comparison, err) &&
        (!picture || tb_draw_differences(a->files.run, &b->terrain, comparison.pairs,
                                         comparison.pair_count, picture, err));
    for (int y = 0; comparison.rows && y < atlas->blocks.height; y++) {
        json_array_extend(blocks, comparison.rows[y]);
        json_decref(comparison.rows[y]);
    }
    for (int i = 0; i < comparison.pair_count; i++)
        tb_map_pair_close(&comparison.pairs[i]);
    for (int i = 0; i < TB_MAX_JOBS; i++)
        free(comparison.scratch[i].data);
    free(comparison.rows);
    return ok;
}

void tb_say_settings(struct tb_run *run, const json_t *settings)
{
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(9), i;
    const json_t *setting;
    json_array_foreach (settings, i, setting) {
        char *before = json_dumps(json_object_get(setting, "a"), flags),
             *after = json_dumps(json_object_get(setting, "b"), flags);
        tb_say(run, "%s: %.100s, then %.100s", json_string_value(json_object_get(setting, "key")),
               before ? before : "", after ? after : "");
        free(before);
        free(after);
    }
}

void tb_say_map_changes(struct tb_run *run, json_t *block)
{
    const char *name, *separator = ":";
    json_t *change;
    json_object_foreach (block, name, change) {
        if (!json_is_object(change))
            continue;
        const json_t *largest = json_object_get(change, "max");
        const char *unit = strcmp(name, "height") == 0    ? " m"
                           : strcmp(name, "weights") == 0 ? " of 255"
                                                          : "";
        tb_text_add(&run->text, "%s %s at %d samples", separator, name,
                    (int)json_integer_value(json_object_get(change, "samples")));
        if (largest)
            tb_text_add(&run->text, ", by up to %.4g%s", json_number_value(largest), unit);
        separator = ";";
    }
    tb_text_add(&run->text, "\n");
}

static void say_block(struct tb_run *run, json_t *block)
{
    int x = 0, y = 0;
    json_unpack(block, "{s[ii]}", "block", &x, &y);
    tb_text_add(&run->text, "block %d,%d", x, y);
    tb_say_map_changes(run, block);
}

bool tb_diff(struct tb_folder *a, struct tb_folder *b, const char *picture, struct tb_error *err)
{
    struct tb_run *run = a->files.run;
    json_t *before = settings_of(a), *after = settings_of(b);
    json_t *settings = json_array(), *blocks = json_array(),
           *files = list_files(a->files.outputs, b->files.outputs);
    tb_list_settings(settings, "", before, after);
    json_decref(before);
    json_decref(after);
    tb_result(run, "settings", settings);
    tb_result(run, "files", files);
    tb_result(run, "blocks", blocks);
    if (a->terrain.width != b->terrain.width || a->terrain.height != b->terrain.height)
        tb_note(run, "sizes-differ", "the sizes differ, so no blocks were compared or drawn");
    else if (!compare_blocks(a, b, picture, blocks, err))
        return false;

    tb_say_settings(run, settings);
    for (size_t i = 0; i < TB_MIN(json_array_size(blocks), TB_DIFF_LINES); i++)
        say_block(run, json_array_get(blocks, i));
    for (size_t i = 0; i < TB_MIN(json_array_size(files), TB_DIFF_LINES); i++)
        tb_say(run, "file %s", json_string_value(json_array_get(files, i)));
    if (TB_MAX(json_array_size(blocks), json_array_size(files)) > TB_DIFF_LINES)
        tb_say(run, "... --json lists them all");
    if (json_array_size(settings) + json_array_size(files) > 0)
        return tb_fail(err, TB_FOUND, "%s and %s differ: blocks %zu, files %zu, settings %zu",
                       a->files.folder.text, b->files.folder.text, json_array_size(blocks),
                       json_array_size(files), json_array_size(settings));
    tb_say(run, "%s and %s are the same", a->files.folder.text, b->files.folder.text);
    return true;
}
