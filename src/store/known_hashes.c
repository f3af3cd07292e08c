#include "store/known_hashes.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/os/files.h"

#include <string.h>

static void remember(struct tb_run *run, struct tb_stamp stamp, uint64_t hash)
{
    tb_lock(&run->lock);
    json_object_set_new(run->hashes, tb_stamp_text(stamp).text,
                        json_string(tb_hash_text(hash).text));
    tb_unlock(&run->lock);
}

bool tb_known_hash(struct tb_run *run, const char *path, uint64_t *hash, struct tb_error *err)
{
    struct tb_stamp stamp = tb_path_stamp(path);
    struct tb_phrase key = tb_stamp_text(stamp);
    tb_lock(&run->lock);
    const json_t *known = json_object_get(run->hashes, key.text);
    known = known ? known : json_object_get(run->earlier_hashes, key.text);
    bool found = json_is_string(known);
    *hash = found ? tb_hash_from_text(json_string_value(known)) : 0;
    tb_unlock(&run->lock);

    bool settled = found || tb_stamp_is_settled(stamp);
    if (!found && !tb_hash_file(path, hash, err))
        return false;
    if (settled)
        remember(run, stamp, *hash);
    return true;
}

void tb_remember_hash(struct tb_run *run, const char *path, uint64_t hash)
{
    remember(run, tb_path_stamp(path), hash);
}

void tb_load_known_hashes(struct tb_run *run, const char *path)
{
    struct tb_error ignored;
    json_t *earlier = tb_json_load(path, &ignored);
    /* A power cut can leave a file its size and times, and not its bytes. */
    const char *boot = json_string_value(json_object_get(earlier, "boot"));
    if (boot && strcmp(boot, tb_boot_id().text) == 0)
        json_object_update(run->earlier_hashes, earlier);
    json_decref(earlier);
}

void tb_save_known_hashes(struct tb_run *run, const char *path)
{
    tb_lock(&run->lock);
    json_object_set_new(run->hashes, "boot", tb_json_string(tb_boot_id().text));
    tb_unlock(&run->lock);
    tb_json_save_hint(path, run->hashes, JSON_SORT_KEYS | JSON_INDENT(1));
}
