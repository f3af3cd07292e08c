#include "source/fingerprint.h"

#include "source/blocks.h"
#include "store/known_hashes.h"

#include <string.h>

static uint64_t hash_text(const char *text, uint64_t hash)
{
    return tb_hash(text ? text : "", text ? strlen(text) + 1 : 0, hash);
}

static uint64_t hash_of_file(struct tb_run *run, const char *path)
{
    struct tb_error ignored;
    uint64_t hash;
    return tb_known_hash(run, path, &hash, &ignored) ? hash : TB_NO_FINGERPRINT;
}

uint64_t tb_fingerprint_samples(struct tb_raster *raster, struct tb_rect rect)
{
    if (raster->fingerprint)
        return raster->fingerprint(raster, rect);
    if (strcmp(raster->format, "VRT") == 0) /* its samples are in other files */
        return TB_NO_FINGERPRINT;
    if (raster->file_hash == TB_NO_FINGERPRINT)
        raster->file_hash = hash_of_file(raster->run, raster->path.text);
    return raster->file_hash;
}

uint64_t tb_fingerprint_header(const struct tb_raster *raster, uint64_t hash)
{
    const double facts[] = {
        raster->width,      raster->height,      raster->bands,  raster->cell,
        raster->full_scale, raster->is_picture,  raster->is_rgb, raster->has_alpha,
        raster->has_nodata, raster->nodata,      raster->scale,  raster->offset,
        raster->placed,     raster->height_unit,
    };
    hash = tb_hash(raster->transform, sizeof raster->transform, hash_text(raster->crs, hash));
    return tb_hash(facts, sizeof facts, hash);
}

uint64_t tb_fingerprint_grid(const struct tb_grid *grid, uint64_t hash)
{
    const int size[] = {grid->width, grid->height};
    hash = tb_hash(grid->transform, sizeof grid->transform, hash_text(grid->crs, hash));
    return tb_hash(size, sizeof size, hash);
}

/* All else follows from the headers and the options; these are decided by looking at samples. */
uint64_t tb_fingerprint_dem(const struct tb_dem *dem, uint64_t hash)
{
    for (int i = 0; i < dem->piece_count; i++) {
        const struct tb_piece *piece = &dem->pieces[i];
        const double facts[] = {piece->scale, piece->offset, piece->unitless,
                                piece->alpha_marks_voids};
        hash = tb_hash(facts, sizeof facts, hash);
    }
    for (int i = 0; i < dem->sheet_count; i++)
        hash = tb_hash(&dem->sheets[i].step, sizeof dem->sheets[i].step, hash);
    return hash;
}

uint64_t tb_fingerprint_other_files(struct tb_sources *sources, uint64_t hash)
{
    const char *path;
    json_t *unused;
    uint64_t sum = 0; /* files may be opened in any order */
    json_object_foreach (sources->run->inputs, path, unused)
        if (!json_object_get(sources->opened, path) && tb_path_stamp(path).kind == TB_PATH_FILE)
            sum += hash_text(tb_path_name(path), hash_of_file(sources->run, path));
    return tb_hash(&sum, sizeof sum, hash);
}
