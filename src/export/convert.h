/* convert.h: sources in, one height file out. */
#ifndef TB_STAGE_CONVERT_H
#define TB_STAGE_CONVERT_H

#include "stage/import/import.h"

/* The extension of `output` chooses its format. Only options->dem and options->plan count. */
bool tb_convert(struct tb_run *run, struct tb_list sources, const char *output,
                const struct tb_import_options *options, struct tb_error *err);

#endif
