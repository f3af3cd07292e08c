#include "store/known_hashes.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/os/files.h"

#include <string.h>

void tb_remember_fact(struct tb_run *run, const char *key, const char *fact)
{
    tb_lock(&run->lock);
    json_object_set_new(run->hashes, key, json_string(fact));
    tb_unlock(&run->lock);
}

struct tb_phrase tb_known_fact(struct tb_run *run, const char *key)
{
    tb_lock(&run->lock);
    json_t *known = json_object_get(run->hashes, key);
    if (!known && (known = json_object_get(run->earlier_hashes, key)))
        json_object_set(run->hashes, key, known);
    struct tb_phrase fact = tb_phrase("%s", json_is_string(known) ? json_string_value(known) : "");
    tb_unlock(&run->lock);
    return fact;
}

bool tb_known_hash(struct tb_run *run, const char *path, uint64_t *hash, struct tb_error *err)
{
    struct tb_stamp stamp = tb_path_stamp(path);
    struct tb_phrase key = tb_stamp_text(stamp), known = tb_known_fact(run, key.text);
    if (known.text[0]) {
        *hash = tb_hash_from_text(known.text);
        return true;
    }
    bool settled = tb_stamp_is_settled(stamp);
    if (!tb_hash_file(path, hash, err))
        return false;
    if (settled)
        tb_remember_fact(run, key.text, tb_hash_text(*hash).text);
    return true;
}

void tb_remember_hash(struct tb_run *run, const char *path, uint64_t hash)
{
    tb_remember_fact(run, tb_stamp_text(tb_path_stamp(path)).text, tb_hash_text(hash).text);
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
