#include "export/convert.h"
#include "cli/options/export.h"
#include "cli/options/import.h"
#include "source/vector/request.h"

/* Someone who converts to a raw file may well take these options to be about that. */
static void explain_raw_options(const struct tb_call *call)
{
    static const char *const names[] = {"raw-type", "raw-byte-order", "raw-rows"};
    for (size_t i = 0; i < TB_COUNT(names); i++)
        if (tb_call_has(call, names[i]))
            tb_note(call->run, "raw-option",
                    "--%s describes a headerless source, and does not change the output", names[i]);
}

static bool check_shapes(struct tb_list shapes, struct tb_error *err)
{
    struct tb_shape_request shape;
    for (int i = 0; i < shapes.count; i++) {
        if (!tb_parse_shape(shapes.items[i], &shape, err))
            return false;
        if (shape.kind > TB_LAKE || shape.layer.text[0] || shape.mask.text[0])
            return tb_fail(err, TB_USAGE,
                           "--shape %s: a height file has no layers or holes; leave those out, or "
                           "use import",
                           shapes.items[i]);
    }
    return true;
}

/* The options that convert lacks are unset. */
static bool take_mesh_options(struct tb_call *call, bool is_mesh, struct tb_export_options *options,
                              struct tb_error *err)
{
    *options = (struct tb_export_options){0};
    if (!is_mesh && (tb_call_has(call, "max-error") || tb_call_has(call, "max-triangles")))
        return tb_fail(
            err, TB_USAGE,
            "--max-error and --max-triangles are for a mesh; end the output's name in .glb");
    return tb_call_options(call, &tb_export_group, options, err) &&
           tb_call_options(call, &tb_glb_group, options, err);
}

static bool run_convert(struct tb_call *call, struct tb_error *err)
{
    struct tb_import_options options;
    struct tb_list sources = {call->operands.items, call->operands.count - 1};
    struct tb_export_options mesh;
    bool is_mesh = tb_ends_with(sources.items[sources.count], ".glb");
    explain_raw_options(call);
    static const char *const of_steps[] = {".png", ".r16", ".raw"};
    if (tb_ends_with_any(sources.items[sources.count], of_steps, TB_COUNT(of_steps)))
        tb_run_used(call->run, "height-range");
    if (!tb_call_import_options(call, &options, err))
        return false;
    options.rules.source = is_mesh ? "temperate" : NULL; /* named, so that no note offers others */
    return (is_mesh || check_shapes(options.shapes, err)) &&
           take_mesh_options(call, is_mesh, &mesh, err) &&
           tb_convert(call->run, sources, sources.items[sources.count], &options, &mesh, err);
}

const struct tb_command tb_command_convert = {
    .name = "convert",
    .operands = "DEM... OUT",
    .min_operands = 2,
    .max_operands = TB_ANY_NUMBER,
    .summary = "Turn heights into one PNG, raw, EXR, GeoTIFF or glTF file",
    .description =
        "Reads heights as import does, and writes one file, leaving no folder behind. OUT's "
        "extension chooses the format: .png, .r16 and .raw hold 0 to 65535 over the height range, "
        "and .r32, .exr and .tif hold metres. A .glb is a mesh, as `--target mesh` makes it. The "
        "range and the spacing are printed, since only "
        "GeoTIFF can keep them, and the spacing only for a source with a place on the map. A file "
        "named OUT is replaced; one with the extension of the source "
        "only with --overwrite.",
    .example = "convert N45E006.hgt out.r16 --size 2049",
    .everyday = true,
    .common = {"height-range", "ground-width", "units", "voids", "center", "extent", "size",
               "resolution", "enlarge", "max-error", "max-triangles"},
    .computes = true,
    .groups = {TB_HEIGHT_GROUPS, TB_SHAPING_GROUPS, &tb_glb_group},
    .run = run_convert,
};
