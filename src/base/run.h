/* run.h: one invocation: what it may use, and what it has to say. Nothing here prints.
 *
 * The functions that take a run are safe from any thread. Call them from one, in a fixed order,
 * so that the report does not depend on --jobs. */
#ifndef TB_RUN_H
#define TB_RUN_H

#include "base/os/process.h"
#include "base/os/sync.h"
#include "base/text.h"

#include <jansson.h>
#include <stdint.h>

#define TB_VERSION "0.2.0"

enum tb_compression { TB_COMPRESS_NONE, TB_COMPRESS_FAST, TB_COMPRESS_BEST };
extern const char *const tb_compression_names[];

struct tb_run {
    int jobs;           /* at least 1 */
    size_t memory;      /* bytes that buffers and caches may take, in all */
    bool allow_network; /* whether a source may name a URL */
    bool strict;        /* whether a warning stops outputs from being published */
    bool overwrite;     /* whether files that are not ours may be replaced */
    int compression;    /* an enum tb_compression, or TB_UNSET */

    json_t *results;     /* an object: this command's keys in the --json output */
    struct tb_text text; /* the same results, for a person */
    bool partly_done;    /* the text is worth printing even after a failure */
    json_t *warnings;    /* [{id, message}] */
    json_t *notes;       /* [{id, message}] */
    json_t *outputs;     /* [path] */
    json_t *inputs;      /* {path: how it was then} for every file that was read */
    json_t *work;        /* [{step, redone, total, unit, reason}] */
    json_t *timings;     /* [{phase, seconds}] */

    json_t *doubted;     /* {option: true}: given, and may turn out to have no effect */
    json_t *used;        /* [option] of those, as each has one */
    json_t *new_folders; /* [path] that were made for outputs, parents first */
    int64_t started_ns;  /* by the clock that stamps files */

    json_t *hashes, *earlier_hashes; /* of files, by their stamps: see store/known_hashes.h */
    json_t *headers;                 /* see source/known_headers.h; NULL when none are kept */

    struct tb_disk_cache *cache; /* --cache, or NULL: see store/cache/disk_cache.h */
    bool start_again;            /* the failure is one that a second try would get round */

    void (*on_progress)(const char *phase, size_t done, size_t total); /* optional */
    struct tb_mutex lock;
};

/* One job, a default memory budget and an empty report. */
void tb_run_init(struct tb_run *run);
void tb_run_free(struct tb_run *run);

/* Adds a line to the results as a person reads them. */
void tb_say(struct tb_run *run, const char *format, ...) TB_PRINTF(2, 3);

/* Sets a key of the results, taking the reference. */
void tb_result(struct tb_run *run, const char *key, json_t *value);

/* A warning says that the result may not be what was meant, and fails --strict. A note states a
 * guess or a choice. Scripts match on ids, written like "empty-weights", so an id never changes. */
void tb_warn(struct tb_run *run, const char *id, const char *format, ...) TB_PRINTF(3, 4);
void tb_note(struct tb_run *run, const char *id, const char *format, ...) TB_PRINTF(3, 4);

/* Says that an option, named without its dashes, has had an effect: see `idle` in cli/option.h. */
void tb_run_used(struct tb_run *run, const char *option);

/* Fails with TB_BAD_INPUT when an input has changed since the run began, and with TB_FOUND when
 * --strict has met a warning. Ask before replacing any output. */
bool tb_run_may_publish(struct tb_run *run, struct tb_error *err);

void tb_run_wrote(struct tb_run *run, const char *path);
void tb_run_read(struct tb_run *run, const char *path);

/* A file that was read and has been saved, replaced or removed since the run began; or NULL. */
const char *tb_run_changed_input(const struct tb_run *run);

/* For an input that the run itself replaces. */
void tb_run_stop_watching(struct tb_run *run, const char *path);

/* tb_make_folders, noting the new ones, so that a run that fails can remove those still empty. */
bool tb_run_make_folders(struct tb_run *run, const char *path, struct tb_error *err);
void tb_run_remove_empty_folders(struct tb_run *run);

void tb_run_progress(struct tb_run *run, const char *phase, size_t done, size_t total);

/* What was said and found from a mark on can be kept, and repeated when that work is skipped. */
struct tb_run_mark {
    size_t text, warnings, notes, results, used;
};

struct tb_run_mark tb_run_mark(const struct tb_run *run);
json_t *tb_run_since(const struct tb_run *run, struct tb_run_mark mark); /* a new reference */
void tb_run_repeat(struct tb_run *run, const json_t *report);

/* For --explain: how many of a step's tiles, pages or other units were redone, and why. */
void tb_run_explain(struct tb_run *run, const char *step, size_t redone, size_t total,
                    const char *unit, const char *reason);

/* `started` is from tb_seconds. */
void tb_run_timed(struct tb_run *run, const char *phase, double started);

#endif
