/* floor THREADS SCRATCH FILE...: what a build cannot avoid. Prints the seconds that it takes to
 * inflate the deflated TIFFs among the files, and to compress and write the others, which are a
 * terrain's maps and pages. Those are loaded first, untimed. The processor's seconds follow. The
 * second line is the same with libzstd's level 1 in place of our compressor. */
#include "base/os/files.h"
#include "base/threads.h"
#include "format/geotiff.h"
#include "format/ktx2.h"
#include "format/zstd_grid.h"
#include "graph/work.h"
#include "kernels/predictor.h"
#include "store/map.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAGE_ROWS = 128, MOST_PIECES = 1 << 20 };

static struct tb_error error;
static struct tb_run run;
static struct tb_file file;
static struct {
    double seconds, processor_seconds;
} spent[2];

static struct {
    struct tb_buffer stored, plain, scratch;
    ZSTD_CCtx *packer;
    struct libdeflate_decompressor *inflater;
} workers[TB_MAX_JOBS];

static void must(bool ok)
{
    if (!ok) {
        fprintf(stderr, "floor: %s\n", error.message);
        exit(1);
    }
}

/* `sign` is -1 at the start of what is timed, and 1 at its end. */
static void read_clocks(int way, int sign)
{
    spent[way].seconds += sign * tb_seconds();
    spent[way].processor_seconds += sign * (double)clock() / CLOCKS_PER_SEC;
}

struct chunks {
    uint64_t *offsets, *sizes;
    size_t room;
};

static bool inflate_chunk(void *context, size_t chunk, int worker, struct tb_error *err)
{
    const struct chunks *chunks = context;
    size_t size = chunks->sizes[chunk], made;
    void *stored = tb_reserve(&workers[worker].stored, size, err);
    void *plain = tb_reserve(&workers[worker].plain, chunks->room, err);
    return stored && plain && tb_file_read(&file, chunks->offsets[chunk], stored, size, err) &&
           (libdeflate_zlib_decompress(workers[worker].inflater, stored, size, plain, chunks->room,
                                       &made) == LIBDEFLATE_SUCCESS ||
            tb_fail(err, TB_BAD_INPUT, "%s: a tile is damaged", file.path.text));
}

static bool inflate_if_deflated(const char *path)
{
    TIFF *tiff = TIFFOpen(path, "rm");
    uint16_t compression = 0;
    must(tiff || tb_fail(&error, TB_BAD_INPUT, "%s: not a TIFF", path));
    TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression);
    if (compression == COMPRESSION_ADOBE_DEFLATE) {
        struct chunks chunks = {.room = TIFFTileSize(tiff)};
        TIFFGetField(tiff, TIFFTAG_TILEOFFSETS, &chunks.offsets);
        TIFFGetField(tiff, TIFFTAG_TILEBYTECOUNTS, &chunks.sizes);
        read_clocks(0, -1);
        read_clocks(1, -1);
        must(tb_file_open(&file, path, &error) &&
             tb_parallel(run.jobs, TIFFNumberOfTiles(tiff), inflate_chunk, &chunks, &error));
        tb_file_close(&file);
        read_clocks(0, 1);
        read_clocks(1, 1);
    }
    TIFFClose(tiff);
    return compression == COMPRESSION_ADOBE_DEFLATE;
}

/* One output: bands of tiles, or rows of a page. */
static struct {
    struct tb_zstd_part pieces[MOST_PIECES];
    size_t count;
    bool floats, by_libzstd;
    _Atomic uint64_t written;
} output;

static void *add_piece(size_t rows, size_t row_size, size_t cell_size)
{
    size_t size = rows * row_size;
    void *bytes = tb_alloc(size, 1, &error);
    must(bytes);
    output.pieces[output.count++] =
        (struct tb_zstd_part){bytes, size, row_size, cell_size, .frame_size = size};
    return bytes;
}

