#include "base/os/paths.h"

#include <stdlib.h>
#include <string.h>

struct tb_path tb_path_absolute(const char *path)
{
    struct tb_path whole = {""}, parts = tb_path("%s", path), resolved;
    if (realpath(path, resolved.text))
        return resolved;
    if (path[0] != '/' && !realpath(".", whole.text))
        return parts;
    char *rest;
    for (char *part = strtok_r(parts.text, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (strcmp(part, "..") == 0 && strrchr(whole.text, '/'))
            *strrchr(whole.text, '/') = '\0';
        else if (strcmp(part, ".") != 0 && strcmp(part, "..") != 0)
            whole = tb_path("%s/%s", strcmp(whole.text, "/") == 0 ? "" : whole.text, part);
        if (realpath(whole.text, resolved.text))
            whole = resolved;
    }
    return whole.text[0] ? whole : tb_path("/");
}

static struct tb_path with_slash(struct tb_path folder)
{
    return strcmp(folder.text, "/") == 0 ? folder : tb_path("%s/", folder.text);
}

struct tb_path tb_path_relative(const char *folder, const char *path)
{
    struct tb_path from = with_slash(tb_path_absolute(folder)), way = {""};
    struct tb_path to = with_slash(
        tb_path_is_link(path)
            ? tb_path_join(tb_path_absolute(tb_path_folder(path).text).text, tb_path_name(path))
            : tb_path_absolute(path));
    size_t common = 0;
    for (size_t i = 0; from.text[i] && from.text[i] == to.text[i]; i++)
        common = from.text[i] == '/' ? i + 1 : common;
    for (const char *at = from.text + common; (at = strchr(at, '/')); at++)
        way = tb_path("%s../", way.text);
    way = tb_path("%s%s", way.text, to.text + common);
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
    return strncmp(inner.text, outer.text, strlen(outer.text)) == 0;
}
