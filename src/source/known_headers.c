/* run->headers is {earlier, opened: [[path, request's hash, header]], texts, listings}. Sealed,
 * they are {texts: {hash: a CRS}, files: {a hash of the file and the request: header}}, and a
 * header is [format, CRS's hash, numbers, {companion's name: its hash}]. */
#include "source/known_headers.h"

#include "base/hash.h"
#include "base/json.h"
#include "source/namesakes.h"

#include <stdlib.h>
#include <string.h>

/* All that a mosaic asks of a raster, but for its texts. */
/* clang-format off */
#define FOR_EACH_NUMBER(DO) \
    DO(width) DO(height) DO(bands) DO(cell) DO(block_width) DO(block_height) \
    DO(full_scale) DO(is_picture) DO(is_rgb) DO(has_alpha) DO(has_nodata) DO(nodata) \
    DO(scale) DO(offset) DO(height_unit) DO(holds_depths) DO(ground_unit) DO(placed) \
    DO(transform[0]) DO(transform[1]) DO(transform[2]) DO(transform[3]) DO(transform[4]) \
    DO(transform[5])
/* clang-format on */

enum { FORMAT, CRS, NUMBERS, COMPANIONS };

struct unopened {
    struct tb_raster *_Atomic real;
    char format[];
};

static json_t *part_of(const struct tb_run *run, const char *name)
{
    return json_object_get(run->headers, name);
}

void tb_start_known_headers(struct tb_run *run, json_t *earlier)
{
    json_decref(run->headers);
    run->headers =
        json_pack("{sO* s[] s{} s{}}", "earlier", earlier, "opened", "texts", "listings");
}

void tb_know_headers_by_size(struct tb_run *run)
{
    json_object_set_new(run->headers, "by_size", json_true());
}

static bool read_once_open(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                           size_t stride, struct tb_error *err)
{
    static struct tb_mutex opening = TB_MUTEX_INIT;
    struct unopened *file = raster->state;
    if (!file->real) {
        tb_lock(&opening);
        if (!file->real)
            file->real = tb_raster_open(raster->sources, raster->path.text, &raster->request, err);
        tb_unlock(&opening);
    }
    struct tb_raster *real = file->real;
    if (real && (real->width != raster->width || real->height != raster->height ||
                 real->bands != raster->bands || real->cell != raster->cell))
        return tb_fail(err, TB_BAD_INPUT, "%s: changed while it was being read", raster->path.text);
    return real && tb_raster_read(real, rect, band, cells, stride, err);
}

static void close_if_open(struct tb_raster *raster)
{
    tb_raster_close(((struct unopened *)raster->state)->real);
    free(raster->state);
}

static struct tb_hash_text key_of(struct tb_run *run, const char *path, uint64_t request,
                                  int64_t latest_ns)
{
    uint64_t hash = part_of(run, "by_size")
                        ? tb_path_stamp(path).size
                        : tb_hash_with_namesakes(run, part_of(run, "listings"), path, latest_ns);
    const char *name = tb_path_name(path);
    return hash ? tb_hash_text(tb_hash(name, strlen(name), hash + request))
                : (struct tb_hash_text){""};
}

static struct tb_path beside(const char *path, const char *name)
{
    return tb_path("%.*s%s", (int)(tb_path_name(path) - path), path, name);
}

static bool are_unchanged(struct tb_run *run, const char *path, json_t *companions)
{
    const char *name;
    json_t *then;
    json_object_foreach (companions, name, then)
        if (!json_is_string(then) ||
            strcmp(json_string_value(then),
                   key_of(run, beside(path, name).text, 0, INT64_MAX).text) != 0)
            return false;
    return true;
}

static struct tb_raster *recall(struct tb_sources *sources, const char *path,
                                const struct tb_raster_request *request, const json_t *header)
{
    const char *format = json_string_value(json_array_get(header, FORMAT)), *name;
    const char *crs = json_string_value(json_array_get(header, CRS));
    const char *next = json_string_value(json_array_get(header, NUMBERS));
    json_t *text = json_object_get(json_object_get(part_of(sources->run, "earlier"), "texts"),
                                   crs ? crs : ""),
           *unused;
    struct tb_error ignored;
    struct tb_raster *raster = format && next && (!crs || json_is_string(text))
                                   ? tb_raster_new(sources, path, request, &ignored)
                                   : NULL;
    struct unopened *file =
        raster ? tb_alloc(1, sizeof *file + strlen(format) + 1, &ignored) : NULL;
    if (!file) {
        tb_raster_close(raster);
        return NULL;
    }
    raster->state = file;
    raster->read = read_once_open;
    raster->close = close_if_open;
    raster->format = memcpy(file->format, format, strlen(format));
    raster->crs = crs ? strdup(json_string_value(text)) : NULL;
#define READ(field) raster->field = (__typeof__(raster->field))strtod(next, (char **)&next);
    FOR_EACH_NUMBER(READ)
    tb_run_read(raster->run, path);
    json_object_foreach (json_array_get(header, COMPANIONS), name, unused)
        tb_raster_reads(raster, beside(path, name).text);
    if (crs)
        json_object_set(part_of(raster->run, "texts"), crs, text);
    return raster;
}

