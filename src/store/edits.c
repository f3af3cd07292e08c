#include "store/edits.h"

#include "base/grid.h"
#include "base/hash.h"
#include "store/journal.h"

#include <string.h>

/* Whether it is still a file of the kind that its name says, which rubbish is not. */
static bool is_map(const char *path)
{
    static const struct {
        const char *ending, *start;
    } kinds[] = {{".tif", "II"}, {".tif", "MM"}, {".png", "\x89P"}, {".exr", "v/"},
                 {".raw", ""},   {".r16", ""},   {".r32", ""}};
    struct tb_error ignored;
    struct tb_file file;
    char start[2];
    bool read = tb_file_open(&file, path, &ignored) &&
                tb_file_read(&file, 0, start, sizeof start, &ignored);
    tb_file_close(&file);
    for (size_t i = 0; read && i < TB_COUNT(kinds); i++)
        if (tb_ends_with(path, kinds[i].ending) &&
            memcmp(start, kinds[i].start, strlen(kinds[i].start)) == 0)
            return true;
    return false;
}

static bool is_terrain(const struct tb_publisher *publisher)
{
    return strcmp(publisher->manifest_name, "terrain.json") == 0;
}

static bool holds_work(struct tb_publisher *publisher, const char *name)
{
    struct tb_path path = tb_path_join(publisher->folder.text, name);
    if (strchr(name, '/') || (publisher->run->overwrite && !is_terrain(publisher)) ||
        tb_path_is_link(path.text) || !is_map(path.text))
        return false;
    if (!publisher->manifest_lost)
        return tb_publisher_is_edited(publisher, name);
    /* With nothing to say what it was, only its being the same as the new one clears it. */
    const char *fresh = json_string_value(json_object_get(publisher->outputs, name));
    struct tb_error ignored;
    uint64_t hash;
    return !tb_publisher_is_intact(publisher, name) && !tb_file_is_blank(path.text) &&
           !(fresh && tb_hash_file(path.text, &hash, &ignored) && hash == tb_hash_from_text(fresh));
}

static struct tb_phrase free_name(const struct tb_publisher *publisher, const char *name)
{
    const char *ending = strrchr(name, '.');
    for (int number = 1;; number++) {
        struct tb_phrase copy = tb_phrase("%.*s.edited%s%s", (int)(ending - name), name,
                                          number > 1 ? tb_phrase("-%d", number).text : "", ending);
        if (tb_path_stamp(tb_path_join(publisher->folder.text, copy.text).text).kind ==
            TB_PATH_ABSENT)
            return copy;
    }
}

static struct tb_phrase way_to_use(const struct tb_publisher *publisher, const char *name)
{
    static const char custom[] = "custom_", *const optional[] = {"weights",  "holes", "navigable",
                                                                 "rotation", "scale", "color",
                                                                 NULL};
    struct tb_phrase stem = tb_phrase("%.*s", (int)strcspn(name, "."), name);
    if (!is_terrain(publisher) || strcmp(stem.text, "pairs") == 0)
        return tb_phrase("make the change in a source");
    if (strcmp(stem.text, "height") == 0)
        return tb_phrase("give that file as the DEM, with no options that crop or convert it");
    if (strncmp(name, custom, strlen(custom)) == 0)
        return tb_phrase("give that file as --custom %s=FILE", stem.text + strlen(custom));
    return tb_name_index(optional, stem.text) >= 0
               ? tb_phrase("give that file to --%s", stem.text)
               : tb_phrase("give that file to --control, with --from-layout");
}

static bool keep(struct tb_publisher *publisher, const char *name, json_t *renames,
                 struct tb_error *err)
{
    const char *folder = publisher->folder.text;
    struct tb_phrase kept = free_name(publisher, name);
    struct tb_file edited = {0}, copy = {0};
    bool ok = tb_file_open(&edited, tb_path_join(folder, name).text, err) &&
              tb_file_create(&copy, tb_staged_path(folder, kept.text).text, err) &&
              tb_file_append_from(&copy, &edited, 0, edited.size, err) &&
              tb_file_finish(&copy, err) && tb_sync_file(copy.path.text, err);
    tb_file_close(&edited);
    tb_file_close(&copy);
    if (ok) {
        json_array_insert_new(renames, 0, json_string(kept.text));
        tb_note(publisher->run, "edit-kept",
                "%s: was edited, and is kept as %s; for the edit to last, %s", edited.path.text,
                tb_path_join(folder, kept.text).text, way_to_use(publisher, name).text);
    }
    return ok;
}

bool tb_keep_edits(struct tb_publisher *publisher, json_t *renames, const json_t *removals,
                   struct tb_error *err)
{
    json_t *names = json_copy(renames), *name;
    json_array_extend(names, (json_t *)removals);
    size_t i;
    bool ok = true;
    json_array_foreach (names, i, name)
        if (ok && holds_work(publisher, json_string_value(name)))
            ok = keep(publisher, json_string_value(name), renames, err);
    json_decref(names);
    return ok;
}
