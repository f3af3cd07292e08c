#include "cli/options/export.h"

#define AT(field) offsetof(struct tb_export_options, field)
static const struct tb_option accuracy_options[] = {
    {.name = "max-error",
     .kind = TB_OPT_NUMBER,
     .at = AT(max_error),
     .min = 1e-5,
     .max = 1e4,
     .value = "METRES",
     .brief = "How far a mesh may stray from the samples",
     .help =
         "The most that a mesh or a stream may lie above or below a sample of the terrain "
         "(default: for a mesh, one that suits the spacing and the relief; for a stream, 0.05)"},
    {.name = "max-triangles",
     .kind = TB_OPT_INT,
     .at = AT(max_triangles),
     .min = 2,
     .max = 2e9,
     .value = "N",
     .brief = "Or how many triangles it may have",
     .help = "Instead, come as near as this many triangles can, in all tiles of the finest level"},
    {0},
};

const struct tb_option_group tb_accuracy_group = {.title =
                                                      "Accuracy (--target mesh, 3d-tiles, stream)",
                                                  .topic = "mesh",
                                                  .options = accuracy_options,
                                                  .per_target = true};

const struct tb_option_group tb_glb_group = {.title = "Accuracy of a .glb",
                                             .options = accuracy_options};

static const struct tb_option mesh_options[] = {
    {.name = "lods",
     .kind = TB_OPT_INT,
     .at = AT(lods),
     .min = 1,
     .max = 12,
     .value = "N",
     .brief = "mesh: write N levels of detail",
     .help = "mesh: write N levels of detail, each with twice the error of the last. Any two meet "
             "along a tile's edge"},
    {.name = "collider",
     .kind = TB_OPT_FLAG,
     .at = AT(collider),
     .brief = "mesh: add a surface that Godot makes solid",
     .help = "mesh: add an unseen mesh with twice the error, of which Godot makes a static body"},
    {.name = "tint",
     .kind = TB_OPT_LIST,
     .at = AT(tints),
     .value = "LAYER=RRGGBB",
     .idle = "the terrain has a colour map, which is used instead",
     .help = "A layer's colour (default: by its name, such as grass or snow)"},
    {0},
};

const struct tb_option_group tb_mesh_group = {
    .title = "Meshes (--target mesh, 3d-tiles)", .topic = "mesh", .options = mesh_options};
