/* The heights are imported into a hidden folder beside the output, which is never committed. */
#include "export/convert.h"

#include "export/common/picture_file.h"
#include "export/mesh/mesh.h"
#include "stage/atlas/atlas.h"
#include "stage/import/parts.h"

#include <stdlib.h>

enum { STRIP_ROWS = 32 };

static const struct output_kind {
    const char *ending;
    enum tb_image_format format;
    enum tb_depth depth;
    const char *description;
} kinds[] = {
    {".png", TB_IMAGE_PNG, TB_DEPTH_U16, "16-bit grey"},
    {".r16", TB_IMAGE_RAW, TB_DEPTH_U16, "u16, little-endian, north row first"},
    {".raw", TB_IMAGE_RAW, TB_DEPTH_U16, "u16, little-endian, north row first"},
    {".r32", TB_IMAGE_RAW, TB_DEPTH_F32, "f32 metres, little-endian, north row first"},
    {".exr", TB_IMAGE_EXR, TB_DEPTH_F32, "f32 metres"},
    {".tif", TB_IMAGE_GEOTIFF, TB_DEPTH_F32, "f32 metres"},
    {".tiff", TB_IMAGE_GEOTIFF, TB_DEPTH_F32, "f32 metres"},
    {".glb", .depth = TB_DEPTH_F32, .description = "a mesh"},
};

static bool copy_rows(struct tb_node *samples, struct tb_picture_file *file, struct tb_error *err)
{
    struct tb_shape shape = samples->shape;
    float *rows = tb_alloc_floats((size_t)shape.width * STRIP_ROWS, err);
    bool ok = rows != NULL;
    for (int y = 0; ok && y < shape.height; y += STRIP_ROWS) {
        struct tb_rect strip = {0, y, shape.width, TB_MIN(STRIP_ROWS, shape.height - y)};
        ok = tb_read(samples, strip, 0, rows, err) && tb_picture_add(file, rows, strip.height, err);
    }
    free(rows);
    return ok;
}

static bool write_file(struct tb_folder *folder, const struct output_kind *kind, const char *path,
                       struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_picture picture = tb_picture("height", kind->format, kind->depth, 1);
    struct tb_node *heights = tb_folder_open_map(folder, "height.tif", err);
    struct tb_node *samples =
        kind->depth == TB_DEPTH_U16
            ? tb_height_steps(heights, terrain->height_min, terrain->height_max, err)
            : heights;
    struct tb_picture_file *file = NULL;
    bool ok = samples &&
              (kind->depth != TB_DEPTH_U16 ||
               tb_warn_of_clamping(run, terrain, tb_share(heights), err)) &&
              (file = tb_picture_create(&picture, path,
                                        (struct tb_rect){0, 0, terrain->width, terrain->height},
                                        &terrain->georef, folder->compression, err)) &&
              copy_rows(samples, file, err);
    tb_picture_close(file);
    tb_node_close(samples);
    return ok;
}

static bool check_not_read(struct tb_run *run, const char *output, struct tb_error *err)
{
    struct tb_stamp target = tb_path_stamp(output);
    const char *path;
    json_t *value;
    json_object_foreach (run->inputs, path, value) {
        struct tb_stamp source = tb_path_stamp(path);
        if (target.kind != TB_PATH_ABSENT && source.device == target.device &&
            source.inode == target.inode)
            return tb_fail(err, TB_USAGE, "%s: is one of the sources; give the output another name",
                           output);
    }
    return true;
}

bool tb_convert(struct tb_run *run, struct tb_list sources, const char *output,
                const struct tb_import_options *options, const struct tb_export_options *mesh,
                struct tb_error *err)
{
    const struct output_kind *kind = kinds;
    while (kind < kinds + TB_COUNT(kinds) && !tb_ends_with(output, kind->ending))
        kind++;
    if (kind == kinds + TB_COUNT(kinds))
        return tb_fail(
            err, TB_USAGE,
            "%s: the output's name must end in .png, .r16, .raw, .r32, .exr, .tif or .glb", output);
    /* `convert *.tif` must not replace the last of them. */
    if (!run->overwrite && tb_ends_with(sources.items[sources.count - 1], kind->ending) &&
        tb_path_stamp(output).kind != TB_PATH_ABSENT)
        return tb_fail(err, TB_USAGE,
                       "%s: exists, and may be meant as one of the sources; name the output last, "
                       "or replace it with --overwrite",
                       output);
    bool is_mesh = tb_ends_with(output, ".glb");
    struct tb_void_policy voids;
    if (!tb_void_policy(options->dem.voids, &voids, err))
        return false;
    if (voids.holes && !is_mesh)
        return tb_fail(
            err, TB_USAGE,
            "--voids hole: a height file has no holes; give fill or a height, or use import");
    struct tb_folder *folder = tb_folder_open(run, tb_path_draft(output).text, TB_CREATE, err);
    if (!folder)
        return tb_fail(err, err->status, "%s: cannot be written: %s", output, err->message);
    folder->compression = TB_COMPRESS_NONE;
    struct tb_path draft = tb_path_join(folder->files.staging.text, "converted");
    struct tb_phrase description = tb_phrase("%s", kind->description);
    bool ok = (is_mesh ? tb_import : tb_import_heights_alone)(folder, sources, options, err) &&
              check_not_read(run, output, err);
    folder->compression = run->compression == TB_UNSET ? TB_COMPRESS_FAST : run->compression;
    ok = ok &&
         (is_mesh ? tb_mesh_save(folder, mesh, draft.text, &description, err)
                  : write_file(folder, kind, draft.text, err)) &&
         tb_run_may_publish(run, err) && tb_rename(draft.text, output, err);
    if (ok) {
        const struct tb_terrain *terrain = &folder->terrain;
        tb_run_wrote(run, output);
        tb_say(run, "Wrote    %s: %s", output, description.text);
        if (kind->depth == TB_DEPTH_U16)
            tb_say(run, "         0 is %.9g m and 65535 is %.9g m", terrain->height_min,
                   terrain->height_max);
    }
    tb_folder_close(folder);
    return ok;
}
