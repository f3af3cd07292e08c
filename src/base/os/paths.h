/* paths.h: how paths lie to one another, with links followed. None of them need exist. */
#ifndef TB_PATHS_H
#define TB_PATHS_H

#include "base/os/files.h"

struct tb_path tb_path_absolute(const char *path);

/* The way from `folder` to `path`, which is absolute if they are on different drives. A last part
 * that is a link is not followed. */
struct tb_path tb_path_relative(const char *folder, const char *path);

/* The same for thousands of files, which come a folder at a time. Start from {.from = folder}. */
struct tb_ways {
    struct tb_path from, last_folder, last_way;
};

struct tb_path tb_way_to(struct tb_ways *ways, const char *path);

/* True for the folder itself too. */
bool tb_path_is_within(const char *path, const char *folder);

/* Whether the shell has left a * or a ? for the program to match, as those of Windows do. */
bool tb_path_has_wildcard(const char *typed);

#endif
