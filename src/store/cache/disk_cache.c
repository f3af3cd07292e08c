#include "store/cache/disk_cache.h"

#include "base/hash.h"
#include "base/json.h"

#include <gdal_version.h>
#include <libdeflate.h>
#include <string.h>
#include <zstd.h>

enum { FOLDER_DIGITS = 2, NAME_DIGITS = 14 };

/* Backup programs pass over a folder that has this file (bford.info/cachedir). */
static const char tag_name[] = "CACHEDIR.TAG",
                  tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n"
                          "# A cache of terrabake's. Deleting it loses nothing but time.\n";

static uint64_t hash_phrase(struct tb_phrase phrase)
{
    return tb_hash(phrase.text, strlen(phrase.text), 0);
}

void tb_disk_cache_open(struct tb_disk_cache *cache, struct tb_run *run)
{
    run->cache = cache;
    cache->run = run;
    cache->lock = (struct tb_mutex)TB_MUTEX_INIT;
    cache->release = hash_phrase(tb_phrase("%s %s %s %s", TB_VERSION, GDAL_RELEASE_NAME,
                                           ZSTD_versionString(), LIBDEFLATE_VERSION_STRING));
    /* Machines and containers repeat one another's process numbers. */
    cache->nonce =
        hash_phrase(tb_phrase("%s %.64s %p %.9f %jd", tb_boot_id().text, tb_path_draft("x").text,
                              (void *)cache, tb_seconds(), (intmax_t)tb_file_clock()));
}

void tb_disk_cache_close(struct tb_disk_cache *cache)
{
    struct tb_run *run = cache->run;
    const char *folder = cache->folder.text;
    size_t found = cache->found, stored = cache->stored;
    tb_file_close(&cache->spool);
    run->cache = NULL;
    tb_say(run, "Cache    %s: %zu entr%s used, %zu added", folder, found, found == 1 ? "y" : "ies",
           stored);
    tb_result(run, "cache",
              json_pack("{so sI sI}", "folder", tb_json_string(folder), "used", (json_int_t)found,
                        "added", (json_int_t)stored));
    /* The outputs are right, and published by now, so this is nothing for --strict to refuse. */
    run->strict &= !cache->unwritable;
    if (cache->unwritable)
        tb_warn(run, "cache-unwritable",
                "%s: the cache is full or cannot be written, so some work was not added to it (%s)",
                folder, cache->why_unwritable.message);
    if (cache->unkeyed)
        tb_note(run, "cache-unkeyed",
                "%s: a source is behind a URL or a GDAL address, where a change cannot be seen, so "
                "every build reads it again",
                folder);
}

struct tb_path tb_named_entry_path(const char *folder, uint64_t name)
{
    struct tb_hash_text digits = tb_hash_text(name);
    return tb_path("%s/%.*s/%s", folder, FOLDER_DIGITS, digits.text, digits.text + FOLDER_DIGITS);
}

struct tb_path tb_entry_path(const struct tb_disk_cache *cache, uint64_t key)
{
    return tb_named_entry_path(cache->folder.text, tb_hash(&key, sizeof key, cache->release));
}

static bool is_hex(const char *name, size_t digits)
{
    return strlen(name) == digits && strspn(name, "0123456789abcdef") == digits;
}

bool tb_is_draft_name(const char *name)
{
    size_t digits = strspn(name, "0123456789abcdef");
    return digits == FOLDER_DIGITS + NAME_DIGITS && name[digits] == '-';
}

bool tb_is_entry_name(const char *name)
{
    return is_hex(name, NAME_DIGITS);
}

bool tb_is_entry_folder(const char *name)
{
    return is_hex(name, FOLDER_DIGITS);
}

bool tb_give_up_writing(struct tb_disk_cache *cache, const struct tb_error *cause)
{
    if (!atomic_exchange(&cache->unwritable, true))
        cache->why_unwritable = *cause;
    return false;
}

/* Whoever else can write to the cache must not choose where we do. */
static bool make_own_folder(const char *path, struct tb_error *err)
{
    return tb_path_is_link(path)
               ? tb_fail(err, TB_SYSTEM, "%s: is a link; remove it", path)
               : tb_path_stamp(path).kind == TB_PATH_FOLDER || tb_make_folders(path, err);
}

struct tb_path tb_draft_path(const struct tb_disk_cache *cache, size_t draft)
{
    return tb_path("%s/" TB_CACHE_DRAFTS "/%s-%zu", cache->folder.text,
                   tb_hash_text(cache->nonce).text, draft);
}

size_t tb_new_draft(struct tb_disk_cache *cache)
{
    struct tb_error err;
    if (cache->unwritable)
        return 0;
    bool is_new = tb_path_stamp(cache->folder.text).kind == TB_PATH_ABSENT;
    if (!make_own_folder(tb_path_join(cache->folder.text, TB_CACHE_DRAFTS).text, &err))
        return tb_give_up_writing(cache, &err);
    if (is_new) /* a folder that was there may hold more than a cache */
        tb_save_file(tb_path_join(cache->folder.text, tag_name).text, tag, strlen(tag), &err);
    return ++cache->drafts;
}

bool tb_publish_draft(struct tb_disk_cache *cache, size_t draft, uint64_t key)
{
    struct tb_error err;
    struct tb_path from = tb_draft_path(cache, draft), to = tb_entry_path(cache, key);
    if (make_own_folder(tb_path_folder(to.text).text, &err) &&
        tb_rename(from.text, to.text, &err)) {
        cache->stored++;
        return true;
    }
    return tb_give_up_writing(cache, &err);
}
