#include "export/common/side_maps.h"

#include "export/common/fitted.h"
#include "ops/ops.h"

#include <string.h>

/* By the start of the file's name. */
static const struct side_map_kind {
    const char *name, *meaning;
    enum tb_image_format format;
    enum tb_depth depth;
    int channels;
    bool flags;
} kinds[] = {
    {"color", "sRGB and alpha", TB_IMAGE_PNG, TB_DEPTH_U8, 4, false},
    {"holes", "255 in a hole", TB_IMAGE_PNG, TB_DEPTH_U8, 1, true},
    {"navigable", "255 where navigable", TB_IMAGE_PNG, TB_DEPTH_U8, 1, true},
    {"rotation", "turns", TB_IMAGE_EXR, TB_DEPTH_F32, 1, false},
    {"scale", "a multiplier", TB_IMAGE_EXR, TB_DEPTH_F32, 1, false},
    {"custom_", "a number's bytes, the lowest in red", TB_IMAGE_PNG, TB_DEPTH_U8, 4, false},
};

static bool fill(void *node, struct tb_rect rect, void *const *pictures, int worker,
                 struct tb_error *err)
{
    (void)worker;
    return tb_shape_of(node).bands > 1 ? tb_read_rgba(node, rect, pictures, err)
                                       : tb_read(node, rect, 0, pictures[0], err);
}

static bool write_map(struct tb_export_job *job, const char *target, const char *file,
                      const struct side_map_kind *kind, const struct tb_fit *fit,
                      struct tb_pictures pictures, struct tb_error *err)
{
    struct tb_picture picture = tb_picture(tb_phrase("%.*s", (int)strcspn(file, "."), file).text,
                                           kind->format, kind->depth, kind->channels);
    struct tb_node *map = tb_folder_open_map(job->folder, file, err);
    map = tb_fit_map(fit, kind->flags ? tb_flags(map, UINT8_MAX, 0, err) : map,
                     strcmp(kind->name, "color") == 0, err);
    pictures.items = &picture;
    pictures.count = 1;
    pictures.fill = fill;
    pictures.context = map;
    bool ok = map && tb_pictures_write(job, &pictures, err);
    tb_node_close(map);

    struct tb_phrase name = tb_phrase("%s%s.%s", picture.stem, tb_tile_pattern(pictures.numbering),
                                      tb_picture_extension(&picture));
    if (!json_object_get(job->settings, "side_maps"))
        json_object_set_new(job->settings, "side_maps", json_object());
    json_object_set_new(json_object_get(job->settings, "side_maps"), picture.stem,
                        json_string(name.text));
    tb_note(job->run, "map-beside",
            "%s: has no slot for the %s map, so it is written as %s for your own use: %s, a texel "
            "for each height, north row first",
            target, picture.stem, name.text, kind->meaning);
    return ok;
}

bool tb_write_side_maps(struct tb_export_job *job, const char *target, const struct tb_fit *fit,
                        struct tb_pictures cutting, const char *const *taken, struct tb_error *err)
{
    const char *file;
    json_t *hash;
    cutting.size = (struct tb_size){fit->x.size, fit->y.size};
    for (const struct side_map_kind *kind = kinds; kind < kinds + TB_COUNT(kinds); kind++)
        json_object_foreach (job->folder->files.outputs, file, hash)
            if (strncmp(file, kind->name, strlen(kind->name)) == 0 && tb_ends_with(file, ".tif") &&
                tb_name_index(taken, kind->name) < 0 &&
                !write_map(job, target, file, kind, fit, cutting, err))
                return false;
    return true;
}
