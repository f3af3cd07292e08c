#include "export/tiles/sink.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

/* A folder's manifest names every tile, and is read whole. */
enum { MOST_IN_FOLDER = 1000000, MOST_IN_ARCHIVE = 20000000 };

static bool is_our_archive(const char *path)
{
    struct tb_error ignored;
    struct tb_pmtiles *archive = tb_pmtiles_open(path, &ignored);
    const char *generator =
        archive ? json_string_value(json_object_get(tb_pmtiles_metadata(archive), "generator"))
                : NULL;
    bool ours = generator && strcmp(generator, "terrabake") == 0;
    tb_pmtiles_close(archive);
    return ours;
}

static bool open_archive(struct tb_tile_sink *sink, struct tb_error *err)
{
    const char *path = sink->path.text;
    enum tb_path_kind kind = tb_path_stamp(path).kind;
    if (kind != TB_PATH_ABSENT && kind != TB_PATH_FILE)
        return tb_fail(err, TB_SYSTEM, "%s: is not a plain file; move it, or choose another -o",
                       path);
    if (kind == TB_PATH_FILE && !sink->run->overwrite && !is_our_archive(path))
        return tb_fail(err, TB_USAGE,
                       "%s: exists, and terrabake did not write it; choose another -o, or replace "
                       "it with --overwrite",
                       path);
    sink->most_tiles = MOST_IN_ARCHIVE;
    sink->scratch = tb_path_folder(path);
    if (tb_run_make_folders(sink->run, sink->scratch.text, err))
        sink->archive = tb_pmtiles_start(sink->scratch.text, err);
    return sink->archive;
}

bool tb_tile_sink_open(struct tb_tile_sink *sink, struct tb_run *run, const char *path,
                       struct tb_error *err)
{
    *sink = (struct tb_tile_sink){.run = run, .path = tb_path("%s", path)};
    if (tb_ends_with(path, ".pmtiles"))
        return open_archive(sink, err);
    if (tb_ends_with(path, ".mbtiles") || tb_ends_with(path, ".pmtile"))
        return tb_fail(err, TB_USAGE, "%s: tiles go in a folder or a .pmtiles file; change -o",
                       path);
    struct tb_path ignored;
    if (!tb_publisher_open(&sink->files, run, path, "terrabake-tiles.json", TB_CREATE, err))
        return false;
    tb_publisher_drop(&sink->files, "");
    sink->most_tiles = MOST_IN_FOLDER;
    sink->scratch = sink->files.staging;
    /* Staged now, so that someone else's is refused before any work. */
    return tb_publisher_stage(&sink->files, "tiles.json", &ignored, err);
}

void tb_tile_sink_close(struct tb_tile_sink *sink)
{
    tb_pmtiles_discard(sink->archive);
    tb_publisher_close(&sink->files);
}

bool tb_tile_sink_stage(struct tb_tile_sink *sink, struct tb_web_tile tile, const void *png,
                        size_t size, struct tb_error *err)
{
    struct tb_path path;
    return sink->archive ||
           (tb_publisher_stage(&sink->files, tb_phrase("%d/%d/%d.png", tile.z, tile.x, tile.y).text,
                               &path, err) &&
            tb_save_file(path.text, png, size, err));
}

bool tb_tile_sink_add(struct tb_tile_sink *sink, struct tb_web_tile tile, const void *png,
                      size_t size, struct tb_error *err)
{
    sink->tiles++;
    sink->bytes += size;
    return !sink->archive || tb_pmtiles_add(sink->archive, tile, png, size, err);
}

static bool commit_archive(struct tb_tile_sink *sink, const struct tb_pmtiles_facts *facts,
                           const json_t *description, struct tb_error *err)
{
    struct tb_path draft = tb_path_draft(sink->path.text);
    struct tb_file file = {0};
    char *metadata = tb_json_text(description, err);
    bool ok = metadata && tb_run_may_publish(sink->run, err) &&
              tb_file_create(&file, draft.text, err) &&
              tb_pmtiles_finish(sink->archive, facts, metadata, &file, err) &&
              tb_file_finish(&file, err) && tb_rename(draft.text, sink->path.text, err);
    tb_file_close(&file);
    free(metadata);
    if (ok)
        tb_run_wrote(sink->run, sink->path.text);
    else
        tb_remove_file(draft.text, &(struct tb_error){0});
    return ok;
}

bool tb_tile_sink_commit(struct tb_tile_sink *sink, const struct tb_pmtiles_facts *facts,
                         const json_t *description, struct tb_error *err)
{
    if (sink->archive)
        return commit_archive(sink, facts, description, err);
    json_t *manifest = json_object();
    bool ok = tb_json_save(tb_publisher_path(&sink->files, "tiles.json").text, description, err) &&
              tb_publisher_commit(&sink->files, manifest, err);
    json_decref(manifest);
    return ok;
}
