/* texture_files.h: a spooled map as texture files: one for each page, or arrays of blocks. */
#ifndef TB_TEXTURE_FILES_H
#define TB_TEXTURE_FILES_H

#include "export/textures/tail.h"
#include "format/container.h"

enum { TB_ARRAY_LAYERS = 2048 }; /* the most that Direct3D 11 and Metal take */

struct tb_texture_files {
    const struct tb_spool *spool;
    enum tb_container container;
    bool array;
    struct tb_phrase stem;
    const struct tb_tail *tail; /* NULL to end with the spool's levels */
};

int tb_texture_file_count(const struct tb_texture_files *files);

/* "height_1_0.dds" for a page, or "height_array_0.dds". */
struct tb_phrase tb_texture_file_name(const struct tb_texture_files *files, int index);

bool tb_texture_files_write(struct tb_texture_files *files, struct tb_error *err);

#endif
