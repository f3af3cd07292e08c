#include "cli/options/stages.h"

#include "export/earlier.h"
#include "inspect/info.h"

struct stage_choices {
    int select, order, filter;
    const char *layout;
    bool allow_overflow;
    struct tb_atlas_options atlas;
};

#define AT(field) offsetof(struct stage_choices, field)

static const struct tb_option derive_options[] = {
    {.name = "select",
     .idle = "the terrain has no more than two layers to choose from",
     .kind = TB_OPT_CHOICE,
     .at = AT(select),
     .choices = tb_select_names,
     .fallback = "top2",
     .help = "How each texel's two layers are chosen: top2 keeps the two largest weights; smooth "
             "also looks at the neighbours, to avoid steps that nobody painted"},
    {0},
};

static const struct tb_option pack_options[] = {
    {.name = "layout",
     .kind = TB_OPT_TEXT,
     .at = AT(layout),
     .path = TB_DOCUMENT_PATH,
     .choices = tb_layout_presets,
     .fallback = "compact",
     .value = "compact|terrain3d|FILE.json",
     .help = "The fields of a control word and their widths"},
    {.name = "order",
     .idle = "the terrain has only one layer",
     .kind = TB_OPT_CHOICE,
     .at = AT(order),
     .choices = tb_order_names,
     .help = "Which of the two is the base: the larger weight, or the lower layer (default: "
             "strongest; layer in the terrain3d layout)"},
    {.name = "allow-overflow",
     .idle = "the layout fits in 32 bits",
     .kind = TB_OPT_FLAG,
     .at = AT(allow_overflow),
     .help = "Take a layout of more than 32 bits, with a warning, and drop the high ones"},
    {0},
};

static const struct tb_option atlas_options[] = {
    {.name = "block",
     .kind = TB_OPT_INT,
     .at = AT(atlas.block),
     .fallback = "128",
     .value = "N",
     .help = "Texels along a block's side: a power of two from 4 to 2048"},
    {.name = "gutter",
     .kind = TB_OPT_INT,
     .at = AT(atlas.gutter),
     .max = TB_MAX_BLOCK,
     .fallback = "0",
     .value = "N",
     .help = "Surround each block with N of its neighbours' samples, in place of a shared boundary "
             "line"},
    {.name = "page",
     .kind = TB_OPT_INT,
     .at = AT(atlas.page),
     .fallback = "4096",
     .value = "N",
     .help = "The most texels along a page's side, up to 16384"},
    {.name = "maps",
     .kind = TB_OPT_TEXT,
     .at = AT(atlas.maps),
     .fallback = "height,control",
     .value = "MAP,...",
     .help = "The atlas's maps: height, control, weights, normal, holes, color, or all that the "
             "terrain has"},
    {.name = "control-storage",
     .idle = "control is not among the --maps",
     .kind = TB_OPT_CHOICE,
     .at = AT(atlas.control_storage),
     .choices = tb_control_storage_names,
     .fallback = "float",
     .help = "The format that control pages declare; the bits are the same in each"},
    {0},
};

static const struct tb_option mips_options[] = {
    {.name = "filter",
     .idle = "min and max are for heights, and height is not among the --maps",
     .kind = TB_OPT_CHOICE,
     .at = AT(filter),
     .choices = tb_filter_names,
     .help = "How levels shrink. pinned keeps both copies of a boundary equal; box is the plain "
             "mean; min and max are for heights alone (default: pinned; box with a gutter)"},
    {0},
};

const struct tb_option_group tb_derive_group = {
    .title = "Deriving", .topic = "control", .options = derive_options};
const struct tb_option_group tb_pack_group = {
    .title = "Packing", .topic = "control", .options = pack_options};
const struct tb_option_group tb_atlas_group = {
    .title = "Atlas", .topic = "textures", .options = atlas_options};
const struct tb_option_group tb_mips_group = {
    .title = "Mips", .topic = "textures", .options = mips_options};

bool tb_call_bake_plan(struct tb_call *call, struct tb_bake_plan *plan, struct tb_error *err)
{
    static const struct tb_option_group *const groups[] = {TB_STAGE_GROUPS};
    struct stage_choices given;
    for (size_t i = 0; i < TB_COUNT(groups); i++)
        if (!tb_call_options(call, groups[i], &given, err))
            return false;
    *plan = (struct tb_bake_plan){
        .packing.select = given.select, .atlas = given.atlas, .filter = given.filter};
    if (!tb_atlas_check_options(&plan->atlas, plan->filter, err) ||
        !tb_layout_load(&plan->packing.layout, given.layout, given.allow_overflow, err))
        return false;
    if (tb_option_path_in(&pack_options[0], given.layout))
        tb_run_read(call->run, given.layout);
    plan->packing.order =
        given.order == TB_UNSET ? plan->packing.layout.default_order : (enum tb_order)given.order;
    return true;
}

void tb_say_what_stages_used(const struct tb_folder *folder, const struct tb_bake_plan *plan)
{
    struct tb_run *run = folder->files.run;
    if (folder->terrain.layer_count > 2)
        tb_run_used(run, "select");
    if (folder->terrain.layer_count > 1)
        tb_run_used(run, "order");
    if (tb_layout_bits(&plan->packing.layout) > 32)
        tb_run_used(run, "allow-overflow");
    const json_t *maps = json_object_get(folder->atlas, "maps");
    if (json_object_get(maps, "height") ||
        (plan->filter != TB_FILTER_MIN && plan->filter != TB_FILTER_MAX))
        tb_run_used(run, "filter");
    if (json_object_get(maps, "control"))
        tb_run_used(run, "control-storage");
}

static bool run_stage(struct tb_folder *folder, struct tb_device *device, enum tb_stage stage,
                      struct tb_bake_plan *plan, struct tb_error *err)
{
    struct tb_packing earlier;
    struct tb_atlas atlas;
    switch (stage) {
    case TB_DERIVE:
        return tb_derive(folder, device, &plan->packing, err);
    case TB_PACK:
        tb_folder_outdate(folder, TB_PACK);
        if (!tb_packing_of(&earlier, folder, err))
            return false;
        plan->packing.select = earlier.select;
        return tb_pack(folder, device, &plan->packing, err);
    case TB_ATLAS:
        return tb_atlas_plan(&atlas, folder, &plan->atlas, err) &&
               tb_cut_atlas(folder, device, &atlas, err);
    default:
        return tb_atlas_of(&atlas, folder, err) && tb_atlas_plan_mips(&atlas, plan->filter, err) &&
               tb_cut_atlas(folder, device, &atlas, err);
    }
}

bool tb_call_stage(struct tb_call *call, enum tb_stage stage, struct tb_error *err)
{
    struct tb_bake_plan plan;
    if (!tb_call_bake_plan(call, &plan, err))
        return false;
    struct tb_folder *folder = tb_folder_open(call->run, call->operands.items[0], TB_CHANGE, err);
    bool ok = folder && tb_folder_require(folder, stage - 1, err) &&
              run_stage(folder, call->device, stage, &plan, err) && tb_folder_commit(folder, err) &&
              tb_review_exports(NULL, 0, folder, err) &&
              tb_describe_stages(folder, stage, stage, err);
    if (ok)
        tb_say_what_stages_used(folder, &plan);
    tb_folder_close(folder);
    return ok;
}
