/* A raster as a leaf of the graph. */
#include "source/raster.h"

#include "base/hash.h"
#include "graph/effort.h"
#include "graph/work.h"
#include "store/known_hashes.h"

#include <string.h>

static uint64_t hash_text(const char *text, uint64_t hash)
{
    return tb_hash(text ? text : "", text ? strlen(text) + 1 : 0, hash);
}

static uint64_t hash_file(struct tb_run *run, const char *path)
{
    uint64_t hash;
    return tb_known_hash(run, path, &hash, &(struct tb_error){0}) ? hash : TB_NO_KEY;
}

void tb_raster_reads(struct tb_raster *raster, const char *path)
{
    struct tb_sources *sources = raster->sources;
    tb_run_read(raster->run, path);
    if (strcmp(path, raster->path.text) == 0)
        return;
    tb_lock(&sources->lock);
    if (!json_object_get(sources->companions, raster->path.text))
        json_object_set_new_nocheck(sources->companions, raster->path.text, json_object());
    json_object_set_new_nocheck(json_object_get(sources->companions, raster->path.text), path,
                                json_true());
    tb_unlock(&sources->lock);
}

static uint64_t hash_companions(const struct tb_raster *raster)
{
    tb_lock(&raster->sources->lock);
    json_t *files = json_copy(json_object_get(raster->sources->companions, raster->path.text));
    tb_unlock(&raster->sources->lock);
    const char *path;
    json_t *unused;
    uint64_t hash = 1;
    json_object_foreach (files, path, unused) {
        uint64_t own = hash == TB_NO_KEY ? hash : hash_file(raster->run, path);
        hash = own == TB_NO_KEY ? own : tb_hash(&own, sizeof own, hash);
    }
    json_decref(files);
    return hash;
}

uint64_t tb_raster_fingerprint(struct tb_raster *raster, struct tb_rect rect)
{
    if (!raster->fingerprint && strcmp(raster->format, "VRT") == 0)
        return TB_NO_KEY; /* its samples are in other files, or on other machines */
    if (!raster->fingerprint && raster->file_hash == TB_NO_KEY)
        raster->file_hash = hash_file(raster->run, raster->path.text);
    if (raster->companions_hash == TB_NO_KEY)
        raster->companions_hash = hash_companions(raster);
    uint64_t own = raster->fingerprint ? raster->fingerprint(raster, rect) : raster->file_hash;
    return own == TB_NO_KEY || raster->companions_hash == TB_NO_KEY
               ? TB_NO_KEY
               : tb_hash(&own, sizeof own, raster->companions_hash);
}

uint64_t tb_hash_request(const struct tb_raster_request *asked, uint64_t hash)
{
    const struct tb_raw_options *raw = &asked->raw;
    const int choices[] = {
        asked->role,     asked->band,      asked->units_stated, asked->ground_units_stated,
        raw->type,       raw->byte_order,  raw->row_order,      raw->channels,
        raw->size.width, raw->size.height, raw->decimal_mark};
    return tb_hash(choices, sizeof choices,
                   hash_text(raw->columns, hash_text(asked->stated_crs, hash)));
}

uint64_t tb_raster_hash_header(const struct tb_raster *raster, uint64_t hash)
{
    const double facts[] = {
        raster->width,      raster->height,      raster->bands,  raster->cell,
        raster->full_scale, raster->is_picture,  raster->is_rgb, raster->has_alpha,
        raster->has_nodata, raster->nodata,      raster->scale,  raster->offset,
        raster->placed,     raster->height_unit,
    };
    hash = hash_text(raster->format, tb_hash_request(&raster->request, hash));
    hash = tb_hash(raster->transform, sizeof raster->transform, hash);
    return tb_hash(facts, sizeof facts, hash);
}

static bool fill(struct tb_work *work)
{
    return tb_raster_read((struct tb_raster *)work->node->state, work->area, work->band, work->out,
                          work->area.width, work->err);
}

static uint64_t content(const struct tb_node *node, struct tb_rect area)
{
    return tb_raster_fingerprint((struct tb_raster *)node->state, area);
}

static double detail(const struct tb_node *node, struct tb_rect area)
{
    const struct tb_raster *raster = node->state;
    /* The files of a large mosaic go by their lengths, whether or not they have been opened. */
    return tb_detail_of_bytes(raster->fingerprint && raster->bytes_a_sample
                                  ? raster->bytes_a_sample(raster, area.x, area.y)
                                  : (double)raster->length / raster->width / raster->height);
}

static const struct tb_op op = {"how a source is read", .fill = fill, .by_band = true,
                                .content = content, .detail = detail};

struct tb_node *tb_raster_node(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_shape shape = {raster->width, raster->height, raster->bands, raster->cell};
    uint64_t header = tb_raster_hash_header(raster, 0);
    struct tb_node *node = tb_node_new(&op, shape, TB_NO_INPUTS, TB_PARAMS(header), err);
    return tb_limit(tb_with_state(node, raster), tb_bounds(shape), TB_VOID_BEYOND);
}
