/* Each block is decoded by the first thread that needs it. A sequential file also gets a thread
 * that decodes ahead of its readers. Strips that are asked for again and again go to a scratch
 * file, from which any part of them can be read. */
#include "source/blocks.h"

#include <stdlib.h>
#include <string.h>

enum { DECODES_BEFORE_SPOOLING = 2, ROWS_AHEAD = 2 * 256, MOST_BLOCKS = 1 << 27 };

struct tb_block {
    struct tb_block *older, *newer;
    struct block_slot *slot;
    size_t size, cells_read;
    int readers;
    max_align_t planes[];
};

struct block_slot {
    struct tb_block *block;
    uint64_t spool_end; /* 0 unless spooled */
    int decodes;
    bool decoding;
};

struct tb_blocks {
    struct block_slot *slots;
    size_t across, per_band, count;
    /* For sequential rasters: */
    size_t next, furthest_wanted;
    bool busy, has_thread, closing;
    struct tb_thread thread;
    struct tb_error *failure; /* of block `next` */
};

static struct tb_rect block_rect(const struct tb_raster *raster, size_t index)
{
    size_t within = index % raster->blocks->per_band, across = raster->blocks->across;
    int x = (int)(within % across) * raster->block_width;
    int y = (int)(within / across) * raster->block_height;
    return (struct tb_rect){x, y, TB_MIN(raster->block_width, raster->width - x),
                            TB_MIN(raster->block_height, raster->height - y)};
}

static size_t block_size(const struct tb_raster *raster, size_t index)
{
    return tb_area(block_rect(raster, index)) * tb_cell_size(raster->cell) *
           (raster->separate_bands ? 1 : raster->bands);
}

static void unlist(struct tb_sources *sources, struct tb_block *block)
{
    *(block->older ? &block->older->newer : &sources->oldest) = block->newer;
    *(block->newer ? &block->newer->older : &sources->newest) = block->older;
}

static void list(struct tb_sources *sources, struct tb_block *block)
{
    block->older = sources->newest;
    block->newer = NULL;
    *(block->older ? &block->older->newer : &sources->oldest) = block;
    sources->newest = block;
}

static void drop(struct tb_sources *sources, struct tb_block *block)
{
    unlist(sources, block);
    block->slot->block = NULL;
    sources->held -= block->size;
    free(block);
}

static bool claim_spool(struct tb_sources *sources, size_t size, uint64_t *end,
                        struct tb_error *err)
{
    *end = sources->spool_size += size;
    return sources->spool.open || tb_file_scratch(&sources->spool, sources->scratch.text, err);
}

/* Called and left with the lock held, which it gives up while it decodes. */
static bool decode(struct tb_raster *raster, size_t index, struct tb_error *err)
{
    struct tb_sources *sources = raster->sources;
    struct block_slot *slot = &raster->blocks->slots[index];
    size_t size = block_size(raster, index);
    uint64_t end = 0;
    bool spools = raster->blocks->across == 1 && raster->width > 2 * 256 && !slot->spool_end &&
                  slot->decodes++ >= DECODES_BEFORE_SPOOLING;
    if (spools && !claim_spool(sources, size, &end, err))
        return false;
    while (sources->oldest && sources->held + size > sources->capacity)
        drop(sources, sources->oldest); /* NOLINT(*Malloc): it misses that `oldest` moves on */
    sources->held += size;
    slot->decoding = true;
    tb_unlock(&sources->lock);

    struct tb_block *block = tb_reserve(&(struct tb_buffer){0}, sizeof *block + size, err);
    int band = (int)(index / raster->blocks->per_band);
    bool ok = block &&
              raster->decode(raster, block_rect(raster, index), band, block->planes, err) &&
              (!spools || tb_file_write(&sources->spool, end - size, block->planes, size, err));

    tb_lock(&sources->lock);
    slot->decoding = false;
    if (ok && spools)
        slot->spool_end = end;
    if (ok && !slot->block && !slot->spool_end) {
        *block = (struct tb_block){.slot = slot, .size = size};
        slot->block = block;
        list(sources, block);
    } else {
        sources->held -= size;
        free(block);
    }
    tb_wake_all(&sources->changed);
    return ok;
}

