/* plan.h: a build as rounds of steps, and the job files that have a scheduler run them. */
#ifndef TB_CLI_PLAN_H
#define TB_CLI_PLAN_H

#include "cli/command.h"

/* The folder that a workflow's jobs hand on. Its name is never the user's: GitHub reads patterns in
 * such paths. */
#define TB_PLAN_CACHE "terrabake-cache"

struct tb_job_plan {
    struct tb_list words;   /* of the last step, from "build" on; every other step adds to them */
    struct tb_list outputs; /* the folders that the last step writes */
    int shards;
    int first_round, last_round; /* that have shards; round 0 is one step, which lists a mosaic */
};

static inline int tb_steps_in_round(const struct tb_job_plan *plan, int round)
{
    return round == 0 ? 1 : plan->shards;
}

/* Sets the rounds for a call of `build`. Sources are not opened, so there may be some to spare. */
void tb_count_rounds(struct tb_job_plan *plan, const struct tb_call *build);

void tb_plan_for_make(struct tb_text *text, const struct tb_job_plan *plan);
void tb_plan_for_slurm(struct tb_text *text, const struct tb_job_plan *plan);
void tb_plan_for_github(struct tb_text *text, const struct tb_job_plan *plan);

#endif
