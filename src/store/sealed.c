#include "store/sealed.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t seal_of(uint64_t setting, const void *data, size_t size)
{
    return tb_hash(data, size, tb_hash(TB_VERSION, sizeof TB_VERSION, setting));
}

void *tb_load_sealed(const struct tb_folder *folder, const char *name, uint64_t setting,
                     size_t most, size_t *size)
{
    struct tb_error ignored;
    uint64_t seal;
    char *data = folder->memos.distrusted ? NULL
                                          : tb_load_file(tb_folder_cache_path(folder, name).text,
                                                         most + sizeof seal, size, &ignored);
    if (data && *size >= sizeof seal) {
        *size -= sizeof seal;
        memcpy(&seal, data + *size, sizeof seal);
        if (seal == seal_of(setting, data, *size))
            return data;
    }
    free(data);
    return NULL;
}

void *tb_load_sealed_exactly(const struct tb_folder *folder, const char *name, uint64_t setting,
                             size_t size)
{
    size_t found = 0;
    void *data = tb_load_sealed(folder, name, setting, size, &found);
    if (found == size)
        return data;
    free(data);
    return NULL;
}

void tb_save_sealed(const struct tb_folder *folder, const char *name, uint64_t setting, void *data,
                    size_t size)
{
    struct tb_error ignored;
    struct tb_path path = tb_folder_cache_path(folder, name);
    uint64_t seal = seal_of(setting, data, size);
    memcpy((char *)data + size, &seal, sizeof seal);
    if (tb_make_folders(tb_path_folder(path.text).text, &ignored))
        tb_replace_file(path.text, data, size + sizeof seal, &ignored);
}