static bool decode_next(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_blocks *blocks = raster->blocks;
    if (blocks->failure->status == TB_OK) {
        blocks->busy = true;
        bool ok = decode(raster, blocks->next, err);
        blocks->busy = false;
        blocks->next += ok;
        if (ok)
            return true;
        *blocks->failure = *err;
    }
    *err = *blocks->failure;
    return false;
}

static void *decode_ahead(void *context)
{
    struct tb_raster *raster = context;
    struct tb_sources *sources = raster->sources;
    struct tb_blocks *blocks = raster->blocks;
    struct tb_error err;
    tb_lock(&sources->lock);
    while (!blocks->closing && blocks->next < blocks->count) {
        size_t room = sources->capacity / 3 / sources->threads_ahead / block_size(raster, 0);
        size_t lead = TB_MIN(room, (size_t)tb_ceil_div(ROWS_AHEAD, raster->block_height));
        if (blocks->busy || blocks->next > blocks->furthest_wanted + lead)
            tb_wait(&sources->changed, &sources->lock);
        else if (!decode_next(raster, &err))
            break;
    }
    sources->threads_ahead--;
    tb_unlock(&sources->lock);
    return NULL;
}

static void note_wanted(struct tb_raster *raster, size_t index)
{
    struct tb_sources *sources = raster->sources;
    struct tb_blocks *blocks = raster->blocks;
    if (index <= blocks->furthest_wanted)
        return;
    blocks->furthest_wanted = index;
    int jobs = raster->run->jobs;
    if (!blocks->has_thread && jobs > 1 && sources->threads_ahead < jobs) {
        blocks->has_thread = tb_thread_start(&blocks->thread, decode_ahead, raster);
        sources->threads_ahead += blocks->has_thread;
    }
    tb_wake_all(&sources->changed);
}

static bool is_ready(const struct block_slot *slot)
{
    return slot->block || slot->spool_end;
}

static bool make_ready(struct tb_raster *raster, size_t index, struct tb_error *err)
{
    struct tb_blocks *blocks = raster->blocks;
    bool ok = true;
    while (ok && !is_ready(&blocks->slots[index])) {
        if (blocks->busy || blocks->slots[index].decoding) {
            tb_wait(&raster->sources->changed, &raster->sources->lock);
        } else if (!raster->sequential) {
            ok = decode(raster, index, err);
        } else {
            blocks->next = index < blocks->next ? 0 : blocks->next;
            ok = decode_next(raster, err);
        }
    }
    return ok;
}

struct request {
    struct tb_rect rect;
    int band;
    uint8_t *cells;
    size_t stride;
};

/* Called and left with the lock held, which it gives up while it copies. */
static bool copy_out(struct tb_raster *raster, size_t index, const struct request *request,
                     struct tb_error *err)
{
    struct tb_sources *sources = raster->sources;
    const struct block_slot *slot = &raster->blocks->slots[index];
    struct tb_block *block = slot->block;
    uint64_t spooled_at = block ? 0 : slot->spool_end - block_size(raster, index);
    if (block && block->readers++ == 0)
        unlist(sources, block);
    tb_unlock(&sources->lock);

    struct tb_rect whole = block_rect(raster, index), part = tb_rect_meet(whole, request->rect);
    size_t cell = tb_cell_size(raster->cell);
    size_t from = (raster->separate_bands ? 0 : request->band * tb_area(whole)) +
                  (size_t)(part.y - whole.y) * whole.width + (part.x - whole.x);
    size_t to = (part.y - request->rect.y) * request->stride + (part.x - request->rect.x);
    bool ok = true;
    for (int y = 0; ok && y < part.height; y++, from += whole.width, to += request->stride)
        if (block)
            memcpy(request->cells + to * cell, (const uint8_t *)block->planes + from * cell,
                   part.width * cell);
        else
            ok = tb_file_read(&sources->spool, spooled_at + from * cell, request->cells + to * cell,
                              part.width * cell, err);

