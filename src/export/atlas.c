/* The atlas target: the folder's own pages, or the same texels in another form. */
#include "export/textures/convert.h"

static bool is_in_place(const struct tb_export_options *options)
{
    return (options->container == TB_UNSET || options->container == TB_CONTAINER_KTX2) &&
           !options->array && !options->bc && !options->full_chain && !options->samplers;
}

static enum tb_stage needs_for(const struct tb_export_options *options)
{
    return options->full_chain ? TB_MIPS : TB_ATLAS;
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    (void)folder;
    return tb_convert_check(options, err);
}

static bool write_atlas(struct tb_export_job *job, struct tb_error *err)
{
    int container = job->options->container;
    bool beside = tb_is_same_folder(job->files.folder.text,
                                    tb_path_join(job->folder->files.folder.text, "atlas").text);
    json_t *samplers = json_object();
    bool ok = tb_convert_atlas(job, container == TB_UNSET ? TB_CONTAINER_KTX2 : container, beside,
                               samplers, err);
    json_decref(samplers);
    return ok;
}

const struct tb_target tb_target_atlas = {
    .name = "atlas",
    .options = (const char *const[]){"container", "array", "bc", "full-chain", "samplers", NULL},
    .needs_for = needs_for,
    .is_in_place = is_in_place,
    .has_parts = true,
    .check = check,
    .write = write_atlas,
};
