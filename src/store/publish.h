/* publish.h: changing a folder of outputs all at once, or not at all.
 *
 * A folder's manifest lists its files under "outputs", each with its hash. New files are staged
 * in a hidden folder. Committing journals the change, removes the manifest, renames the files and
 * publishes the new manifest; whoever opens the folder next finishes a commit that was cut short.
 * Only files that the old manifest lists are ever removed, or replaced without --overwrite;
 * and of a map among them that was edited, a copy is kept. */
#ifndef TB_PUBLISH_H
#define TB_PUBLISH_H

#include "base/os/files.h"
#include "base/run.h"
#include "base/threads.h"

enum tb_access {
    TB_READ,   /* shares the folder with other readers */
    TB_CHANGE, /* waits to have it alone */
    TB_CREATE, /* the same, making the folder if need be */
};

struct tb_publisher {
    struct tb_run *run;
    struct tb_path folder;
    struct tb_path staging; /* also the place for scratch files */
    const char *manifest_name;
    json_t *old_manifest; /* NULL when the folder has none */
    json_t *outputs;      /* {name: hash} as it will be; a staged file's hash may still be null */
    json_t *staged;       /* {name: true}, or false while its early hash holds */
    json_t *early_hashes; /* {name: hash}; it belongs to `hashing` until that is waited for */
    struct tb_chore hashing;
    struct tb_file lock;
    bool made_folder, changing;
    bool manifest_lost; /* it is blank, so the folder is ours and its files are not known */
};

/* Starts with the old manifest's files as the outputs. Close it whether or not this succeeds. */
bool tb_publisher_open(struct tb_publisher *publisher, struct tb_run *run, const char *folder,
                       const char *manifest_name, enum tb_access access, struct tb_error *err);

/* For a folder that has no manifest: goes by a copy of its last, for the files that still match. */
void tb_publisher_adopt(struct tb_publisher *publisher, const char *copy);

/* Discards whatever was staged and not committed. */
void tb_publisher_close(struct tb_publisher *publisher);

/* Adds an output, such as "atlas/height_0_0.ktx2", and gives the path to write it to.
 * Safe from many threads. */
bool tb_publisher_stage(struct tb_publisher *publisher, const char *name, struct tb_path *path,
                        struct tb_error *err);

/* Starts hashing what is staged so far, so that the commit need not wait for one large file. */
void tb_publisher_hash_early(struct tb_publisher *publisher);

/* Takes every output whose name starts with prefix off the list; "" takes all. */
void tb_publisher_drop(struct tb_publisher *publisher, const char *prefix);

/* Puts an output of the old manifest back on the list, as it is. False when it had no such. */
bool tb_publisher_keep(struct tb_publisher *publisher, const char *name);

bool tb_publisher_has(const struct tb_publisher *publisher, const char *name);

/* Where an output's newest bytes are: staged, or already in the folder. */
struct tb_path tb_publisher_path(const struct tb_publisher *publisher, const char *name);

/* Whether a file in the folder still has the hash that the old manifest gave it. */
bool tb_publisher_is_intact(struct tb_publisher *publisher, const char *name);

/* Whether someone has changed it. One that is missing or blank is damaged, and holds no work. */
bool tb_publisher_is_edited(struct tb_publisher *publisher, const char *name);

/* Whether the file at tb_publisher_path is as it was written: staged, or intact. */
bool tb_publisher_is_sound(struct tb_publisher *publisher, const char *name);

/* Fails if the run read an output as a source: it would be lost, or drift with every build. */
bool tb_publisher_spares_sources(const struct tb_publisher *publisher, struct tb_error *err);

/* Gives every output its hash, in order of name, with no change to the folder. */
bool tb_publisher_hash(struct tb_publisher *publisher, struct tb_error *err);

/* Adds "outputs" to manifest and makes the change. Files whose bytes are the same stay untouched.
 * Afterwards the publisher describes the new state, and can be read from or committed again. */
bool tb_publisher_commit(struct tb_publisher *publisher, json_t *manifest, struct tb_error *err);

#endif
