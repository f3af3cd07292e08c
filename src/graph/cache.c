/* Each block is decoded by the first thread that needs it. A sequential file also gets a thread
 * that decodes ahead of its readers. Strips that are asked for again and again go to a scratch
 * file, from which any part of them can be read. */
#include "graph/cache.h"

#include <stdlib.h>
#include <string.h>

enum {
    DECODES_BEFORE_SPOOLING = 2,
    ROWS_AT_FIRST = 2,
    ROWS_AHEAD = 2 * TB_TILE,
    MOST_BLOCKS = 1 << 27
};

/* A block that nobody is reading waits its turn to be dropped in two queues. */
enum { OF_ALL, OF_FILE, QUEUES };

struct block {
    struct block *older[QUEUES], *newer[QUEUES];
    struct tb_blocks *owner;
    struct block_slot *slot;
    size_t size, cells_read;
    int readers;
    max_align_t planes[];
};

struct block_queue {
    struct block *oldest, *newest;
    size_t held; /* bytes, with those of the blocks in use */
};

struct block_slot {
    struct block *block;
    uint64_t spool_end; /* 0 unless spooled */
    int decodes;
    bool decoding;
};

struct tb_blocks {
    struct tb_block_source source;
    struct block_queue queue;
    int bands_streamed;
    size_t across, per_band, count;
    size_t allowance; /* as much of its quota as it has been seen to need */
    /* For sequential files: */
    size_t next, furthest_wanted;
    bool busy, has_thread, closing;
    struct tb_thread thread;
    struct tb_error *failure; /* of block `next` */
    struct block_slot slots[];
};

static struct {
    struct tb_mutex lock; /* guards the rest, every file's blocks and every spool */
    struct tb_signal changed;
    struct block_queue queue;
    int threads_ahead;
} cache = {TB_MUTEX_INIT, TB_SIGNAL_INIT, {0}, 0};

static struct tb_rect block_rect(const struct tb_blocks *blocks, size_t index)
{
    const struct tb_block_source *source = &blocks->source;
    size_t within = index % blocks->per_band;
    struct tb_rect whole = {(int)(within % blocks->across) * source->block_width,
                            (int)(within / blocks->across) * source->block_height,
                            source->block_width, source->block_height};
    return tb_rect_meet(whole, tb_bounds(source->shape));
}

static size_t block_size(const struct tb_blocks *blocks, size_t index)
{
    const struct tb_block_source *source = &blocks->source;
    return tb_area(block_rect(blocks, index)) * tb_cell_size(source->shape.cell) *
           (source->separate_bands ? 1 : source->shape.bands);
}

static struct block_queue *queue_of(struct tb_blocks *blocks, int which)
{
    return which == OF_ALL ? &cache.queue : &blocks->queue;
}

static void dequeue(struct block *block)
{
    for (int q = 0; q < QUEUES; q++) {
        struct block_queue *queue = queue_of(block->owner, q);
        *(block->older[q] ? &block->older[q]->newer[q] : &queue->oldest) = block->newer[q];
        *(block->newer[q] ? &block->newer[q]->older[q] : &queue->newest) = block->older[q];
    }
}

static void enqueue(struct block *block)
{
    for (int q = 0; q < QUEUES; q++) {
        struct block_queue *queue = queue_of(block->owner, q);
        block->older[q] = queue->newest;
        block->newer[q] = NULL;
        *(queue->newest ? &queue->newest->newer[q] : &queue->oldest) = block;
        queue->newest = block;
    }
}

static void add_held(struct tb_blocks *blocks, ptrdiff_t size)
{
    cache.queue.held += size;
    blocks->queue.held += size;
}

/* The block is then the caller's to free. */
static struct block *evict(struct block *block)
{
    dequeue(block);
    block->slot->block = NULL;
    add_held(block->owner, -(ptrdiff_t)block->size);
    return block;
}

/* Gives a dropped block of that size if there is one, since fresh memory is slow to touch. */
static struct block *make_room(struct tb_blocks *blocks, size_t size)
{
    const size_t limits[] = {blocks->source.run->memory / 2, blocks->allowance};
    struct block *spare = NULL;
    for (int q = OF_FILE; q >= OF_ALL; q--)
        for (const struct block_queue *queue = queue_of(blocks, q);
             queue->oldest && queue->held + size > limits[q];) {
            struct block *dropped = evict(queue->oldest); /* NOLINT(*Malloc): `oldest` moves on */
            if (!spare && dropped->size == size)
                spare = dropped;
            else
                free(dropped);
        }
    add_held(blocks, (ptrdiff_t)size);
    return spare;
}

