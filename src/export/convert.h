/* convert.h: sources in, one height file or mesh out. */
#ifndef TB_STAGE_CONVERT_H
#define TB_STAGE_CONVERT_H

#include "export/target.h"
#include "stage/import/import.h"

/* The extension of `output` chooses its format. Only options->dem and options->plan count; and for
 * a .glb, the accuracy in `mesh`. */
bool tb_convert(struct tb_run *run, struct tb_list sources, const char *output,
                const struct tb_import_options *options, const struct tb_export_options *mesh,
                struct tb_error *err);

#endif
