#include "source/read/input.h"

#include "base/gdal_api.h"
#include "source/gdal/gdal.h"
#include "source/read/handle_pool.h"
#include "source/read/not_a_raster.h"
#include "source/table/split.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 17 };

static void close_packed(void *file)
{
    VSIFCloseL(file);
}

/* An open handle remembers how far it has inflated, so it is worth keeping. */
static bool read_packed(const struct tb_raster *raster, uint64_t offset, void *data, size_t size,
                        struct tb_error *err)
{
    CPLErrorReset();
    VSILFILE *file = tb_idle_take(raster->packed_name);
    file = file ? file : VSIFOpenL(raster->packed_name, "rb");
    bool ok = file && VSIFSeekL(file, offset, SEEK_SET) == 0 &&
              VSIFReadL(data, 1, size, file) == size && CPLGetLastErrorType() < CE_Failure;
    if (file)
        tb_idle_keep(raster->packed_name, file, close_packed);
    return ok || tb_gdal_fail(raster->path.text, "truncated or damaged", err);
}

bool tb_input_read(const struct tb_raster *raster, uint64_t offset, void *data, size_t size,
                   struct tb_error *err)
{
    if (raster->packed_name)
        return read_packed(raster, offset, data, size, err);
    struct tb_file file = {0};
    bool ok =
        tb_file_open(&file, raster->path.text, err) && tb_file_read(&file, offset, data, size, err);
    tb_file_close(&file);
    return ok;
}

bool tb_input_head(const struct tb_raster *raster, char *head, size_t *size, struct tb_error *err)
{
    *size = TB_MIN(raster->length, TB_HEAD_SIZE);
    head[*size] = 0;
    return tb_input_read(raster, 0, head, *size, err);
}

bool tb_input_has_sidecar(const struct tb_raster *raster, const char *name)
{
    VSIStatBufL status;
    return raster->packed_name ? VSIStatL(name, &status) == 0
                               : tb_path_stamp(name).kind == TB_PATH_FILE;
}

/* The length up to the last of `ends`, or 0. A final CR may have an LF to come. */
static size_t up_to_last(const char *text, size_t size, const char *ends)
{
    for (size -= text[size - 1] == '\r'; size > 0 && !strchr(ends, text[size - 1]);)
        size--;
    return size;
}

static bool load_chunk(struct tb_lines *lines, struct tb_error *err)
{
    const struct tb_raster *raster = lines->raster;
    size_t size = TB_MIN(raster->length - lines->next, CHUNK);
    if (!lines->text && !(lines->text = tb_alloc(CHUNK + 1, 1, err)))
        return false;
    char *text = lines->text;
    if (!tb_input_read(raster, lines->next, text, size, err))
        return false;
    text[size] = 0;
    if (lines->next > 0 && strlen(text) < size)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: truncated or damaged: its text gives way to zeros; copy it again",
                       raster->path.text);
    if (lines->next == 0 && !tb_check_is_text(raster->path.text, text, size, err))
        return false;
    static const char *const cuts[] = {"\r\n", ";\t", " ", ","};
    size_t kept = lines->next + size == raster->length ? size : 0;
    for (size_t i = 0; kept == 0 && i < TB_COUNT(cuts); i++)
        kept = up_to_last(text, size, cuts[i]);
    kept = kept ? kept : size;
    lines->number -= lines->last && !strchr("\r\n", lines->last);
    lines->last = text[kept - 1];
    text[kept] = 0;
    lines->rest = text + (lines->next == 0 ? tb_byte_order_mark(text) : 0);
    lines->start = lines->next;
    lines->next += kept;
    return true;
}

bool tb_lines_next(struct tb_lines *lines, char **line, struct tb_error *err)
{
    *line = NULL;
    while (!lines->rest || !*lines->rest) {
        if (lines->next >= lines->raster->length)
            return true;
        if (!load_chunk(lines, err))
            return false;
    }
    *line = tb_next_line(&lines->rest);
    lines->number++;
    lines->unended =
        !*lines->rest && lines->next == lines->raster->length && (uint8_t)lines->last > ' ';
    return true;
}

uint64_t tb_lines_offset(const struct tb_lines *lines, const char *place)
{
    return lines->start + (place - lines->text);
}

void tb_lines_close(struct tb_lines *lines)
{
    free(lines->text);
}
