/* common.h: the options that many commands share. */
#ifndef TB_OPTIONS_COMMON_H
#define TB_OPTIONS_COMMON_H

#include "cli/command.h"

struct tb_report_options {
    bool json, quiet, strict, help;
};

struct tb_compute_options {
    int jobs, device, memory, compress;
    bool overwrite, allow_network, timings;
};

extern const struct tb_option_group tb_report_group;  /* every command has it */
extern const struct tb_option_group tb_compute_group; /* for those that set `computes` */

/* -o TERRAIN, stored in a const char *. */
extern const struct tb_option_group tb_terrain_output_group;

#endif
