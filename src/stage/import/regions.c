/* Terrain3D regions hold paint and colour as well as heights. */
#include "stage/import/regions.h"

#include <math.h>

static bool remark(struct tb_run *run, const struct tb_import_options *options,
                   const struct tb_regions_found *found, struct tb_error *err)
{
    const char *path = found->path.text;
    struct tb_godot_scene scene;
    if (!tb_regions_read_scene(run, path, &scene, err))
        return false;
    if (scene.spacing > 0 && (float)scene.spacing != (float)found->spacing &&
        isnan(options->dem.spacing) && isnan(options->dem.ground_width))
        tb_note(run, "scene-spacing",
                "%s: the regions' spacing of %.9g m was taken, though the scene beside them says "
                "%.9g; --spacing chooses",
                path, found->spacing, scene.spacing);
    if (found->planted)
        tb_note(run, "instances-stay",
                "%s: its instances stay in the region files; export over those to keep them", path);
    if (found->auto_count > 0 && !options->extras.control)
        tb_note(run, "autoshader",
                "%s: %zu texels are left to Terrain3D's autoshader, and go back to it unless they "
                "are painted; other targets get the layers stored under it, which Godot does not "
                "show",
                path, found->auto_count);
    return true;
}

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
    if (!remark(run, options, found, err))
        return false;
    if (!extras->control) {
        extras->control = regions->path;
        extras->from_layout = "terrain3d";
        extras->control_is_adopted = true;
    }
    return true;
}

struct tb_imported_regions tb_imported_regions(const struct tb_folder *folder)
{
    struct tb_imported_regions regions;
    bool valid = json_unpack(folder->stages[TB_IMPORT], "{s{si s[FF] sb}}", "regions", //
                             "size", &regions.size,                                    //
                             "corner", &regions.corner[0], &regions.corner[1],         //
                             "color", &regions.color) == 0 &&
                 regions.size >= TB_REGION_SMALLEST && regions.size <= TB_REGION_LARGEST;
    return valid ? regions : (struct tb_imported_regions){0};
}
