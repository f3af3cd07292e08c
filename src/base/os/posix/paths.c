#include "base/os/paths.h"

#include "base/os/internal.h"

#include <stdlib.h>
#include <string.h>

size_t tb_path_root_length(const char *path)
{
    return path[0] == '/';
}

bool tb_os_is_entry_name(const char *name, size_t length)
{
    return length > 2 || strspn(name, ".") < length;
}

struct tb_path tb_path_with_slashes(const char *path)
{
    return tb_path("%s", path);
}

struct tb_path tb_path_folded(const char *path)
{
    return tb_path("%s", path);
}

bool tb_path_has_wildcard(const char *typed)
{
    (void)typed;
    return false;
}

struct tb_path tb_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return tb_path("%s", folder && *folder ? folder : "/tmp");
}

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
