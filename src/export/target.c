#include "export/target.h"

#include "base/json.h"
#include "base/os/paths.h"
#include "base/os/search.h"

#include <string.h>

extern const struct tb_target tb_target_terrain3d, tb_target_unity, tb_target_unreal,
    tb_target_ogre, tb_target_vixen, tb_target_images;
extern const struct tb_target tb_target_voxels, tb_target_stream, tb_target_mesh,
    tb_target_3d_tiles;

const struct tb_target *const tb_targets[] = {
    &tb_target_atlas,  &tb_target_terrain3d, &tb_target_unity,    &tb_target_unreal,
    &tb_target_ogre,   &tb_target_vixen,     &tb_target_images,   &tb_target_voxels,
    &tb_target_stream, &tb_target_mesh,      &tb_target_3d_tiles, NULL,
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
    const char *meant =
        tb_find_in_any_case(typed.text, "godot") ? tb_target_terrain3d.name : typed.text;
    tb_error_set(err, TB_USAGE, "the target \"%s\" is not %s%s", typed.text,
                 tb_names_phrase(names).text, tb_suggestion(names, meant, "").text);
    return NULL;
}

bool tb_is_same_folder(const char *a, const char *b)
{
    struct tb_stamp first = tb_path_stamp(a), second = tb_path_stamp(b);
    if (first.kind == TB_PATH_ABSENT)
        return tb_path_is_within(a, b) && tb_path_is_within(b, a);
    return first.kind == TB_PATH_FOLDER && second.kind == TB_PATH_FOLDER &&
           first.device == second.device && first.inode == second.inode;
}

json_t *tb_split_names(const char *list)
{
    static const char separators[] = ",; \t";
    json_t *names = json_array();
    while (*(list += strspn(list, separators))) {
        int length = (int)strcspn(list, separators);
        json_array_append_new(names, tb_json_string(tb_phrase("%.*s", length, list).text));
        list += length;
    }
    return names;
}
