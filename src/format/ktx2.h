/* ktx2.h: KTX2 files, streamed. A compressed level is exactly one zstd frame, since some engines'
 * decoders stop after the first. A writer or a reader belongs to one thread at a time. */
#ifndef TB_KTX2_H
#define TB_KTX2_H

#include "base/error.h"
#include "format/texture.h"
#include "format/zstd_effort.h"

struct tb_ktx2_packing {
    bool compressed;
    struct tb_zstd_effort effort;
    int workers; /* at least 1; used for large levels, and never changes the bytes */
    bool alone;  /* few other files are compressed beside this one, so smaller levels count as large
                  */
};

struct tb_ktx2_writer;

/* Levels wait in a nameless file in scratch_folder, because the smallest must come first. */
struct tb_ktx2_writer *tb_ktx2_begin(const struct tb_texture *texture,
                                     struct tb_ktx2_packing packing, const char *scratch_folder,
                                     struct tb_error *err);

/* Appends to a level: rows from the top, layer after layer. Levels may be added to in any order. */
bool tb_ktx2_add(struct tb_ktx2_writer *writer, int level, const void *data, size_t size,
                 struct tb_error *err);

/* The same for `size` bytes that the caller has compressed, as the next part of the level's frame.
 */
bool tb_ktx2_add_packed(struct tb_ktx2_writer *writer, int level, const void *packed,
                        size_t packed_size, size_t size, struct tb_error *err);

/* Writes the file, once every level is whole. */
bool tb_ktx2_save(struct tb_ktx2_writer *writer, const char *path, struct tb_error *err);
void tb_ktx2_end(struct tb_ktx2_writer *writer); /* takes NULL */

struct tb_ktx2_reader;

struct tb_ktx2_reader *tb_ktx2_open(const char *path, struct tb_error *err);
const struct tb_texture *tb_ktx2_texture(const struct tb_ktx2_reader *reader);

/* The next size bytes of a level. */
bool tb_ktx2_read(struct tb_ktx2_reader *reader, int level, void *data, size_t size,
                  struct tb_error *err);
void tb_ktx2_close(struct tb_ktx2_reader *reader); /* takes NULL */

#endif