/* Called and left with the lock held, which it gives up while it decodes. */
static bool decode(struct tb_blocks *blocks, size_t index, struct tb_error *err)
{
    const struct tb_block_source *source = &blocks->source;
    struct tb_cache_spool *spool = source->spool;
    struct block_slot *slot = &blocks->slots[index];
    size_t size = block_size(blocks, index);
    bool spools = spool && blocks->across == 1 && source->shape.width > 2 * TB_TILE &&
                  !slot->spool_end && slot->decodes >= DECODES_BEFORE_SPOOLING;
    if (slot->decodes++ > 0)
        blocks->allowance = TB_MIN(blocks->allowance + size, source->quota);
    if (spools && !spool->file.open && !tb_file_scratch(&spool->file, spool->folder.text, err))
        return false;
    uint64_t end = spools ? spool->size += size : 0;
    struct block *block = make_room(blocks, size);
    slot->decoding = true;
    tb_unlock(&cache.lock);

    block = block ? block : tb_reserve(&(struct tb_buffer){0}, sizeof *block + size, err);
    bool ok = block &&
              source->decode(source->context, block_rect(blocks, index),
                             (int)(index / blocks->per_band), block->planes, err) &&
              (!spools || tb_file_write(&spool->file, end - size, block->planes, size, err));

    tb_lock(&cache.lock);
    slot->decoding = false;
    if (ok && spools)
        slot->spool_end = end;
    if (ok && !slot->block && !slot->spool_end) {
        *block = (struct block){.owner = blocks, .slot = slot, .size = size};
        enqueue(slot->block = block);
    } else {
        add_held(blocks, -(ptrdiff_t)size);
        free(block);
    }
    tb_wake_all(&cache.changed);
    return ok;
}

