/* parts.h: what the files of the import stage share. */
#ifndef TB_PARTS_H
#define TB_PARTS_H

#include "source/resample/voids.h"
#include "stage/import/import.h"

/* What a pass over the heights finds. Start from tb_height_tally(). */
struct tb_height_tally {
    struct tb_mutex lock;
    double lowest, highest; /* of the valid samples */
    size_t voids;
};

struct tb_height_tally tb_height_tally(void);
struct tb_survey tb_tally_heights(struct tb_height_tally *tally, const float *heights,
                                  size_t count);

/* Fails when every sample is void, or one is infinite. */
bool tb_check_tally(const struct tb_height_tally *tally, const char *name, struct tb_error *err);

/* The size, spacing and place; then the ranges. `void_height` is what voids become, or NaN. */
void tb_terrain_from_plan(struct tb_terrain *terrain, const struct tb_plan *plan);
void tb_terrain_from_tally(struct tb_terrain *terrain, const struct tb_height_tally *tally,
                           float void_height, struct tb_range height_range);

/* tb_import, for height.tif alone. */
bool tb_import_heights_alone(struct tb_folder *folder, struct tb_list sources,
                             const struct tb_import_options *options, struct tb_error *err);

struct tb_importer {
    struct tb_run *run;
    struct tb_folder *folder;
    const struct tb_import_options *options;
    const char *name; /* of the heights, for messages */
    struct tb_frame frame;

    struct tb_void_policy voids;
    size_t void_count;
    struct tb_map *unfilled; /* the heights with their voids, while those are to become holes */
    json_t *origins;         /* a line for each layer: where it came from */
    struct tb_unpacker *unpacker; /* or NULL */

    /* Where frame.reach goes past the terrain: see import_surroundings.h. */
    struct tb_map_content beyond; /* the heights there, as the source has them */
    int margin_width;             /* the samples of them that are needed */
    struct tb_margin surroundings;
    struct tb_map *heights;
};

/* Stages height.tif, sets the terrain's ranges and reads its surroundings. `dem` is what `heights`
 * reads, or NULL. */
bool tb_import_height_map(struct tb_importer *importer, struct tb_dem *dem, tb_tile_filler *heights,
                          void *context, struct tb_error *err);

/* The sources of the other maps are opened before any work is done, so that a mistake in naming
 * one is reported at once. The closing functions take NULL. */

struct tb_painter;
struct tb_painter *tb_painter_open(struct tb_importer *importer, struct tb_error *err);
bool tb_painter_write(struct tb_painter *painter, struct tb_error *err); /* after the extras */
bool tb_painter_write_margin(struct tb_painter *painter, struct tb_error *err);
void tb_painter_close(struct tb_painter *painter);

struct tb_extra_sources;
struct tb_extra_sources *tb_extra_sources_open(struct tb_importer *importer, struct tb_error *err);
bool tb_extra_sources_write(struct tb_extra_sources *extras, struct tb_error *err);
void tb_extra_sources_close(struct tb_extra_sources *extras);

/* A packed control map, taken apart. */
struct tb_unpacker;
struct tb_unpacker *tb_unpacker_open(struct tb_importer *importer, struct tb_error *err);
void tb_unpacker_close(struct tb_unpacker *unpacker);
int tb_unpacker_layer_count(const struct tb_unpacker *unpacker);
bool tb_unpack_weights(void *unpacker, struct tb_rect rect, void *planes, int worker,
                       struct tb_error *err);
bool tb_unpacker_has_holes(const struct tb_unpacker *unpacker);
bool tb_unpack_holes(struct tb_unpacker *unpacker, struct tb_rect rect, uint8_t *holes,
                     struct tb_error *err);
/* Stages a map for each further field that is used, unless the folder has one already. */
bool tb_unpacker_write_fields(struct tb_unpacker *unpacker, struct tb_error *err);

/* What was understood, for a person and for --json. */
void tb_report_sources(struct tb_run *run, const struct tb_dem *dem);
void tb_report_ground(struct tb_run *run, const struct tb_terrain *terrain, size_t voids,
                      const char *fate);
void tb_report_layers(const struct tb_importer *importer);

/* "filled", and so on. */
struct tb_phrase tb_void_fate(struct tb_void_policy policy);

#endif
