/* A memo's file is its data, then a seal: a hash of the data, the signature and the map's hash. */
#include "store/memos.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_MEMO = 1 << 30 };

struct tb_memo {
    struct tb_memo *next;
    struct tb_phrase map;
    uint64_t signature;
    struct tb_buffer data;
    size_t size;
};

static struct tb_path path_of(const struct tb_publisher *files, const char *map)
{
    return tb_path_join(files->folder.text, tb_path(".cache/%s.memo", map).text);
}

static uint64_t seal_of(const struct tb_memos *memos, const struct tb_publisher *files,
                        const char *map, uint64_t signature, const void *data, size_t size)
{
    const json_t *outputs = json_object_get(files->old_manifest, "outputs");
    const char *hash = json_string_value(json_object_get(outputs, map));
    const uint64_t facts[] = {memos->key, signature, hash ? tb_hash_from_text(hash) : 0};
    return tb_hash(data, size, tb_hash(facts, sizeof facts, 0));
}

void *tb_memo_load(const struct tb_memos *memos, const struct tb_publisher *files, const char *map,
                   uint64_t signature, size_t *size)
{
    struct tb_error ignored;
    char *data = memos->distrusted
                     ? NULL
                     : tb_load_file(path_of(files, map).text, LARGEST_MEMO, size, &ignored);
    if (data && *size >= sizeof(uint64_t)) {
        *size -= sizeof(uint64_t);
        uint64_t seal = seal_of(memos, files, map, signature, data, *size);
        if (memcmp(data + *size, &seal, sizeof seal) == 0)
            return data;
    }
    free(data);
    *size = 0;
    return NULL;
}

void tb_memo_add(struct tb_memos *memos, const char *map, uint64_t signature, void *data,
                 size_t size)
{
    struct tb_error ignored;
    struct tb_memo *memo = tb_alloc(1, sizeof *memo, &ignored);
    if (!memo) {
        free(data);
        return;
    }
    *memo = (struct tb_memo){memos->first, tb_phrase("%s", map), signature, {data, size}, size};
    memos->first = memo;
}

void tb_memos_save(const struct tb_memos *memos, const struct tb_publisher *files)
{
    struct tb_error ignored;
    for (struct tb_memo *memo = memos->first; memo; memo = memo->next) {
        char *data = tb_reserve(&memo->data, memo->size + sizeof(uint64_t), &ignored);
        if (!data)
            continue;
        uint64_t seal = seal_of(memos, files, memo->map.text, memo->signature, data, memo->size);
        memcpy(data + memo->size, &seal, sizeof seal);
        tb_replace_file(path_of(files, memo->map.text).text, data, memo->size + sizeof seal,
                        &ignored);
    }
}

void tb_memos_free(struct tb_memos *memos)
{
    for (struct tb_memo *next; memos->first; memos->first = next) {
        next = memos->first->next;
        free(memos->first->data.data);
        free(memos->first);
    }
}
