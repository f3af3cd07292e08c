/* orbit.c: the page's WebGL view: some blocks of the real atlas at every level, and its decoder. */
#include "inspect/preview/page.h"

#include "inspect/preview/lattice.h"
#include "stage/atlas/shader_terrain.h"
#include "stage/control/control.h"

#include <libdeflate.h>
#include <stdlib.h>

static const unsigned char script[] = {
#include "inspect/preview/orbit.js.h"
    0};
static const unsigned char shaders[] = {
#include "inspect/preview/orbit.glsl.h"
    0};

enum { MOST_TEXELS = 1152 }; /* along a side: 1025 samples fit in blocks of 128 */

/* The blocks under the middle of a run of samples. */
static void choose_blocks(const struct tb_atlas *atlas, int start, int length, int all, int *first,
                          int *count)
{
    *first = TB_MIN(start / atlas->stride, all - 1);
    int touched = TB_MAX(tb_ceil_div(start + length - 1, atlas->stride) - *first, 1);
    *count = TB_CLAMP(MOST_TEXELS / atlas->block, 1, touched);
    *first += (touched - *count) / 2;
}

/* Each texel less the one before, as a plane for each byte: that deflates to half the size. */
static bool add_texels(struct tb_text *page, const uint32_t *texels, size_t count,
                       struct tb_error *err)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    size_t size = 4 * count, room = libdeflate_zlib_compress_bound(NULL, size);
    uint8_t *planes = compressor ? tb_alloc(size + room, 1, err) : NULL;
    bool ok = planes || tb_fail(err, TB_SYSTEM, "out of memory writing the page");
    for (size_t i = 0; ok && i < count; i++)
        for (size_t byte = 0; byte < 4; byte++)
            planes[byte * count + i] =
                (texels[i] >> 8 * byte) - (i ? texels[i - 1] >> 8 * byte : 0);
    if (ok)
        tb_page_add_base64(page, planes + size,
                           libdeflate_zlib_compress(compressor, planes, size, planes + size, room));
    libdeflate_free_compressor(compressor);
    free(planes);
    return ok;
}

static bool add_level(struct tb_text *page, struct tb_lattice lattice, struct tb_rect samples,
                      const char *map, struct tb_error *err)
{
    struct tb_input input = {0};
    bool ok = tb_lattice_lay(&lattice, samples, true, err) &&
              tb_input_open(&input, &lattice, map, NULL, err) &&
              tb_input_next_band(&input, 0, lattice.height, err);
    tb_text_add(page, "<script type=text/plain id=%s%d>", map, lattice.level);
    ok = ok && add_texels(page, input.band.data, (size_t)lattice.width * lattice.height, err);
    tb_text_add(page, "</script>\n");
    tb_input_close(&input);
    tb_lattice_free(&lattice);
    return ok;
}

static void add_controls(struct tb_text *page, int levels, double exaggeration)
{
    tb_text_add(
        page,
        "<canvas tabindex=0 aria-label=\"The terrain in 3D\"></canvas>\n<form>\n"
        "<label>Level <input name=level type=range min=0 max=%d "
        "value=0><output>0</output></label>\n"
        "<label>Heights &times; <input name=exaggeration type=range min=0 max=%g step=0.01 "
        "value=%g><output></output></label>\n"
        "<label>Show <select "
        "name=show><option>shaded<option>layers<option>blend<option>flags</select></label>\n"
        "<label><input name=grid type=checkbox>Block grid</label>\n</form>\n"
        "<p id=status>This view needs JavaScript and WebGL 2.</p>\n",
        levels - 1, TB_MAX(exaggeration, 6), exaggeration);
}

