/* parts.h: what the files of the import stage share. */
#ifndef TB_PARTS_H
#define TB_PARTS_H

#include "ops/ops.h"
#include "source/voids.h"
#include "stage/import/import.h"

/* Fails when every sample is void, or one is infinite. */
bool tb_check_extremes(struct tb_extremes found, const char *name, struct tb_error *err);

/* The size, spacing and place; then the ranges. `void_height` is what voids become, or NaN. */
void tb_terrain_from_plan(struct tb_terrain *terrain, const struct tb_plan *plan);
void tb_terrain_from_extremes(struct tb_terrain *terrain, struct tb_extremes found,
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
    struct tb_node *unfilled; /* the heights with their voids, while those are to become holes */
    json_t *origins;          /* a line for each layer: where it came from */
    struct tb_unpacker *unpacker; /* or NULL */
    struct tb_ruling *ruling;     /* or NULL */
    struct tb_shaping *shaping;   /* or NULL */
    double source_cell;           /* metres between the samples that were enlarged; or 0 */

    /* Where frame.reach goes past the terrain: see surroundings.h. */
    struct tb_node *beyond; /* the heights there, as the source has them */
    int margin_width;       /* the samples of them that are needed */
    struct tb_node *surroundings, *heights;
};

/* Stages height.tif, sets the terrain's ranges and reads its surroundings. `dem` is what `heights`
 * reads, or NULL. */
bool tb_import_height_map(struct tb_importer *importer, struct tb_dem *dem, struct tb_node *heights,
                          struct tb_error *err);

/* Takes a node, and stages it as an optional map, once the rules have had their say. */
bool tb_stage_extra(struct tb_importer *importer, const char *name, struct tb_node *node,
                    struct tb_error *err);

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
struct tb_node *tb_unpacker_weights(const struct tb_unpacker *unpacker, struct tb_error *err);
bool tb_unpacker_has_holes(const struct tb_unpacker *unpacker);
struct tb_node *tb_unpacker_field(const struct tb_unpacker *unpacker, int field,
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
