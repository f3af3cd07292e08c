#include "source/namesakes.h"

#include "base/grid.h"
#include "base/hash.h"
#include "base/os/files.h"
#include "base/text.h"
#include "store/known_hashes.h"

#include <ctype.h>
#include <string.h>

static struct tb_path stem_of(const char *name)
{
    struct tb_path stem = tb_path("%.*s", (int)strcspn(name, "."), name);
    for (char *at = stem.text; *at; at++) /* GDAL finds a sidecar in any case */
        *at = (char)tolower((unsigned char)*at);
    return stem;
}

/* `stems` is {stem: [names]}, with every name under the empty stem too. */
static bool file_name(void *stems, const char *name, struct tb_error *err)
{
    (void)err;
    if (name[0] == '.' || tb_ends_with(name, ".json") || tb_ends_with(name, ".d"))
        return true;
    for (int own = 0; own < 2; own++) {
        struct tb_path stem = stem_of(own ? name : "");
        if (!json_object_get(stems, stem.text))
            json_object_set_new_nocheck(stems, stem.text, json_array());
        json_array_append_new(json_object_get(stems, stem.text), json_string_nocheck(name));
    }
    return true;
}

/* An empty `name` stands for every file. */
static bool hash_namesakes(json_t *folders, const char *folder, const char *name, uint64_t *hash,
                           int64_t *newest_ns)
{
    struct tb_path stem = stem_of(name);
    struct tb_error ignored;
    json_t *stems = json_object_get(folders, folder);
    if (!stems && (json_object_set_new_nocheck(folders, folder, stems = json_object()) != 0 ||
                   !tb_list_folder(folder, file_name, stems, &ignored))) {
        json_object_del(folders, folder);
        return false;
    }
    json_t *names = json_object_get(stems, stem.text), *item;
    json_int_t names_hash = 0, newest = 0;
    if (json_unpack(names, "{sI sI}", "hash", &names_hash, "newest", &newest) != 0) {
        size_t i;
        json_array_foreach (names, i, item) {
            const char *text = json_string_value(item);
            struct tb_stamp stamp = tb_path_stamp(tb_path_join(folder, text).text);
            if (stamp.kind == TB_PATH_FILE || !name[0]) /* a folder's folders may hold tiles */
                names_hash = (json_int_t)tb_hash(text, strlen(text), names_hash);
            if (stamp.kind == TB_PATH_FILE)
                newest = TB_MAX(newest, stamp.changed_ns);
        }
        json_object_set_new_nocheck(stems, stem.text,
                                    json_pack("{sI sI}", "hash", names_hash, "newest", newest));
    }
    *hash = tb_hash(&names_hash, sizeof names_hash, *hash);
    *newest_ns = newest;
    return true;
}

uint64_t tb_hash_with_namesakes(struct tb_run *run, json_t *listings, const char *path,
                                int64_t latest_ns)
{
    struct tb_error ignored;
    enum tb_path_kind kind = tb_path_stamp(path).kind;
    bool is_folder = kind == TB_PATH_FOLDER;
    uint64_t hash = 0;
    int64_t newest_ns;
    bool known =
        (is_folder || (kind == TB_PATH_FILE && tb_known_hash(run, path, &hash, &ignored))) &&
        hash_namesakes(listings, is_folder ? path : tb_path_folder(path).text,
                       is_folder ? "" : tb_path_name(path), &hash, &newest_ns);
    return known && newest_ns <= latest_ns ? hash : 0;
}
