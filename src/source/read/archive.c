/* Finding a file in an archive. GDAL reads a tar or a gzip stream that is cut short as if it ended
 * there, so each is first checked to its end. */
#include "source/read/archive.h"

#include "base/gdal_api.h"
#include "source/gdal/gdal.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, TAR_BLOCK = 512, TAR_SIZE_AT = 124, TAR_MAGIC_AT = 257 };

static bool is_zip(const struct tb_located *located)
{
    return memcmp(located->head, "PK\3\4", 4) == 0 || memcmp(located->head, "PK\5\6", 4) == 0;
}

bool tb_is_archive(const struct tb_located *located)
{
    return is_zip(located) || memcmp(located->head + TAR_MAGIC_AT, "ustar", 5) == 0 ||
           (tb_ends_with(located->name.text, ".tar") && located->length % TAR_BLOCK == 0);
}

struct tb_path tb_archive_root(const struct tb_located *archive)
{
    return tb_path("/vsi%s/{%s}", is_zip(archive) ? "zip" : "tar", archive->name.text);
}

/* The inflated length, or -1. Streams may be put end to end, and padded with zeros. */
static int64_t gzip_length(VSILFILE *file)
{
    uint8_t *buffer = malloc(2 * (size_t)CHUNK);
    z_stream stream = {0};
    int64_t length = 0;
    int status = buffer ? inflateInit2(&stream, 16 + MAX_WBITS) : Z_MEM_ERROR;
    while (status == Z_OK || status == Z_STREAM_END) {
        if (stream.avail_in == 0) {
            stream.next_in = buffer;
            stream.avail_in = VSIFReadL(buffer, 1, CHUNK, file);
        }
        if (status == Z_STREAM_END && (stream.avail_in == 0 || *stream.next_in != 0x1F))
            break;
        if (status == Z_STREAM_END)
            inflateReset(&stream);
        stream.next_out = buffer + CHUNK;
        stream.avail_out = CHUNK;
        status = inflate(&stream, Z_NO_FLUSH);
        length += CHUNK - stream.avail_out;
    }
    inflateEnd(&stream);
    free(buffer);
    return status == Z_STREAM_END ? length : -1;
}

/* Where the empty block that ends a tar is, or -1. */
static int64_t tar_length(VSILFILE *file)
{
    uint8_t header[TAR_BLOCK + 1] = {0};
    int64_t at = 0;
    while (VSIFSeekL(file, at, SEEK_SET) == 0 && VSIFReadL(header, TAR_BLOCK, 1, file) == 1) {
        if (!header[0])
            return at;
        uint64_t size = strtoull((const char *)header + TAR_SIZE_AT, NULL, 8);
        for (int i = 6; header[TAR_SIZE_AT] == 0x80 && i < 12; i++) /* over 8 GiB, in binary */
            size = size << 8 | header[TAR_SIZE_AT + i];
        at +=
            TAR_BLOCK + (int64_t)(TB_MIN(size, 1ULL << 48) + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
    }
    return -1;
}

/* Each file is measured once in a run, however many of its members are opened. */
static int64_t measure(struct tb_sources *sources, const char *name,
                       int64_t (*length_of)(VSILFILE *))
{
    const json_t *known = json_object_get(sources->packed_lengths, name);
    if (known)
        return json_integer_value(known);
    VSILFILE *file = VSIFOpenL(name, "rb");
    int64_t length = file ? length_of(file) : -1;
    if (file)
        VSIFCloseL(file);
    json_object_set_new_nocheck(sources->packed_lengths, name, json_integer(length));
    return length;
}

static bool refuse_cut(const char *path, const char *kind, struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT,
                   "%s: this %s is truncated or damaged; copy or download it again", path, kind);
}

static bool read_packed_head(const char *path, struct tb_located *located, struct tb_error *err)
{
    CPLErrorReset();
    memset(located->head, 0, sizeof located->head);
    located->head_size = TB_MIN(located->length, TB_HEAD_SIZE);
    VSILFILE *file = VSIFOpenL(located->name.text, "rb");
    bool ok = file && VSIFReadL(located->head, 1, located->head_size, file) == located->head_size;
    if (file)
        VSIFCloseL(file);
    return ok || tb_gdal_fail(path,
                              "is damaged, or has a password or a compression that cannot be read "
                              "in place; try unpacking it",
                              err);
}

/* Looks inside a gzip stream, and checks that an archive is whole. */
static bool unwrap(struct tb_sources *sources, const char *path, struct tb_located *located,
                   struct tb_error *err)
{
    bool is_gzip = memcmp(located->head, "\x1F\x8B\x08", 3) == 0;
    if (!is_gzip && !tb_is_archive(located))
        return true;
    if (!tb_gdal_start(sources->run, path, true, err))
        return false;
    if (is_gzip) {
        int64_t length = measure(sources, located->name.text, gzip_length);
        if (length < 0)
            return refuse_cut(path, "gzip archive", err);
        located->name = tb_path("/vsigzip/%s", located->name.text);
        located->packed = true;
        located->length = length;
        if (!read_packed_head(path, located, err))
            return false;
    }
    return !tb_is_archive(located) || is_zip(located) ||
           measure(sources, located->name.text, tar_length) >= 0 ||
           refuse_cut(path, "tar archive", err);
}

/* Moves from an archive to the first file on the way to `rest`, and past that in `rest`. */
static bool enter(const char *path, const char **rest, struct tb_located *located,
                  struct tb_error *err)
{
    struct tb_path root = tb_archive_root(located);
    VSIStatBufL status;
    for (const char *end = *rest; *end;) {
        end += 1 + strcspn(end + 1, "/");
        struct tb_path name = tb_path("%s%.*s", root.text, (int)(end - *rest), *rest);
        if (VSIStatL(name.text, &status) != 0 || VSI_ISDIR(status.st_mode))
            continue;
        *rest = end;
        located->name = name;
        located->packed = true;
        located->length = status.st_size;
        return read_packed_head(path, located, err);
    }
    return tb_fail(err, TB_BAD_INPUT, "%s: no such file in its archive; check the path", path);
}

bool tb_locate(struct tb_sources *sources, const char *path, struct tb_located *located,
               struct tb_error *err)
{
    *located = (struct tb_located){.file = tb_path("%s", path)};
    char *outer = located->file.text;
    while (tb_path_stamp(outer).kind == TB_PATH_ABSENT && strrchr(outer, '/'))
        *strrchr(outer, '/') = 0;
    if (tb_path_stamp(outer).kind != TB_PATH_FILE)
        located->file = tb_path("%s", path);
    located->name = located->file;
    struct tb_file file = {0};
    bool ok = tb_file_open(&file, outer, err);
    located->length = file.size;
    located->head_size = TB_MIN(file.size, TB_HEAD_SIZE);
    ok = ok && tb_file_read(&file, 0, located->head, located->head_size, err);
    tb_file_close(&file);
    for (const char *rest = path + strlen(outer); ok && unwrap(sources, path, located, err);) {
        if (!*rest)
            return true;
        ok = tb_is_archive(located)
                 ? enter(path, &rest, located, err)
                 : tb_fail(err, TB_BAD_INPUT, "%s: no such file; check the path", path);
    }
    return false;
}
