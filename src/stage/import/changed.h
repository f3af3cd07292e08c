/* changed.h: staging a map of which only the tiles with changed sources are made again. */
#ifndef TB_CHANGED_H
#define TB_CHANGED_H

#include "source/trace.h"
#include "stage/import/parts.h"

struct tb_traced_map {
    const char *name;
    tb_tile_filler *fill;
    void *context;

    struct tb_raster **rasters; /* all that `fill` reads */
    int raster_count;
    uint64_t signature;    /* of whatever else every tile depends on, the options aside */
    const uint64_t *salts; /* or NULL: for each tile, of whatever else it alone depends on */

    /* Optional. Does for one read of a kept tile what making it would have. From many threads. */
    bool (*replay)(void *context, const struct tb_traced_read *read, struct tb_error *err);
};

/* As tb_folder_write_map, and with the same bytes. */
bool tb_import_changed_tiles(struct tb_importer *importer, const struct tb_traced_map *map,
                             struct tb_error *err);

#endif
