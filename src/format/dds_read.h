/* dds_read.h: decoding the finest level of a DDS texture: plain, or BC1 to BC5 and BC7. An sRGB
 * format is read as its plain twin, since these are data. */
#ifndef TB_DDS_READ_H
#define TB_DDS_READ_H

#include "base/error.h"
#include "kernels/cells.h"

enum { TB_DDS_HEAD_SIZE = 148 };

struct tb_dds_info {
    int width, height, channels;
    enum tb_cell cell;
    bool has_alpha;
    uint64_t start; /* of the pixels */

    int block_codec;   /* the number after "BC", or 0 */
    int pixel_size;    /* bytes; or those of a block */
    bool halves;       /* 16-bit floats */
    uint32_t masks[4]; /* where a packed pixel keeps each channel; or all 0 */
};

/* `head` holds the file's first bytes, up to TB_DDS_HEAD_SIZE. `name` starts a message. */
bool tb_dds_parse(struct tb_dds_info *info, const uint8_t *head, uint64_t file_size,
                  const char *name, struct tb_error *err);

uint64_t tb_dds_rows_size(const struct tb_dds_info *info, int rows);

/* Gives a plane for each channel. The rows start at a multiple of 4. */
void tb_dds_decode_rows(const struct tb_dds_info *info, const uint8_t *stored, int rows,
                        void *planes);

/* One block, to RGBA. BC4 and BC5 fill the first one and two channels. */
void tb_bc_decode(int codec, const uint8_t *block, uint8_t texels[16][4]);

#endif
