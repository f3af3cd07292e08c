/* The atlas target. */
#include "export/target.h"

static bool is_in_place(const struct tb_export_options *options)
{
    (void)options;
    return true;
}

const struct tb_target tb_target_atlas = {
    .name = "atlas",
    .options = (const char *const[]){NULL},
    .needs = TB_ATLAS,
    .is_in_place = is_in_place,
};
