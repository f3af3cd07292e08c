/* input.h: a raster's bytes and lines, whether its file is on the disk or in an archive. */
#ifndef TB_INPUT_H
#define TB_INPUT_H

#include "source/raster.h"

/* Reads all size bytes or reports the file as truncated. Safe from many threads. */
bool tb_input_read(const struct tb_raster *raster, uint64_t offset, void *data, size_t size,
                   struct tb_error *err);

/* Its first TB_HEAD_SIZE bytes or fewer, and a NUL. */
bool tb_input_head(const struct tb_raster *raster, char *head, size_t *size, struct tb_error *err);

/* Whether there is a file by a name that was made from the raster's. */
bool tb_input_has_sidecar(const struct tb_raster *raster, const char *name);

/* Start from {raster}, or {raster, offset}, and close it. */
struct tb_lines {
    const struct tb_raster *raster;
    uint64_t next; /* the offset of the first byte that has not been loaded */
    size_t number; /* of the last line given, from 1 */
    bool unended;  /* that line is the file's last, and nothing ends it */
    uint64_t start;
    char *text, *rest, last;
};

/* Sets *line, to NULL at the end. A very long line comes in parts, cut between its cells. */
bool tb_lines_next(struct tb_lines *lines, char **line, struct tb_error *err);

/* Where in the file a place in the last line is. */
uint64_t tb_lines_offset(const struct tb_lines *lines, const char *place);

void tb_lines_close(struct tb_lines *lines);

#endif
