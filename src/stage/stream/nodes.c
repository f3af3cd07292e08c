#include "stage/stream/cutting.h"

#include "base/hash.h"
#include "graph/key.h"
#include "stage/stream/stray.h"
#include "store/cache/pass.h"
#include "store/sealed.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char memo_name[] = "stream.memo";

static struct tb_node_place place_of(const struct cutting *cutting, size_t item)
{
    size_t across = tb_stream_nodes(cutting->terrain, cutting->level).width;
    return (struct tb_node_place){cutting->level, (int)(item % across), (int)(item / across)};
}

struct node_record *tb_node_record(const struct cutting *cutting, struct tb_node_place at)
{
    struct tb_size nodes = tb_stream_nodes(cutting->terrain, at.level);
    size_t index = cutting->starts[at.level] + (size_t)at.y * nodes.width + at.x;
    return at.x < nodes.width && at.y < nodes.height ? &cutting->now.records[index] : NULL;
}

static struct node_record *record_at(const struct cutting *cutting, int level, int x, int y)
{
    return tb_node_record(cutting, (struct tb_node_place){level, x, y});
}

float *tb_node_strays(const struct cutting *cutting, struct tb_node_place finest)
{
    return cutting->now.strays +
           (tb_node_record(cutting, finest) - cutting->now.records) * cutting->terrain->levels;
}

static struct tb_rect area_of(const struct cutting *cutting, struct tb_node_place at)
{
    int side = cutting->terrain->side;
    return (struct tb_rect){at.x * (side - 1), at.y * (side - 1), side, side};
}

/* The quads over a finest node that are larger than it is. */
struct wide_quads {
    float corners[TB_STREAM_LEVELS][4];
};

static bool read_wide_quads(const struct cutting *cutting, struct tb_node_place at,
                            struct wide_quads *quads, struct tb_error *err)
{
    struct tb_rect area = area_of(cutting, at);
    for (int level = tb_first_wide_level(cutting->terrain);
         at.level == 0 && level < cutting->terrain->levels; level++)
        if (!tb_read(cutting->levels->maps[level][TBS_HEIGHT],
                     (struct tb_rect){area.x >> level, area.y >> level, 2, 2}, 0,
                     quads->corners[level], err))
            return false;
    return true;
}

static uint64_t key_of(const struct cutting *cutting, struct tb_node_place at,
                       const struct wide_quads *quads)
{
    uint64_t key = tb_hash(quads, sizeof *quads, 0);
    for (int map = 0; map < TBS_MAPS; map++)
        key = tb_key_with(key, cutting->levels->maps[at.level][map], area_of(cutting, at));
    return key;
}

uint64_t tb_stream_node_key(const struct cutting *cutting, struct tb_node_place at)
{
    struct tb_error ignored;
    struct wide_quads quads = {0};
    return read_wide_quads(cutting, at, &quads, &ignored) ? key_of(cutting, at, &quads) : TB_NO_KEY;
}

static bool read_samples(const struct cutting *cutting, struct tb_node_place at,
                         struct tb_node_encoder *encoder, uint64_t *hash, struct tb_error *err)
{
    *hash = cutting->setting;
    for (enum tbs_map map = 0; map < TBS_MAPS; map++) {
        struct tb_node *node = cutting->levels->maps[at.level][map];
        size_t size = tb_stream_map_size(cutting->terrain, map);
        if (!node)
            continue;
        void *samples = tb_reserve(&encoder->samples[map], size, err);
        if (!samples || !tb_read(node, area_of(cutting, at), TB_ALL_BANDS, samples, err))
            return false;
        *hash = tb_hash(samples, size, *hash);
    }
    return true;
}

static void measure(const struct cutting *cutting, struct tb_node_place at,
                    const struct wide_quads *quads, const struct tb_node_encoder *encoder)
{
    const struct tbs_terrain *terrain = cutting->terrain;
    struct tb_finest_node node = {terrain, at.x, at.y, encoder->samples[TBS_HEIGHT].data};
    struct node_record *record = tb_node_record(cutting, at);
    const uint8_t *holes = encoder->samples[TBS_HOLES].data;
    size_t area = (size_t)terrain->side * terrain->side;
    struct tb_survey survey;
    TB_BEST(tb_survey_floats, &survey, node.metres, area);
    record->bounds = (struct tbs_bounds){survey.lowest, survey.highest, 0};
    record->has_ground = !holes || memchr(holes, 0, area);
    for (int level = 1; level < terrain->levels; level++)
        tb_node_strays(cutting, at)[level] = tb_stray(&node, level, quads->corners[level]);
}