static void add_settings(struct tb_text *page, const struct tb_terrain *terrain,
                         const struct tb_atlas *atlas, struct tb_rect blocks,
                         struct tb_rect samples, const struct tb_preview_picture *picture,
                         const struct tb_camera *camera)
{
    tb_text_add(page,
                "<script type=application/json id=settings>{\"block\": %d, \"levels\": %d, "
                "\"spacing\": %.17g, "
                "\"height_range\": [%.17g, %.17g], \"blocks\": [%d, %d, %d, %d], \"samples\": [%d, "
                "%d, %d, %d], "
                "\"bearing\": %g, \"pitch\": %g, \"colors\": [",
                atlas->block, atlas->levels, terrain->spacing, terrain->height_min,
                terrain->height_max, blocks.x, blocks.y, blocks.width, blocks.height, samples.x,
                samples.y, samples.width, samples.height, camera->bearing, camera->pitch);
    for (size_t i = 0; i < TB_COUNT(picture->palette.colors); i++) {
        struct tb_color color = picture->palette.colors[i];
        tb_text_add(page, "%s%d,%d,%d", i ? "," : "", tb_color_byte(color.r),
                    tb_color_byte(color.g), tb_color_byte(color.b));
    }
    tb_text_add(page, "]}</script>\n");
}

static bool add_decoder(struct tb_text *page, const struct tb_folder *folder,
                        const struct tb_atlas *atlas, struct tb_error *err)
{
    struct tb_packing packing;
    struct tb_text decoder = {0};
    if (!tb_packing_of(&packing, folder, err))
        return false;
    struct tb_shader_terrain described =
        tb_shader_terrain(&folder->terrain, &packing.layout, atlas);
    bool ok = tb_shader_write(&decoder, &described, TB_GLSL, false, err);
    if (ok)
        tb_page_add_text(
            page, "<details><summary>The decoder that this view runs</summary><pre id=decoder>",
            decoder.data, "</pre></details>\n");
    tb_text_free(&decoder);
    return ok;
}

bool tb_page_add_orbit(struct tb_text *page, struct tb_folder *folder,
                       const struct tb_preview_picture *picture, const struct tb_camera *camera,
                       struct tb_error *err)
{
    const struct tb_terrain *terrain = &folder->terrain;
    struct tb_atlas atlas;
    bool cut = folder->stages[TB_ATLAS];
    if (cut && !tb_atlas_of(&atlas, folder, err))
        return false;
    if (!cut || !tb_atlas_find(&atlas, "height") || !tb_atlas_find(&atlas, "control")) {
        const char *why = "there is no WebGL view: it needs an atlas with height and control maps, "
                          "as `terrabake build` makes";
        tb_note(folder->files.run, "no-webgl-view", "%s: %s", folder->files.folder.text, why);
        tb_text_add(page, "<h2>Atlas</h2>\n<p>On this page %s.</p>\n", why);
        return true;
    }
    struct tb_rect window = picture->window, blocks;
    choose_blocks(&atlas, window.x, window.width, atlas.blocks.width, &blocks.x, &blocks.width);
    choose_blocks(&atlas, window.y, window.height, atlas.blocks.height, &blocks.y, &blocks.height);
    struct tb_rect samples = {blocks.x * atlas.stride, blocks.y * atlas.stride,
                              blocks.width * atlas.stride + 1, blocks.height * atlas.stride + 1};
    samples = tb_rect_meet(samples, (struct tb_rect){0, 0, terrain->width, terrain->height});

    tb_text_add(page, "<h2>Atlas</h2>\n");
    add_controls(page, atlas.levels, picture->exaggeration);
    tb_text_add(page, "<p id=window>");
    if (samples.width < terrain->width || samples.height < terrain->height)
        tb_text_add(page,
                    "A window of %d &times; %d samples from %d,%d; <code>--window</code> moves it. "
                    "It is %d &times; %d of the",
                    samples.width, samples.height, samples.x, samples.y, blocks.width,
                    blocks.height);
    else
        tb_text_add(page, "The whole terrain:");
    tb_text_add(page, " %d &times; %d blocks of %d texels.</p>\n", atlas.blocks.width,
                atlas.blocks.height, atlas.block);
    add_settings(page, terrain, &atlas, blocks, samples, picture, camera);
    for (int level = 0; level < atlas.levels; level++) {
        struct tb_lattice lattice = {.folder = folder, .atlas = &atlas, .level = level};
        if (!add_level(page, lattice, samples, "height", err) ||
            !add_level(page, lattice, samples, "control", err))
            return false;
    }
    if (!add_decoder(page, folder, &atlas, err))
        return false;
    tb_text_add(
        page,
        "<script type=text/plain id=shaders>\n%s</script>\n<script type=module>\n%s</script>\n",
        shaders, script);
    return true;
}
