#include "export/common/pictures.h"

#include "base/threads.h"
#include "export/parts.h"

#include <stdlib.h>

enum { MOST_TILES = 1 << 16, MOST_OPEN_FILES = 600, WORKING_BYTES_A_TEXEL = 16 };

struct writing {
    struct tb_export_job *job;
    const struct tb_pictures *pictures;
    struct tb_size tile, tiles;
    int rows, strips; /* of a strip; of a tile */
    int slots;
    struct tb_export_parts parts;
    size_t *wanted, wanted_count;   /* the tiles that are to be made */
    bool *found;                    /* in the cache, for each tile of the share */
    void **texels;                  /* [slot][picture] */
    struct tb_picture_file **files; /* [turn % slots][picture]: no more tiles are under way */
};

const char *tb_tile_pattern(enum tb_numbering numbering)
{
    return numbering == TB_UNNUMBERED ? "" : numbering == TB_WITH_LETTERS ? "_xX_yY" : "_X_Y";
}

static struct tb_size tile_size(const struct tb_pictures *pictures)
{
    if (pictures->numbering == TB_UNNUMBERED)
        return pictures->size;
    return (struct tb_size){TB_MIN(pictures->tile.width, pictures->size.width),
                            TB_MIN(pictures->tile.height, pictures->size.height)};
}

static int tiles_along(int side, int tile, int shared)
{
    return side <= tile ? 1 : tb_ceil_div(side - shared, tile - shared);
}

struct tb_size tb_pictures_tiles(const struct tb_pictures *pictures)
{
    struct tb_size tile = tile_size(pictures);
    return (struct tb_size){tiles_along(pictures->size.width, tile.width, pictures->shared),
                            tiles_along(pictures->size.height, tile.height, pictures->shared)};
}

bool tb_check_tile_count(struct tb_size tiles, struct tb_error *err)
{
    return (size_t)tiles.width * tiles.height <= MOST_TILES ||
           tb_fail(err, TB_USAGE, "%d x %d tiles is more than %d; give a larger --tile",
                   tiles.width, tiles.height, MOST_TILES);
}

/* Among the wanted tiles. */
static size_t turn_of(void *context, size_t item)
{
    return item / ((const struct writing *)context)->strips;
}

static size_t tile_of(struct writing *writing, size_t item)
{
    return writing->wanted[turn_of(writing, item)];
}

static struct tb_rect tile_area(const struct writing *writing, size_t tile)
{
    const struct tb_pictures *pictures = writing->pictures;
    int x = (int)(tile % writing->tiles.width), y = (int)(tile / writing->tiles.width);
    return tb_rect_meet((struct tb_rect){x * (writing->tile.width - pictures->shared),
                                         y * (writing->tile.height - pictures->shared),
                                         writing->tile.width, writing->tile.height},
                        (struct tb_rect){0, 0, pictures->size.width, pictures->size.height});
}

/* Has no area past the end of a short tile. */
static struct tb_rect strip_area(struct writing *writing, size_t item)
{
    struct tb_rect tile = tile_area(writing, tile_of(writing, item));
    int top = tile.y + (int)(item % writing->strips) * writing->rows;
    return tb_rect_meet(tile, (struct tb_rect){tile.x, top, tile.width, writing->rows});
}

static bool produce(void *context, size_t item, int worker, struct tb_error *err)
{
    struct writing *writing = context;
    const struct tb_pictures *pictures = writing->pictures;
    struct tb_rect rect = strip_area(writing, item);
    tb_run_progress(writing->job->run, "export", item, writing->wanted_count * writing->strips);
    return tb_area(rect) == 0 ||
           pictures->fill(pictures->context, rect,
                          writing->texels + item % writing->slots * pictures->count, worker, err);
}

static struct tb_phrase name_of(const struct writing *writing, size_t tile,
                                const struct tb_picture *picture)
{
    enum tb_numbering numbering = writing->pictures->numbering;
    int x = (int)(tile % writing->tiles.width), y = (int)(tile / writing->tiles.width);
    struct tb_phrase number = {""};
    if (numbering == TB_WITH_LETTERS)
        number = tb_phrase("_x%d_y%d", x, y);
    else if (numbering != TB_UNNUMBERED)
        number =
            tb_phrase("_%d_%d", x, numbering == TB_FROM_SOUTH ? writing->tiles.height - 1 - y : y);
    return tb_phrase("%s%s.%s", picture->stem, number.text, tb_picture_extension(picture));
}

static struct tb_picture_file *create(const struct writing *writing, size_t tile,
                                      const struct tb_picture *picture, struct tb_error *err)
{
    struct tb_path path;
    if (!tb_publisher_stage(&writing->job->files, name_of(writing, tile, picture).text, &path, err))
        return NULL;
    return tb_picture_create(picture, path.text, tile_area(writing, tile),
                             writing->pictures->georef, writing->job->folder->compression, err);
}