/* Its own error has come from the finest nodes already. */
static void sum_up_children(const struct cutting *cutting, struct tb_node_place at,
                            struct node_record *record, struct tbs_node *node)
{
    struct tbs_bounds *bounds = &record->bounds;
    for (int i = 0; i < 4; i++) {
        const struct node_record *child =
            at.level ? record_at(cutting, at.level - 1, 2 * at.x + i % 2, 2 * at.y + i / 2) : NULL;
        node->children[i] =
            child && child->has_ground ? child->bounds : (struct tbs_bounds){0, 0, -1};
        if (!child)
            continue;
        bounds->low = i ? fminf(bounds->low, child->bounds.low) : child->bounds.low;
        bounds->high = i ? fmaxf(bounds->high, child->bounds.high) : child->bounds.high;
        bounds->error = fmaxf(bounds->error, child->bounds.error);
        record->has_ground |= child->has_ground;
    }
}

/* Heights are stored from the node's lowest, which may change while its own samples do not. */
static bool copy_earlier(struct tb_stream_file *earlier, struct tb_node_place at,
                         struct tbs_node *node, struct tb_buffer *out)
{
    struct tbs_node old;
    struct tb_error ignored;
    if (!earlier->reader || !tbs_head(earlier->reader, at.level, at.x, at.y, &old) ||
        old.hash != node->hash || old.bounds.low != node->bounds.low ||
        !tb_reserve(out, old.size, &ignored) ||
        !tb_file_read(&earlier->file, old.offset, out->data, old.size, &ignored))
        return false;
    node->size = old.size;
    memcpy(node->sizes, old.sizes, sizeof old.sizes);
    return true;
}

/* Takes over what the last stream knew of a node, if its key is the same. */
static bool recall(const struct cutting *cutting, struct tb_node_place at)
{
    struct node_record *record = tb_node_record(cutting, at);
    size_t index = record - cutting->now.records, levels = cutting->terrain->levels;
    const struct node_table *before = &cutting->before;
    if (!before->records || record->key == TB_NO_KEY || record->key != before->records[index].key)
        return false;
    record->hash = before->records[index].hash;
    if (at.level == 0) {
        *record = before->records[index];
        memcpy(tb_node_strays(cutting, at), before->strays + index * levels,
               levels * sizeof(float));
    }
    return true;
}

bool tb_cut_node(const struct cutting *cutting, struct tb_node_place at, int worker,
                 struct node_slot *slot, struct tb_error *err)
{
    struct node_worker *own = &cutting->workers[worker];
    struct node_record *record = record_at(cutting, at.level, at.x, at.y);
    struct wide_quads quads = {0};
    struct tbs_node node = {0};
    if (!read_wide_quads(cutting, at, &quads, err))
        return false;
    record->key = key_of(cutting, at, &quads);
    bool known = recall(cutting, at);
    if (!known && !read_samples(cutting, at, &own->encoder, &record->hash, err))
        return false;
    if (!known && at.level == 0)
        measure(cutting, at, &quads, &own->encoder);
    sum_up_children(cutting, at, record, &node);
    slot->size = 0;
    bool is_root = at.level == cutting->terrain->levels - 1;
    if (at.level < cutting->summary->finest || !(record->has_ground || is_root))
        return true;

    node.bounds = record->bounds;
    node.hash = record->hash;
    slot->encoded = !copy_earlier(&own->earlier, at, &node, &slot->bytes);
    if (slot->encoded &&
        ((known && !read_samples(cutting, at, &own->encoder, &node.hash, err)) ||
         !tb_encode_maps(&own->encoder, cutting->terrain, &node, &slot->bytes, err)))
        return false;
    tb_encode_head(cutting->terrain, &node, slot->bytes.data);
    slot->size = node.size;
    memcpy(slot->sizes, node.sizes, sizeof node.sizes);
    return true;
}

static bool make_node(void *context, size_t item, int worker, struct tb_error *err)
{
    const struct cutting *cutting = context;
    struct node_slot *slot = &cutting->slots[item % cutting->slot_count];
    struct tb_node_place at = place_of(cutting, item);
    if (!cutting->patches || at.level >= TB_PATCH_LEVELS)
        return tb_cut_node(cutting, at, worker, slot, err);
    if (!tb_take_from_patch(cutting, at, slot, err))
        return false;
    struct node_record *record = tb_node_record(cutting, at);
    struct tbs_node node = {.hash = record->hash};
    sum_up_children(cutting, at, record, &node);
    node.bounds = record->bounds;
    memcpy(node.sizes, slot->sizes, sizeof node.sizes);
    if (slot->size > 0)
        tb_encode_head(cutting->terrain, &node, slot->bytes.data);
    return true;
}

