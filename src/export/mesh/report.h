/* report.h: what is said of meshes, to a person and in the settings. */
#ifndef TB_MESH_REPORT_H
#define TB_MESH_REPORT_H

#include "export/mesh/files.h"

/* Says what each level came to, and saves that among the settings. */
void tb_mesh_report(struct tb_export_job *job, const struct tb_mesh_plan *plan,
                    const struct tb_mesh_record *records);

/* "12 triangles, within 3 m of every sample" */
struct tb_phrase tb_mesh_phrase(uint64_t triangles, double error);

/* Says which error was chosen, if the options left that open. */
void tb_mesh_note_error(const struct tb_mesh_plan *plan, const struct tb_export_options *options);

#endif
