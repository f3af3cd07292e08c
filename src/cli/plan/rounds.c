/* A round for each place where a build of these options may call tb_end_round. With too few, the
 * last step would do the rest alone; one too many costs each shard the start of a process. */
#include "base/os/files.h"
#include "base/os/search.h"
#include "cli/plan/plan.h"
#include "store/cache/shard.h"

#include <string.h>

enum { FILES_OF_A_LARGE_MOSAIC = 32 };

static bool mentions(const struct tb_call *call, const char *option, const char *word)
{
    for (int i = 0; i < call->argument_count; i++)
        if (strcmp(call->arguments[i].name, option) == 0 &&
            tb_find_in_any_case(call->arguments[i].text, word))
            return true;
    return false;
}

static bool may_be_large_mosaic(const struct tb_call *build)
{
    bool large = build->operands.count >= FILES_OF_A_LARGE_MOSAIC;
    for (int i = 0; i < build->operands.count; i++)
        large |= tb_path_stamp(build->operands.items[i]).kind == TB_PATH_FOLDER;
    return large;
}

static int rounds_of_import(const struct tb_call *build, int halvings)
{
    bool generated = mentions(build, "generate", "true");
    bool cut = tb_call_has(build, "window") || tb_call_has(build, "extent");
    bool fills = !generated && (!tb_call_has(build, "voids") || mentions(build, "voids", "fill") ||
                                mentions(build, "voids", "hole"));
    int rounds = 2; /* the heights, and then the maps that may read them */
    rounds += tb_call_has(build, "classes") && !tb_call_has(build, "class-table");
    rounds += tb_call_has(build, "control");
    rounds += generated || cut; /* the ground round the terrain */
    if (fills) /* down the pyramid and up again; a window adds its context, and measures it */
        rounds += 2 * halvings + 1 + (cut ? 3 : 0);
    return rounds + (tb_call_has(build, "rules") || mentions(build, "paint", "flow") ||
                     mentions(build, "paint", "wetness"));
}

static int rounds_of_targets(const struct tb_call *build, int halvings)
{
    bool streams = tb_call_has_target(build, "stream");
    int rounds = 1 + (streams || mentions(build, "images", "control"));
    rounds += halvings * (streams + tb_call_has_target(build, "3d-tiles"));
    rounds += tb_call_has_target(build, "terrain3d") && tb_call_has(build, "color");
    return rounds + mentions(build, "images", "flow") + mentions(build, "images", "wetness");
}

void tb_count_rounds(struct tb_job_plan *plan, const struct tb_call *build)
{
    int halvings = tb_shared_halvings(plan->shards);
    plan->first_round = may_be_large_mosaic(build) ? 0 : 1;
    plan->last_round = rounds_of_import(build, halvings) + rounds_of_targets(build, halvings);
}
