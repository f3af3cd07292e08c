#include "base/os/paths.h"

#include <string.h>

static struct tb_path with_slash(struct tb_path folder)
{
    return tb_ends_with(folder.text, "/") ? folder : tb_path("%s/", folder.text);
}

/* Steps two paths, which end in slashes, past the parts that they both begin with. */
static void skip_common_parts(const char **first, const char **second)
{
    struct tb_path a = tb_path_folded(*first), b = tb_path_folded(*second);
    for (size_t i = 0; a.text[i] && a.text[i] == b.text[i]; i++)
        if (a.text[i] == '/') {
            *first += strcspn(*first, "/") + 1;
            *second += strcspn(*second, "/") + 1;
        }
}

struct tb_path tb_path_relative(const char *folder, const char *path)
{
    struct tb_path from = with_slash(tb_path_absolute(folder)), way = {""};
    struct tb_path to = with_slash(
        tb_path_is_link(path)
            ? tb_path_join(tb_path_absolute(tb_path_folder(path).text).text, tb_path_name(path))
            : tb_path_absolute(path));
    const char *up = from.text, *down = to.text;
    skip_common_parts(&up, &down);
    if (down < to.text + tb_path_root_length(to.text))
        return tb_path_absolute(path); /* on another drive */
    for (; (up = strchr(up, '/')); up++)
        way = tb_path("%s../", way.text);
    way = tb_path("%s%s", way.text, down);
    return way.text[0] ? tb_path("%.*s", (int)strlen(way.text) - 1, way.text) : tb_path(".");
}

struct tb_path tb_way_to(struct tb_ways *ways, const char *path)
{
    if (tb_path_stamp(path).kind != TB_PATH_FILE)
        return tb_path_relative(ways->from.text, path);
    struct tb_path folder = tb_path_folder(path);
    if (strcmp(folder.text, ways->last_folder.text) != 0) {
        ways->last_folder = folder;
        ways->last_way = tb_path_relative(ways->from.text, tb_path_absolute(folder.text).text);
    }
    return strcmp(ways->last_way.text, ".") == 0
               ? tb_path("%s", tb_path_name(path))
               : tb_path_join(ways->last_way.text, tb_path_name(path));
}

bool tb_path_is_within(const char *path, const char *folder)
{
    struct tb_path inner = with_slash(tb_path_absolute(path)),
                   outer = with_slash(tb_path_absolute(folder));
    const char *below = inner.text, *left = outer.text;
    skip_common_parts(&below, &left);
    return !*left;
}
