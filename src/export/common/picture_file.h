/* picture_file.h: one image file of any plain format, written from the top down. */
#ifndef TB_PICTURE_FILE_H
#define TB_PICTURE_FILE_H

#include "export/target.h"

/* PNG holds the first two, EXR the last, and the others all. */
enum tb_depth { TB_DEPTH_U8, TB_DEPTH_U16, TB_DEPTH_U32, TB_DEPTH_F32 };

struct tb_picture {
    char stem[96]; /* the file's name, less a tile's number and the extension */
    enum tb_image_format format;
    enum tb_depth depth;
    int channels;
    bool south_first; /* raw alone */
};

struct tb_picture tb_picture(const char *stem, enum tb_image_format format, enum tb_depth depth,
                             int channels);
size_t tb_picture_texel_size(const struct tb_picture *picture);
const char *tb_picture_extension(const struct tb_picture *picture);

struct tb_picture_file;

/* `area` is the image's size and, with `georef`, which may be NULL, its place on the map. */
struct tb_picture_file *tb_picture_create(const struct tb_picture *picture, const char *path,
                                          struct tb_rect area, const struct tb_georef *georef,
                                          enum tb_compression compression, struct tb_error *err);

/* Rows of interleaved channels, with no padding. The last row finishes the file. */
bool tb_picture_add(struct tb_picture_file *file, void *rows, int count, struct tb_error *err);
void tb_picture_close(struct tb_picture_file *file); /* takes NULL */

#endif