static bool store_node(void *context, size_t item, int sink, struct tb_error *err)
{
    (void)sink;
    const struct cutting *cutting = context;
    const struct node_slot *slot = &cutting->slots[item % cutting->slot_count];
    struct tb_stream_summary *summary = cutting->summary;
    struct tb_node_place at = place_of(cutting, item);
    int levels = cutting->terrain->levels;
    for (int level = 1; at.level == 0 && level < levels; level++) {
        float *error = &record_at(cutting, level, at.x >> level, at.y >> level)->bounds.error;
        *error = fmaxf(*error, cutting->now.strays[item * levels + level]);
    }
    tb_run_progress(cutting->run, "stream", cutting->starts[at.level] + item + 1,
                    cutting->starts[levels]);
    if (slot->size == 0)
        return true;
    summary->nodes++;
    summary->encoded += slot->encoded;
    summary->level_bytes[at.level] += slot->size;
    summary->level_errors[at.level] = fmax(summary->level_errors[at.level],
                                           record_at(cutting, at.level, at.x, at.y)->bounds.error);
    return tb_pmtiles_add(cutting->archive, (struct tb_web_tile){levels - 1 - at.level, at.x, at.y},
                          slot->bytes.data, slot->size, err);
}

static bool cut_levels(struct cutting *cutting, const char *earlier,
                       enum tb_compression compression, struct tb_error *err)
{
    int jobs = cutting->run->jobs;
    cutting->slot_count = 4 * jobs;
    cutting->workers = tb_alloc(jobs, sizeof *cutting->workers, err);
    cutting->slots = tb_alloc(cutting->slot_count, sizeof *cutting->slots, err);
    bool ok = cutting->workers && cutting->slots;
    for (int i = 0; ok && i < jobs; i++) {
        cutting->workers[i].encoder.compression = compression;
        if (earlier)
            tb_stream_file_open(&cutting->workers[i].earlier, earlier, &(struct tb_error){0});
    }
    ok = ok && (!cutting->run->cache || tb_make_patches(cutting, err));
    for (int level = 0; ok && !tb_is_shard(cutting->run) && level < cutting->terrain->levels;
         level++) {
        cutting->level = level;
        struct tb_pipeline pipeline = {
            .items = cutting->starts[level + 1] - cutting->starts[level],
            .slots = cutting->slot_count,
            .sinks = 1,
            .context = cutting,
            .produce = make_node,
            .consume = store_node,
        };
        ok = tb_pipeline_run(jobs, &pipeline, err);
    }
    for (int i = 0; cutting->workers && i < jobs; i++) {
        tb_node_encoder_free(&cutting->workers[i].encoder);
        tb_stream_file_close(&cutting->workers[i].earlier);
    }
    for (int i = 0; cutting->slots && i < cutting->slot_count; i++)
        free(cutting->slots[i].bytes.data);
    tb_pass_results_free(cutting->patches);
    free(cutting->workers);
    free(cutting->slots);
    return ok;
}

static struct node_table table_in(void *memory, size_t nodes)
{
    struct node_record *records = memory;
    return (struct node_table){records, records ? (float *)(records + nodes) : NULL};
}

bool tb_stream_add_nodes(const struct tb_stream_levels *levels, const struct tb_folder *folder,
                         const struct tb_stream_options *options, struct tb_pmtiles_writer *archive,
                         struct tb_stream_summary *summary, struct tb_error *err)
{
    static const char made_with[] = TB_VERSION " " LIBDEFLATE_VERSION_STRING;
    const struct tbs_terrain *terrain = &levels->terrain;
    const double setting[] = {terrain->side, terrain->maps, terrain->layers, terrain->step,
                              folder->compression};
    struct cutting cutting = {
        levels,
        terrain,
        folder->files.run,
        archive,
        summary,
        .setting = tb_hash(setting, sizeof setting, tb_hash(made_with, sizeof made_with, 0))};
    for (int level = 0; level < terrain->levels; level++) {
        struct tb_size nodes = tb_stream_nodes(terrain, level);
        cutting.starts[level + 1] = cutting.starts[level] + (size_t)nodes.width * nodes.height;
    }
    size_t nodes = cutting.starts[terrain->levels];
    size_t size =
        nodes * sizeof(struct node_record) + cutting.starts[1] * terrain->levels * sizeof(float);
    uint64_t seal =
        tb_hash((int[]){terrain->width, terrain->height}, sizeof(int[2]), cutting.setting);
    cutting.now = table_in(tb_alloc(size + sizeof seal, 1, err), nodes);
    if (options->remember)
        cutting.before = table_in(tb_load_sealed_exactly(folder, memo_name, seal, size), nodes);
    bool ok =
        cutting.now.records && cut_levels(&cutting, options->earlier, folder->compression, err);
    if (ok && options->remember && !tb_is_shard(cutting.run))
        tb_save_sealed(folder, memo_name, seal, cutting.now.records, size);
    free(cutting.now.records);
    free(cutting.before.records);
    return ok;
}
