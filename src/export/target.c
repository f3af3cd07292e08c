#include "export/target.h"

extern const struct tb_target tb_target_atlas;
extern const struct tb_target tb_target_voxels;

const struct tb_target *const tb_targets[] = {
    &tb_target_atlas, //
    &tb_target_voxels,
    NULL,
};

const struct tb_target *tb_find_target(const char *name, size_t length, struct tb_error *err)
{
    const char *names[TB_COUNT(tb_targets)] = {NULL};
    for (int i = 0; tb_targets[i]; i++)
        names[i] = tb_targets[i]->name;
    struct tb_phrase typed = tb_phrase("%.*s", (int)length, name);
    int index = tb_name_index(names, typed.text);
    if (index >= 0)
        return tb_targets[index];
    tb_error_set(err, TB_USAGE, "the target \"%s\" is not %s%s", typed.text,
                 tb_names_phrase(names).text, tb_suggestion(names, typed.text, "").text);
    return NULL;
}