    tb_lock(&sources->lock);
    if (!block)
        return ok;
    int passes = raster->separate_bands ? raster->bands_streamed > 0 : raster->bands_streamed;
    block->cells_read += passes ? tb_area(part) : 0;
    if (--block->readers == 0) {
        list(sources, block);
        if (passes && block->cells_read == passes * tb_area(whole))
            drop(sources, block);
    }
    return true;
}

bool tb_blocks_read(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err)
{
    struct tb_blocks *blocks = raster->blocks;
    struct request request = {rect, band, cells, stride};
    size_t left = rect.x / raster->block_width, top = rect.y / raster->block_height;
    size_t columns = (rect.x + rect.width - 1) / raster->block_width - left + 1;
    size_t rows = (rect.y + rect.height - 1) / raster->block_height - top + 1;
    size_t first = (raster->separate_bands ? band * blocks->per_band : 0) + top * blocks->across;
    bool *copied = tb_alloc(columns * rows, sizeof *copied, err), ok = copied != NULL;

    tb_lock(&raster->sources->lock);
    if (raster->sequential)
        note_wanted(raster, top + rows - 1);
    /* Blocks that others are decoding are left for last, so that threads share a row of strips. */
    for (int waits = raster->sequential; waits < 2; waits++)
        for (size_t i = 0; ok && i < columns * rows; i++) {
            size_t index = first + i / columns * blocks->across + left + i % columns;
            if (copied[i] || (!waits && blocks->slots[index].decoding))
                continue;
            copied[i] = true;
            ok = make_ready(raster, index, err) && copy_out(raster, index, &request, err);
        }
    tb_unlock(&raster->sources->lock);
    free(copied);
    return ok;
}

bool tb_blocks_open(struct tb_raster *raster, struct tb_error *err)
{
    struct tb_blocks *blocks = raster->blocks = tb_alloc(1, sizeof *blocks, err);
    if (!blocks)
        return false;
    blocks->across = tb_ceil_div(raster->width, raster->block_width);
    blocks->per_band = blocks->across * tb_ceil_div(raster->height, raster->block_height);
    size_t count = blocks->per_band * (raster->separate_bands ? raster->bands : 1);
    if (count > MOST_BLOCKS)
        return tb_fail(err, TB_BAD_INPUT, "%s: %d x %d x %d samples are too many; cut a part out",
                       raster->path.text, raster->width, raster->height, raster->bands);
    blocks->failure = tb_alloc(1, sizeof *blocks->failure, err);
    blocks->slots = tb_alloc(count, sizeof *blocks->slots, err);
    blocks->count = blocks->slots ? count : 0;
    return blocks->failure && blocks->slots;
}

void tb_blocks_close(struct tb_raster *raster)
{
    struct tb_sources *sources = raster->sources;
    struct tb_blocks *blocks = raster->blocks;
    if (!blocks)
        return;
    tb_lock(&sources->lock);
    blocks->closing = true;
    tb_wake_all(&sources->changed);
    tb_unlock(&sources->lock);
    if (blocks->has_thread)
        tb_thread_join(&blocks->thread);
    tb_lock(&sources->lock);
    for (size_t i = 0; i < blocks->count; i++)
        if (blocks->slots[i].block)
            drop(sources, blocks->slots[i].block);
    tb_unlock(&sources->lock);
    free(blocks->failure);
    free(blocks->slots);
    free(blocks);
}

struct tb_sources *tb_sources_open(struct tb_run *run, const char *scratch, struct tb_error *err)
{
    struct tb_sources *sources = tb_alloc(1, sizeof *sources, err);
    if (sources)
        *sources = (struct tb_sources){
            .run = run,
            .scratch = tb_path("%s", scratch),
            .lock = TB_MUTEX_INIT,
            .changed = TB_SIGNAL_INIT,
            .opened = json_object(),
            .packed_lengths = json_object(),
            .capacity = run->memory / 2,
        };
    return sources;
}

void tb_sources_close(struct tb_sources *sources)
{
    if (!sources)
        return;
    tb_file_close(&sources->spool);
    json_decref(sources->opened);
    json_decref(sources->packed_lengths);
    free(sources);
}
