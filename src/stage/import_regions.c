/* Terrain3D regions hold paint and colour as well as heights. */
#include "stage/import_regions.h"

bool tb_adopt_regions(struct tb_run *run, struct tb_list *sources,
                      struct tb_import_options *options, struct tb_adopted_regions *regions,
                      struct tb_error *err)
{
    const struct tb_regions_found *found = &regions->found;
    if (!tb_find_regions(*sources, &regions->found, err))
        return false;
    if (!found->found)
        return true;
    regions->path = found->path.text;
    *sources = (struct tb_list){&regions->path, 1};
    struct tb_extra_options *extras = &options->extras;
    if (found->tinted && !extras->color)
        extras->color = regions->path;
    if (extras->control || options->masks.weights.count > 0 || options->masks.classes)
        return true;
    extras->control = regions->path;
    extras->from_layout = "terrain3d";
    if (found->auto_count > 0)
        tb_note(run, "autoshader",
                "%s: %zu texels are left to Terrain3D's autoshader; they get the layers stored "
                "under it, which Godot does not show",
                regions->path, found->auto_count);
    return true;
}