static bool consume(void *context, size_t item, int sink, struct tb_error *err)
{
    struct writing *writing = context;
    size_t tile = tile_of(writing, item), count = writing->pictures->count;
    struct tb_picture_file **file =
        &writing->files[turn_of(writing, item) % writing->slots * count + sink];
    struct tb_rect rect = strip_area(writing, item);
    if (item % writing->strips == 0)
        *file = create(writing, tile, &writing->pictures->items[sink], err);
    void *texels = writing->texels[item % writing->slots * count + sink];
    bool ok = *file && (tb_area(rect) == 0 || tb_picture_add(*file, texels, rect.height, err));
    if ((item + 1) % writing->strips == 0) {
        tb_picture_close(*file);
        *file = NULL;
    }
    return ok;
}

/* Strips as tall as the maps' tiles, and a slot for each thread, as far as memory allows. */
static void budget(struct writing *writing)
{
    const struct tb_run *run = writing->job->run;
    const struct tb_pictures *pictures = writing->pictures;
    size_t texel = WORKING_BYTES_A_TEXEL + writing->job->folder->terrain.layer_count;
    for (int i = 0; i < pictures->count; i++)
        texel += tb_picture_texel_size(&pictures->items[i]);
    size_t rows_that_fit = run->memory / 3 / (texel * writing->tile.width);
    writing->slots = TB_CLAMP(MOST_OPEN_FILES / pictures->count, 1, run->jobs + 1);
    for (writing->rows = TB_TILE; writing->rows > 4;) {
        if ((size_t)writing->rows * writing->slots <= rows_that_fit)
            break;
        writing->rows /= 2;
    }
    writing->rows = TB_MIN(writing->rows, writing->tile.height);
    writing->strips = tb_ceil_div(writing->tile.height, writing->rows);
}

static struct tb_phrase name_file(void *context, size_t tile, int index)
{
    const struct writing *writing = context;
    return index < writing->pictures->count
               ? name_of(writing, tile, &writing->pictures->items[index])
               : (struct tb_phrase){""};
}

/* A tile's files are one entry of the cache. */
static bool find_tile(void *context, size_t index, int worker, struct tb_error *err)
{
    (void)worker, (void)err;
    struct writing *writing = context;
    size_t tile = writing->parts.share.first + index;
    writing->found[index] = tb_find_file_item(
        &writing->job->files, &(struct tb_file_items){.context = writing, .name = name_file}, tile,
        writing->parts.key + tile);
    return true;
}

static bool store_tile(void *context, size_t index, int worker, struct tb_error *err)
{
    (void)worker, (void)err;
    struct writing *writing = context;
    size_t tile = writing->wanted[index];
    tb_store_file_item(&writing->job->files,
                       &(struct tb_file_items){.context = writing, .name = name_file}, tile,
                       writing->parts.key + tile);
    return true;
}

static bool choose_tiles(struct writing *writing, struct tb_error *err)
{
    struct tb_export_job *job = writing->job;
    if (!tb_share_export_parts(job, name_of(writing, 0, writing->pictures->items).text,
                               writing->tiles, &writing->parts, err))
        return false;
    size_t count = writing->parts.share.end - writing->parts.share.first;
    bool ok = (writing->found = tb_alloc(count, sizeof *writing->found, err)) &&
              (writing->wanted = tb_alloc(count, sizeof *writing->wanted, err)) &&
              (writing->parts.key == TB_NO_KEY ||
               tb_parallel(job->run->jobs, count, find_tile, writing, err));
    for (size_t i = 0; ok && i < count; i++)
        if (!writing->found[i])
            writing->wanted[writing->wanted_count++] = writing->parts.share.first + i;
    return ok;
}

bool tb_pictures_write(struct tb_export_job *job, const struct tb_pictures *pictures,
                       struct tb_error *err)
{
    struct writing writing = {.job = job,
                              .pictures = pictures,
                              .tile = tile_size(pictures),
                              .tiles = tb_pictures_tiles(pictures)};
    budget(&writing);
    size_t count = (size_t)writing.slots * pictures->count;
    writing.texels = tb_alloc(count, sizeof(void *), err);
    writing.files = tb_alloc(count, sizeof(void *), err);
    bool ok = writing.texels && writing.files && choose_tiles(&writing, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = (writing.texels[i] =
                  tb_alloc((size_t)writing.rows * writing.tile.width,
                           tb_picture_texel_size(&pictures->items[i % pictures->count]), err));
    struct tb_pipeline pipeline = {
        .items = writing.wanted_count * writing.strips,
        .slots = writing.slots,
        .sinks = pictures->count,
        .context = &writing,
        .produce = produce,
        .consume = consume,
        .lane = turn_of,
    };
    ok = ok && tb_pipeline_run(job->run->jobs, &pipeline, err) &&
         (writing.parts.key == TB_NO_KEY ||
          tb_parallel(job->run->jobs, writing.wanted_count, store_tile, &writing, err));
    for (size_t i = 0; writing.texels && writing.files && i < count; i++) {
        free(writing.texels[i]);
        tb_picture_close(writing.files[i]);
    }
    free(writing.wanted);
    free(writing.found);
    free(writing.texels);
    free(writing.files);
    return ok;
}