/* NULL for a raster that there is more to. */
static json_t *header_of(const struct tb_raster *raster)
{
    const char *own = raster->path.text, *path;
    size_t stem = tb_path_name(own) - own + strcspn(tb_path_name(own), ".");
    if (raster->packed_name || raster->unknown_unit[0] || strcmp(raster->format, "VRT") == 0)
        return NULL;
    json_t *companions = json_object(), *unused;
    json_object_foreach (json_object_get(raster->sources->companions, own), path, unused)
        if (strncmp(path, own, stem) != 0 || strchr(path + stem, '/') ||
            json_object_set_new(companions, tb_path_name(path), json_null()) != 0) {
            json_decref(companions);
            return NULL;
        }
    char numbers[1024];
    int length = 0;
#define WRITE(field) length += snprintf(numbers + length, 32, "%.17g ", (double)raster->field);
    FOR_EACH_NUMBER(WRITE)
    struct tb_hash_text crs =
        tb_hash_text(raster->crs ? tb_hash(raster->crs, strlen(raster->crs), 0) : 0);
    if (raster->crs && !json_object_get(part_of(raster->run, "texts"), crs.text))
        json_object_set_new(part_of(raster->run, "texts"), crs.text, json_string(raster->crs));
    return json_pack("[s s? s o]", raster->format, raster->crs ? crs.text : NULL, numbers,
                     companions);
}

struct tb_raster *tb_raster_open_known(struct tb_sources *sources, const char *path,
                                       const struct tb_raster_request *request,
                                       struct tb_error *err)
{
    struct tb_run *run = sources->run;
    if (!run->headers || !request->quiet)
        return tb_raster_open(sources, path, request, err);
    uint64_t asked = tb_hash_request(request, 0);
    json_t *files = json_object_get(part_of(run, "earlier"), "files");
    json_t *header =
        files ? json_object_get(files, key_of(run, path, asked, INT64_MAX).text) : NULL;
    struct tb_raster *raster =
        header && are_unchanged(run, path, json_array_get(header, COMPANIONS))
            ? recall(sources, path, request, header)
            : NULL;
    if (raster) {
        json_incref(header);
    } else {
        struct tb_run_mark before = tb_run_mark(run);
        raster = tb_raster_open(sources, path, request, err);
        struct tb_run_mark after = tb_run_mark(run);
        /* What a file gives cause to say must be said each time. */
        header = raster && memcmp(&before, &after, sizeof after) == 0 ? header_of(raster) : NULL;
    }
    if (header) {
        raster->fingerprint = NULL;
        json_array_append_new(
            part_of(run, "opened"),
            json_pack("[o I o]", json_string_nocheck(path), (json_int_t)asked, header));
    }
    return raster;
}

json_t *tb_seal_known_headers(struct tb_run *run, int64_t latest_ns)
{
    if (json_array_size(part_of(run, "opened")) == 0)
        return NULL;
    json_t *files = json_object(), *item, *hash;
    size_t i;
    json_array_foreach (part_of(run, "opened"), i, item) {
        const char *path = json_string_value(json_array_get(item, 0)), *name;
        json_t *header = json_array_get(item, 2), *companions = json_array_get(header, COMPANIONS);
        struct tb_hash_text key =
            key_of(run, path, json_integer_value(json_array_get(item, 1)), latest_ns);
        json_object_foreach (companions, name, hash) {
            struct tb_hash_text own = key_of(run, beside(path, name).text, 0, latest_ns);
            json_object_set_new(companions, name,
                                own.text[0] ? json_string(own.text) : json_null());
        }
        if (key.text[0])
            json_object_set(files, key.text, header);
    }
    return json_pack("{sO so}", "texts", part_of(run, "texts"), "files", files);
}