static bool decode_next(struct tb_blocks *blocks, struct tb_error *err)
{
    if (blocks->failure->status == TB_OK) {
        blocks->busy = true;
        bool ok = decode(blocks, blocks->next, err);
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
    struct tb_blocks *blocks = context;
    struct tb_error err;
    tb_lock(&cache.lock);
    while (!blocks->closing && blocks->next < blocks->count) {
        size_t room =
            blocks->source.quota / 3 / cache.threads_ahead / TB_MAX(block_size(blocks, 0), 1);
        size_t lead = TB_MIN(room, (size_t)tb_ceil_div(ROWS_AHEAD, blocks->source.block_height));
        if (blocks->busy || blocks->next > blocks->furthest_wanted + lead)
            tb_wait(&cache.changed, &cache.lock);
        else if (!decode_next(blocks, &err))
            break;
    }
    cache.threads_ahead--;
    tb_unlock(&cache.lock);
    return NULL;
}

static void note_wanted(struct tb_blocks *blocks, size_t index)
{
    if (index <= blocks->furthest_wanted)
        return;
    blocks->furthest_wanted = index;
    int jobs = blocks->source.run->jobs;
    if (!blocks->has_thread && jobs > 1 && cache.threads_ahead < jobs) {
        blocks->has_thread = tb_thread_start(&blocks->thread, decode_ahead, blocks);
        cache.threads_ahead += blocks->has_thread;
    }
    tb_wake_all(&cache.changed);
}

static bool make_ready(struct tb_blocks *blocks, size_t index, struct tb_error *err)
{
    const struct block_slot *slot = &blocks->slots[index];
    bool ok = true;
    while (ok && !slot->block && !slot->spool_end) {
        if (blocks->busy || slot->decoding) {
            tb_wait(&cache.changed, &cache.lock);
        } else if (!blocks->source.sequential) {
            ok = decode(blocks, index, err);
        } else {
            blocks->next = index < blocks->next ? 0 : blocks->next;
            ok = decode_next(blocks, err);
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
static bool copy_out(struct tb_blocks *blocks, size_t index, const struct request *request,
                     struct tb_error *err)
{
    const struct tb_block_source *source = &blocks->source;
    struct block *block = blocks->slots[index].block;
    uint64_t spooled_at = block ? 0 : blocks->slots[index].spool_end - block_size(blocks, index);
    if (block && block->readers++ == 0)
        dequeue(block);
    tb_unlock(&cache.lock);

    struct tb_rect whole = block_rect(blocks, index), part = tb_rect_meet(whole, request->rect);
    size_t cell = tb_cell_size(source->shape.cell);
    size_t from = (source->separate_bands ? 0 : request->band * tb_area(whole)) +
                  tb_index_in(whole, part.x, part.y);
    size_t to = (part.y - request->rect.y) * request->stride + (part.x - request->rect.x);
    bool ok = true;
    for (int y = 0; ok && y < part.height; y++, from += whole.width, to += request->stride)
        if (block)
            memcpy(request->cells + to * cell, (const uint8_t *)block->planes + from * cell,
                   part.width * cell);
        else
            ok = tb_file_read(&source->spool->file, spooled_at + from * cell,
                              request->cells + to * cell, part.width * cell, err);

    tb_lock(&cache.lock);
    if (!block)
        return ok;
    int passes = source->separate_bands ? blocks->bands_streamed > 0 : blocks->bands_streamed;
    block->cells_read += passes ? tb_area(part) : 0;
    if (--block->readers == 0) {
        enqueue(block);
        if (passes && block->cells_read == passes * tb_area(whole))
            free(evict(block));
    }
    return true;
}

bool tb_blocks_read(struct tb_blocks *blocks, struct tb_rect rect, int band, void *cells,
                    size_t stride, struct tb_error *err)
{
    const struct tb_block_source *source = &blocks->source;
    struct request request = {rect, band, cells, stride};
    size_t left = rect.x / source->block_width, top = rect.y / source->block_height;
    size_t columns = (rect.x + rect.width - 1) / source->block_width - left + 1;
    size_t rows = (rect.y + rect.height - 1) / source->block_height - top + 1;
    size_t first = (source->separate_bands ? band * blocks->per_band : 0) + top * blocks->across;
    bool *copied = tb_alloc(columns * rows, sizeof *copied, err), ok = copied != NULL;

    tb_lock(&cache.lock);
    if (source->sequential)
        note_wanted(blocks, top + rows - 1);
    /* Blocks that others are decoding are left for last, so that threads share a row of strips. */
    for (int waits = source->sequential; waits < 2; waits++)
        for (size_t i = 0; ok && i < columns * rows; i++) {
            size_t index = first + i / columns * blocks->across + left + i % columns;
            if (copied[i] || (!waits && blocks->slots[index].decoding))
                continue;
            copied[i] = true;
            ok = make_ready(blocks, index, err) && copy_out(blocks, index, &request, err);
        }
    tb_unlock(&cache.lock);
    free(copied);
    return ok;
}

void tb_blocks_stream(struct tb_blocks *blocks, int bands)
{
    if (blocks)
        blocks->bands_streamed = bands;
}

struct tb_blocks *tb_blocks_open(const struct tb_block_source *source, struct tb_error *err)
{
    struct tb_shape shape = source->shape;
    size_t across = tb_ceil_div(shape.width, source->block_width);
    size_t per_band = across * tb_ceil_div(shape.height, source->block_height);
    size_t count = per_band * (source->separate_bands ? shape.bands : 1);
    if (count > MOST_BLOCKS) {
        tb_error_set(err, TB_BAD_INPUT, "%s: %d x %d x %d samples are too many; cut a part out",
                     source->name, shape.width, shape.height, shape.bands);
        return NULL;
    }
    struct tb_blocks *blocks = tb_alloc(1, sizeof *blocks + count * sizeof *blocks->slots, err);
    if (!blocks)
        return NULL;
    *blocks = (struct tb_blocks){*source, .across = across, .per_band = per_band, .count = count};
    size_t at_first = (ROWS_AT_FIRST * across + source->run->jobs) * (count / per_band);
    blocks->allowance =
        source->cheap ? TB_MIN(at_first * block_size(blocks, 0), source->quota) : source->quota;
    if (!source->sequential || (blocks->failure = tb_alloc(1, sizeof *blocks->failure, err)))
        return blocks;
    free(blocks);
    return NULL;
}

void tb_blocks_close(struct tb_blocks *blocks)
{
    if (!blocks)
        return;
    tb_lock(&cache.lock);
    blocks->closing = true;
    tb_wake_all(&cache.changed);
    tb_unlock(&cache.lock);
    if (blocks->has_thread)
        tb_thread_join(&blocks->thread);
    tb_lock(&cache.lock);
    while (blocks->queue.oldest)
        free(evict(blocks->queue.oldest)); /* NOLINT(*Malloc): `oldest` moves on */
    tb_unlock(&cache.lock);
    free(blocks->failure);
    free(blocks);
}
