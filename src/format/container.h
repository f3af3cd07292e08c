/* container.h: the kinds of file that hold a GPU texture, and the two that store it plainly:
 * DDS, and Ogre's OITD. KTX2 has ktx2.h. */
#ifndef TB_CONTAINER_H
#define TB_CONTAINER_H

#include "base/os/files.h"
#include "format/texture.h"

enum tb_container {
    TB_CONTAINER_KTX2,
    TB_CONTAINER_DDS,        /* with the DX10 header */
    TB_CONTAINER_DDS_LEGACY, /* without */
    TB_CONTAINER_OITD,
    TB_CONTAINER_DDS_OGRE, /* legacy DDS, with the masks that Ogre alone takes for two channels */
};

extern const char *const tb_container_names[]; /* of those that a user can name */
const char *tb_container_name(enum tb_container container);
const char *tb_container_extension(enum tb_container container);

/* Legacy DDS has neither arrays nor integer texels. */
bool tb_container_holds(enum tb_container container, const struct tb_texture *texture);

/* Where one layer of one level starts, and the distance between its rows of texels or BC blocks. */
struct tb_texture_surface {
    uint64_t offset;
    size_t pitch;
};

/* These write the header to an empty file. The surfaces may then be written in any order. */
bool tb_dds_start(struct tb_file *file, const struct tb_texture *texture,
                  enum tb_container container, struct tb_error *err);
bool tb_oitd_start(struct tb_file *file, const struct tb_texture *texture, struct tb_error *err);

/* Counted from the end of the header. */
struct tb_texture_surface tb_dds_surface(const struct tb_texture *texture, int layer, int level);
struct tb_texture_surface tb_oitd_surface(const struct tb_texture *texture, int layer, int level);

#endif
