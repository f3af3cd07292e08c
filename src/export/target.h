/* target.h: what an export target declares, and what it is handed. Each has a file here. */
#ifndef TB_TARGET_H
#define TB_TARGET_H

#include "store/folder.h"

struct tb_device;

enum tb_fit_mode { TB_FIT_RESAMPLE, TB_FIT_PAD, TB_FIT_CROP };
enum tb_image_format { TB_IMAGE_PNG, TB_IMAGE_EXR, TB_IMAGE_RAW, TB_IMAGE_GEOTIFF };
enum tb_top_block { TB_TOP_GRASS, TB_TOP_LAYER };

/* The options of every target. One that was not given is unset, as cli/option.h defines it. */
struct tb_export_options {
    int fit; /* an enum tb_fit_mode */
    struct tb_size fit_size;
    int tile;
    bool abut;
    int region;
    double place[2], anchor[2], anchor_degrees[2];
    const char *only;
    const char *images;
    int image_format; /* an enum tb_image_format */
    int level;
    int container; /* an enum tb_container */
    bool array, bc, full_chain;
    const char *samplers;
    bool vixen_compensate;
    double voxel_size, floor, sea, trees;
    int top_block; /* an enum tb_top_block */
    int file_chunks;
    int node;
    double max_error;
    const char *maps;
    int max_triangles, lods;
    bool collider;
    struct tb_list tints;
};

/* One target being written. Warnings, notes and what is said through `run` are saved with the
 * files and repeated when an export is skipped, so they name files without their folders. */
struct tb_export_job {
    struct tb_run *run;
    struct tb_folder *folder; /* the terrain: open, prepared or committed, and only to be read */
    struct tb_device *device;
    const struct tb_export_options *options;
    struct tb_publisher files; /* the target's folder; starts with no outputs */
    json_t *settings;          /* an object: the values to enter in the editor */
    uint64_t parts_key;        /* with --cache: see parts.h */
    json_t *state; /* optional: saved as the manifest's "state", for the next export to read */
};

struct tb_target {
    const char *name;
    const char *const *options; /* the names of those that it takes; ends with NULL */
    /* Optional: shell patterns of the files that are there to be edited; ends with NULL. */
    const char *const *editable;
    enum tb_stage needs; /* the last stage that must have run */
    /* Optional, in place of `needs`, where that depends on the options. */
    enum tb_stage (*needs_for)(const struct tb_export_options *options);
    bool packs; /* makes its own control words, following --select and --order if they were given */
    bool has_parts; /* its large files go through parts.h, so that shards can make them */
    /* Optional. True when the terrain folder already holds all that was asked for. */
    bool (*is_in_place)(const struct tb_export_options *options);
    /* Refuses what the engine cannot take. Runs when only import has, and says nothing. */
    bool (*check)(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err);
    /* Stages the files in job->files; the caller commits them. */
    bool (*write)(struct tb_export_job *job, struct tb_error *err);
};

extern const struct tb_target *const tb_targets[]; /* ends with NULL */
extern const struct tb_target tb_target_atlas;

/* The target named by the first `length` characters, in any letter case. */
const struct tb_target *tb_find_target(const char *name, size_t length, struct tb_error *err);

bool tb_is_same_folder(const char *a, const char *b);

/* The names in an option such as "height, control", as a new array. */
json_t *tb_split_names(const char *list);

#endif
