/* ktx2_header.h: the start of a KTX2 file, for the writer and the reader. */
#ifndef TB_KTX2_HEADER_H
#define TB_KTX2_HEADER_H

#include "format/texture.h"

#include <stdbool.h>
#include <stddef.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "structs and texels are stored as they are");

enum { TB_KTX2_ZSTD = 2 };

struct tb_ktx2_header {
    uint8_t identifier[12];
    uint32_t vk_format, type_size, width, height, depth, layers, faces, levels, supercompression;
    uint32_t descriptor_offset, descriptor_size, pairs_offset, pairs_size;
    uint64_t global_offset, global_size;
};

struct tb_ktx2_level {
    uint64_t offset, stored_size, size;
};

struct tb_ktx2_start {
    struct tb_ktx2_header header;
    /* An index entry for each level, then the format descriptor and the key/value pairs. */
    struct tb_ktx2_level index[TB_MAX_LEVELS + 12];
};

/* Fills all but the index's entries, and gives the size of what it filled. */
size_t tb_ktx2_describe(struct tb_ktx2_start *start, const struct tb_texture *texture,
                        bool compressed);

/* NULL when the header describes a texture that we can read, else the reason that it does not. */
const char *tb_ktx2_understand(const struct tb_ktx2_header *header, struct tb_texture *texture);

#endif
