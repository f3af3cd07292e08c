/* The stream target: nested nodes in one file, a reader for them, and a page that shows them. */
#include "stage/stream/stream.h"
#include "export/common/starters.h"
#include "format/stream_file.h"
#include "inspect/preview/viewer.h"
#include "stage/atlas/geometry.h"

#include <math.h>

static const unsigned char reader[] = {
#include "format/terrabake_stream.h.h"
};

enum { ALL_MAPS = 1 << TBS_MAPS };

static bool choose(struct tb_stream_options *chosen, const struct tb_folder *folder,
                   const struct tb_export_options *options, struct tb_error *err)
{
    *chosen = (struct tb_stream_options){
        .side = options->node,
        .max_error = isnan(options->max_error) ? 0.05 : options->max_error,
        .remember = true,
    };
    if (!tb_parse_map_kinds(options->maps, &chosen->maps, err))
        return false;
    if (chosen->maps & ALL_MAPS)
        chosen->maps |= tb_folder_has(folder, "color.tif") ? ~0U : ~(1U << TBS_COLOR);
    chosen->maps &= ALL_MAPS - 1;
    return true;
}

static enum tb_stage needs_for(const struct tb_export_options *options)
{
    unsigned maps;
    tb_parse_map_kinds(options->maps, &maps, &(struct tb_error){0});
    return maps & (ALL_MAPS | 1U << TBS_CONTROL) ? TB_PACK : TB_IMPORT;
}

static bool check(const struct tb_folder *folder, const struct tb_export_options *options,
                  struct tb_error *err)
{
    struct tb_stream_options chosen;
    return choose(&chosen, folder, options, err) && tb_stream_check(folder, &chosen, err);
}

static void report(struct tb_export_job *job, const struct tb_stream_options *options,
                   const struct tb_stream_summary *summary, uint64_t bytes)
{
    const struct tb_terrain *terrain = &job->folder->terrain;
    json_t *maps = json_array(), *errors = json_array();
    struct tb_phrase names = {""};
    for (int map = 0; map < TBS_MAPS; map++)
        if (summary->maps >> map & 1) {
            json_array_append_new(maps, json_string(tb_atlas_kind_names[map]));
            names = tb_phrase("%s%s%s", names.text, map ? ", " : "", tb_atlas_kind_names[map]);
        }
    for (int level = 0; level < summary->levels; level++)
        json_array_append_new(errors, json_real(summary->level_errors[level]));
    json_object_update_new(
        job->settings,
        json_pack("{ss si si sI sI sf sf so so}", "file", TB_STREAM_NAME, "node", options->side, //
                  "levels", summary->levels, "nodes", (json_int_t)summary->nodes,                //
                  "bytes", (json_int_t)bytes, "max_error", options->max_error,                   //
                  "step", summary->step, "maps", maps, "level_errors", errors));
    tb_export_layer_names(job);
    tb_say(job->run, "  %s: %zu nodes of %d x %d in %d levels, with %s", TB_STREAM_NAME,
           summary->nodes, options->side, options->side, summary->levels, names.text);
    tb_say(job->run, "  %.1f MB, or %.2f bits a sample. Heights are within %g m, in steps of %g m.",
           (double)bytes / 1e6, 8.0 * (double)bytes / terrain->width / terrain->height,
           options->max_error, summary->step);
    tb_say(job->run, "  Read it with terrabake_stream.h, or serve the folder and open index.html.");
}

static bool write_page(struct tb_export_job *job, struct tb_error *err)
{
    struct tb_text page = {0};
    struct tb_path path;
    bool ok = tb_viewer_index(&page, job->folder, err) &&
              tb_publisher_stage(&job->files, "index.html", &path, err) &&
              tb_save_file(path.text, page.data, page.length, err);
    tb_text_free(&page);
    return ok;
}

static bool write_stream(struct tb_export_job *job, struct tb_error *err)
{
    struct tb_publisher *files = &job->files;
    struct tb_stream_options options;
    struct tb_stream_summary summary;
    struct tb_path earlier = tb_path_join(files->folder.text, TB_STREAM_NAME), path;
    struct tb_file out = {0};
    if (!choose(&options, job->folder, job->options, err))
        return false;
    if (!job->folder->memos.distrusted && tb_publisher_is_intact(files, TB_STREAM_NAME))
        options.earlier = earlier.text;
    bool ok = tb_publisher_stage(files, TB_STREAM_NAME, &path, err) &&
              tb_file_create(&out, path.text, err) &&
              tb_stream_write(job->folder, job->device, &options, files->staging.text, &out,
                              &summary, err);
    if (ok) {
        report(job, &options, &summary, out.size);
        tb_run_explain(job->run, TB_STREAM_NAME, summary.encoded, summary.nodes, "node",
                       !options.earlier  ? "there was no earlier stream to keep nodes from"
                       : summary.encoded ? "their samples or the options changed"
                                         : "no sample changed");
    }
    ok = ok && tb_file_finish(&out, err) &&
         tb_publisher_stage(files, "terrabake_stream.h", &path, err) &&
         tb_save_file(path.text, reader, sizeof reader, err) && write_page(job, err);
    tb_file_close(&out);
    return ok;
}

const struct tb_target tb_target_stream = {
    .name = "stream",
    .options = (const char *const[]){"node", "max-error", "maps", NULL},
    .needs_for = needs_for,
    .has_parts = true,
    .check = check,
    .write = write_stream,
};