static void load_map(const char *path)
{
    struct tb_node *map = tb_map_open(&run, path, 1 << 20, &error);
    must(map);
    size_t cell = tb_cell_size(map->shape.cell);
    output.floats = map->shape.cell == TB_CELL_F32;
    for (size_t tile = 0; tile < tb_tile_count(&map->shape); tile++)
        for (int band = 0; band < map->shape.bands; band++) {
            struct tb_rect rect = tb_tile_rect(&map->shape, tile);
            if (!tb_is_zero(map, rect, band))
                must(tb_read(map, rect, band,
                             add_piece(rect.height, rect.width * cell, output.floats ? 1 : cell),
                             &error));
        }
    tb_node_close(map);
}

static void load_page(const char *path)
{
    struct tb_ktx2_reader *page = tb_ktx2_open(path, &error);
    must(page);
    const struct tb_texture *texture = tb_ktx2_texture(page);
    size_t cell = tb_texel_size(texture->format);
    output.floats = false;
    for (int level = 0; level < texture->levels; level++)
        for (int left = texture->height >> level; left > 0; left -= PAGE_ROWS) {
            size_t rows = TB_MIN(left, PAGE_ROWS), row_size = (texture->width >> level) * cell;
            must(tb_ktx2_read(page, level, add_piece(rows, row_size, cell), rows * row_size,
                              &error));
        }
    tb_ktx2_close(page);
}

static bool write_piece(void *context, size_t index, int worker, struct tb_error *err)
{
    (void)context;
    struct tb_zstd_part piece = output.pieces[index];
    size_t room = ZSTD_compressBound(piece.size);
    void *stored = tb_reserve(&workers[worker].stored, room, err);
    void *coded = tb_reserve(&workers[worker].plain, piece.size, err);
    if (!stored || !coded)
        return false;
    if (output.floats) {
        TB_BEST(tb_predict_floats, coded, piece.bytes, piece.row_size / sizeof(float),
                piece.size / piece.row_size);
        piece.bytes = coded;
    }
    size_t size = output.by_libzstd ? ZSTD_compressCCtx(workers[worker].packer, stored, room,
                                                        piece.bytes, piece.size, 1)
                                    : tb_zstd_pack(stored, piece, &workers[worker].scratch, err);
    return size > 0 &&
           tb_file_write(&file, atomic_fetch_add(&output.written, size), stored, size, err);
}

/* The files are left, as a build's are: memory that was just freed is quicker to fill. */
static void write_output(const char *scratch, int number)
{
    for (int way = 0; way < 2; way++) {
        output.by_libzstd = way;
        output.written = 0;
        read_clocks(way, -1);
        must(tb_file_create(&file, tb_path("%s/%d.%d", scratch, number, way).text, &error) &&
             tb_parallel(run.jobs, output.count, write_piece, NULL, &error) &&
             tb_file_finish(&file, &error));
        read_clocks(way, 1);
    }
    while (output.count > 0)
        free((void *)output.pieces[--output.count].bytes);
}

int main(int count, char **words)
{
    must(count > 3 || tb_fail(&error, TB_USAGE, "give THREADS SCRATCH FILE..."));
    tb_run_init(&run);
    tb_tiff_prepare();
    run.jobs = (int)TB_CLAMP(strtol(words[1], NULL, 10), 1, TB_MAX_JOBS);
    for (int i = 0; i < run.jobs; i++) {
        workers[i].packer = ZSTD_createCCtx();
        workers[i].inflater = libdeflate_alloc_decompressor();
    }
    for (int i = 3; i < count; i++) {
        bool is_page = tb_ends_with(words[i], ".ktx2");
        if (!is_page && inflate_if_deflated(words[i]))
            continue;
        (is_page ? load_page : load_map)(words[i]);
        write_output(words[2], i);
    }
    for (int way = 0; way < 2; way++)
        printf("%.4f %.4f\n", spent[way].seconds, spent[way].processor_seconds);
    return 0;
}
