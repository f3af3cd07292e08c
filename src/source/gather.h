/* gather.h: from the files and folders that a user names to rasters. The name_x0_y0 tiles of one
 * name become a single raster. */
#ifndef TB_GATHER_H
#define TB_GATHER_H

#include "source/raster.h"

enum tb_tile_edges { TB_EDGES_AUTO, TB_EDGES_SHARED, TB_EDGES_ABUTTING };
enum tb_tile_origin { TB_ORIGIN_AUTO, TB_ORIGIN_NORTH, TB_ORIGIN_SOUTH };

/* How tiles fit together. Heights settle what is AUTO, and masks then follow them. */
struct tb_arrangement {
    int edges, origin;
    bool tiled; /* the heights were a tile set, so one tile of a mask stands for all of them */
    struct tb_size tile;    /* the size of the heights' tiles */
    struct tb_size overlap; /* the samples that neighbours share, unless `edges` is AUTO */
};

struct tb_gathered {
    struct tb_raster *raster;
    int argument; /* the position of the path that it came from */
    bool from_folder;
    struct tb_phrase stem; /* its name with no folder, tile numbers or extension */
};

/* Start from {0}, and close it whether or not gathering succeeds. */
struct tb_gathering {
    struct tb_gathered *items;
    int count;
    size_t file_count; /* that they are made of */
};

bool tb_gather(struct tb_gathering *gathering, struct tb_sources *sources, struct tb_list paths,
               const struct tb_raster_request *request, struct tb_arrangement *arrangement,
               struct tb_error *err);
void tb_gathering_close(struct tb_gathering *gathering);

#endif
