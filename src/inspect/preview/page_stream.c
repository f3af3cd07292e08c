/* page_stream.c: the nodes that the page's 3D view draws, as a stream inside the page. */
#include "inspect/preview/page.h"

#include "compute/device.h"
#include "stage/atlas/geometry.h"
#include "stage/stream/stream.h"

#include <math.h>
#include <stdlib.h>

enum { NODE_SIDE = 129, ARCHIVE_HEAD = 16384 };

static void describe(struct tb_text *caption, struct tb_run *run, const char *scope,
                     const struct tb_stream_options *stream, int finest, double megabytes)
{
    tb_text_add(caption, "<h2>The 3D view</h2>\n<p id=holds>It holds ");
    if (finest == 0) {
        tb_text_add(caption, "every sample of %s", scope);
    } else {
        tb_text_add(caption, "one sample in %d each way of %s, to fit <code>--view-size %g</code>",
                    1 << finest, scope, megabytes);
        tb_note(run, "coarse-view",
                "the 3D view holds one sample in %d each way, to fit %g MB; raise --view-size, or "
                "choose a --window",
                1 << finest, megabytes);
    }
    tb_text_add(caption, ", with heights to within %.2g&nbsp;m.</p>\n", stream->max_error);
}

static bool add_archive(struct tb_text *page, const struct tb_file *archive, struct tb_error *err)
{
    void *bytes = tb_alloc(archive->size, 1, err);
    bool ok = bytes && tb_file_read(archive, 0, bytes, archive->size, err);
    if (ok) {
        tb_text_add(page, "<script type=text/plain id=stream>");
        tb_page_add_base64(page, bytes, archive->size);
        tb_text_add(page, "</script>\n");
    }
    free(bytes);
    return ok;
}

bool tb_page_add_stream(struct tb_text *page, struct tb_text *caption, struct tb_folder *folder,
                        const struct tb_page_census *census, const struct tb_page_options *options,
                        struct tb_error *err)
{
    struct tb_run *run = folder->files.run;
    const struct tb_terrain *terrain = &folder->terrain;
    double tallest = fmax(fabs(terrain->lowest), fabs(terrain->highest));
    struct tb_stream_options stream = {
        .side = NODE_SIDE,
        /* Coarser steps than these would show as terraces in the shading. */
        .max_error = fmax(fmin(terrain->spacing / 100, 0.05), tallest / 1e6),
        .maps = folder->stages[TB_PACK] ? 1U << TB_ATLAS_CONTROL : 0,
        .most_bytes = (uint64_t)(options->view_megabytes * 1e6) / 4 * 3 - ARCHIVE_HEAD, /* base64 */
        .window = census->window,
    };
    struct tb_stream_summary summary;
    struct tb_file archive = {0};
    struct tb_device *device = tb_device_open(run, TB_DEVICE_CPU, err);
    bool ok = device && tb_file_scratch(&archive, options->scratch, err) &&
              tb_stream_write(folder, device, &stream, options->scratch, &archive, &summary, err) &&
              add_archive(page, &archive, err);
    if (ok)
        describe(caption, run, census->scope, &stream, summary.finest, options->view_megabytes);
    tb_file_close(&archive);
    tb_device_close(device);
    return ok;
}
