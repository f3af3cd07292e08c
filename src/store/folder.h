/* folder.h: a terrain folder: what its manifest says, and its maps. */
#ifndef TB_FOLDER_H
#define TB_FOLDER_H

#include "store/memos.h"
#include "store/publish.h"
#include "store/warning_log.h"

enum { TB_FORMAT_VERSION = 1, TB_NAME_LENGTH = 128 };

enum tb_stage { TB_IMPORT, TB_DERIVE, TB_PACK, TB_ATLAS, TB_MIPS, TB_STAGE_COUNT };
extern const char *const tb_stage_names[];

/* What import found. */
struct tb_terrain {
    int width, height;
    double spacing;                /* metres between samples */
    double height_min, height_max; /* what zero and full scale stand for in 16-bit outputs */
    double lowest, highest;        /* of the samples themselves */
    int layer_count;
    char layer_names[TB_MAX_LAYERS][TB_NAME_LENGTH]; /* UTF-8 */
    struct tb_georef georef;
};

struct tb_folder {
    struct tb_publisher files;
    struct tb_terrain terrain;
    enum tb_compression compression; /* of the files that this run writes */
    /* Each stage's record: its options and findings. NULL until the stage has run. */
    json_t *stages[TB_STAGE_COUNT];
    json_t *atlas; /* the atlas's geometry and maps, or NULL */
    struct tb_warning_log warnings;
    struct tb_memos memos;
    struct tb_waiting_map *waiting; /* staged maps whose tiles are in --cache */
    bool committed;
};

/* Only TB_CREATE accepts a folder with no manifest. */
struct tb_folder *tb_folder_open(struct tb_run *run, const char *path, enum tb_access access,
                                 struct tb_error *err);
void tb_folder_close(struct tb_folder *folder); /* takes NULL */

/* Fails, naming the command to run first, unless the stage has run. */
bool tb_folder_require(const struct tb_folder *folder, enum tb_stage stage, struct tb_error *err);

/* Forgets a stage and all after it, with their files. A stage calls this before it writes. */
void tb_folder_outdate(struct tb_folder *folder, enum tb_stage stage);

/* Maps are named as their files are: "height.tif". */
bool tb_folder_has(const struct tb_folder *folder, const char *name);

struct tb_shape tb_folder_map_shape(const struct tb_folder *folder, const char *name);

/* Takes a node of that shape, and stages it as a map. Where memos are wanted, only the tiles that
 * have changed are made. folder->terrain must already hold the place. */
bool tb_folder_write_map(struct tb_folder *folder, const char *name, struct tb_node *node,
                         struct tb_error *err);

/* For a caller that knows better which tiles it has. The node stays the caller's. */
bool tb_folder_write_content(struct tb_folder *folder, const char *name,
                             struct tb_map_content content, struct tb_error *err);

/* The same, for a map of any shape. */
bool tb_folder_stage_map(struct tb_folder *folder, const char *name, struct tb_map_style style,
                         struct tb_map_content content, struct tb_error *err);

/* With --cache, a staged map is read from there, and has no file until this writes them all. */
bool tb_folder_write_waiting(struct tb_folder *folder, struct tb_error *err);
void tb_folder_forget_waiting(struct tb_folder *folder);

/* Opens a staged map that is about to be staged anew. */
struct tb_node *tb_folder_adopt_map(struct tb_folder *folder, const char *name,
                                    struct tb_error *err);

/* Takes a node, and stages what it has between a map's edges and `outer` as the map's margin, such
 * as "height.margin". From then on the map is opened with it, so that whatever looks at neighbours
 * gives at the map's edge what it would have given on uncut ground. `odd` is as for derive. */
bool tb_folder_write_margin(struct tb_folder *folder, const char *name, struct tb_node *node,
                            struct tb_rect outer, bool odd, struct tb_error *err);
bool tb_folder_margin_is_odd(const struct tb_folder *folder, const char *name);

/* The folder as it was last published, for its records and maps alone; NULL if it never was. */
struct tb_folder *tb_folder_open_earlier(const struct tb_folder *folder);
void tb_folder_close_earlier(struct tb_folder *earlier); /* takes NULL */

/* For its stored tiles: the published map, if it is intact and has today's shape; else NULL. */
struct tb_node *tb_folder_open_earlier_map(struct tb_folder *folder, const char *name);

/* Opens a staged or published map; one that differs from its hash is refused. */
struct tb_node *tb_folder_open_map(struct tb_folder *folder, const char *name,
                                   struct tb_error *err);

struct tb_node *tb_folder_open_unverified_map(const struct tb_folder *folder, const char *name,
                                              struct tb_error *err);

/* A file in .cache, which holds what is particular to this machine and may vanish at any time. */
struct tb_path tb_folder_cache_path(const struct tb_folder *folder, const char *name);

/* The manifest as it would be published now, less "outputs". A new reference. */
json_t *tb_folder_manifest(const struct tb_folder *folder);

/* Does all of a commit that can be refused, so that what is staged can be exported beforehand. */
bool tb_folder_prepare(struct tb_folder *folder, struct tb_error *err);
bool tb_folder_commit(struct tb_folder *folder, struct tb_error *err);

#endif
