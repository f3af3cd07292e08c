/* Each format's writer, read back by another library or by the offsets in its specification. */
#include "format/container.h"
#include "format/exr.h"
#include "format/gltf.h"
#include "format/godot_region.h"
#include "format/ktx2.h"
#include "format/pmtiles.h"
#include "format/png.h"
#include "store/map.h"

#include "graph/work.h"
#include "suites.h"
#include "trial.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <zstd.h>

enum { WIDTH = 64, HEIGHT = 24 };

static struct tb_path folder, path;
static struct tb_error err;
static uint32_t noise[WIDTH * WIDTH];
static uint8_t *saved;
static size_t saved_size;

#define must(call) ck_assert_msg(call, "%s", err.message)

static void set_up(void)
{
    uint64_t seed = 7;
    for (size_t i = 0; i < TB_COUNT(noise); i++)
        noise[i] = next_random(&seed, INT32_MAX) * 3;
    folder = tb_path_draft(tb_path_join(tb_temporary_folder().text, "terrabake").text);
    must(tb_make_folders(folder.text, &err));
    path = tb_path_join(folder.text, "file");
}

static void tear_down(void)
{
    tb_remove_tree(folder.text);
    free(saved);
    saved = NULL;
}

static void load_saved(void)
{
    saved = (uint8_t *)tb_load_file(path.text, 1 << 24, &saved_size, &err);
    must(saved);
}

static uint32_t word_at(size_t offset)
{
    uint32_t word;
    ck_assert_uint_le(offset + sizeof word, saved_size);
    memcpy(&word, saved + offset, sizeof word);
    return word;
}

START_TEST(png_rows_arrive_in_any_portions)
{
    int channels = _i + 1;
    const uint8_t *rows = (const uint8_t *)noise;
    struct tb_png_writer *writer = tb_png_create(
        path.text, (struct tb_png_shape){WIDTH, HEIGHT, channels, 8}, TB_COMPRESS_FAST, &err);
    must(writer && tb_png_write_rows(writer, rows, 5, &err) &&
         tb_png_write_rows(writer, rows + 5 * WIDTH * channels, HEIGHT - 5, &err) &&
         tb_png_finish(writer, &err));
    tb_png_close(writer);
    png_image image = {.version = PNG_IMAGE_VERSION};
    uint8_t back[WIDTH * HEIGHT * 4];
    ck_assert(png_image_begin_read_from_file(&image, path.text));
    ck_assert_uint_eq(PNG_IMAGE_SIZE(image), WIDTH * HEIGHT * channels);
    ck_assert(png_image_finish_read(&image, NULL, back, 0, NULL));
    ck_assert_mem_eq(back, rows, WIDTH * HEIGHT * channels);
}
END_TEST

START_TEST(exr_keeps_every_bit)
{
    struct tb_exr_writer *writer = tb_exr_create(path.text, WIDTH, 1, "R", &err);
    must(writer && tb_exr_write_rows(writer, (const float *)noise, 1, &err) &&
         tb_exr_finish(writer, &err));
    tb_exr_close(writer);
    exr_context_t exr;
    exr_chunk_info_t chunk;
    exr_decode_pipeline_t decoder = {0};
    uint32_t back[WIDTH] = {0};
    ck_assert(exr_start_read(&exr, path.text, NULL) == EXR_ERR_SUCCESS &&
              exr_read_scanline_chunk_info(exr, 0, 0, &chunk) == EXR_ERR_SUCCESS &&
              exr_decoding_initialize(exr, 0, &chunk, &decoder) == EXR_ERR_SUCCESS);
    decoder.channels[0].decode_to_ptr = (uint8_t *)back;
    decoder.channels[0].user_pixel_stride = sizeof *back;
    decoder.channels[0].user_line_stride = sizeof back;
    ck_assert(exr_decoding_choose_default_routines(exr, 0, &decoder) == EXR_ERR_SUCCESS &&
              exr_decoding_run(exr, 0, &decoder) == EXR_ERR_SUCCESS);
    exr_decoding_destroy(exr, &decoder);
    exr_finish(&exr);
    ck_assert_mem_eq(back, noise, sizeof back);
}
END_TEST

START_TEST(a_ktx2_level_is_one_zstd_frame)
{
    const struct tb_texture texture = {TB_R32_UINT, WIDTH, HEIGHT, .levels = 3};
    struct tb_ktx2_packing packing = {.compressed = true, .workers = 1};
    struct tb_ktx2_writer *writer = tb_ktx2_begin(&texture, packing, folder.text, &err);
    must(writer);
    for (int half = 0; half < 2; half++)
        for (int level = 0; level < texture.levels; level++) {
            size_t count = (WIDTH * HEIGHT >> 2 * level) / 2;
            must(tb_ktx2_add(writer, level, noise + half * count, count * sizeof *noise, &err));
        }
    must(tb_ktx2_save(writer, path.text, &err));
    tb_ktx2_end(writer);
    load_saved();
    ck_assert(word_at(12) == 98 && word_at(20) == WIDTH && word_at(24) == HEIGHT);
    for (int level = 0; level < texture.levels; level++) {
        uint32_t back[WIDTH * HEIGHT];
        size_t start = word_at(80 + 24 * level), stored = word_at(88 + 24 * level);
        size_t size = sizeof back >> 2 * level;
        ck_assert_uint_eq(ZSTD_findFrameCompressedSize(saved + start, saved_size - start), stored);
        ck_assert_uint_eq(ZSTD_decompress(back, sizeof back, saved + start, stored), size);
        ck_assert_mem_eq(back, noise, size);
    }
}
END_TEST

START_TEST(dds_runs_by_layer_and_oitd_by_level)
{
    const struct tb_texture texture = {TB_R16, 6, 4, .layers = 3, .levels = 2};
    ck_assert_uint_eq(tb_dds_surface(&texture, 2, 1).offset, 2 * (48 + 12) + 48);
    ck_assert_uint_eq(tb_oitd_surface(&texture, 2, 1).pitch, 8); /* padded to four bytes */
    ck_assert_uint_eq(tb_oitd_surface(&texture, 2, 1).offset, 3 * 48 + 2 * 16);
    struct tb_file file = {0};
    must(tb_file_create(&file, path.text, &err) &&
         tb_dds_start(&file, &texture, TB_CONTAINER_DDS, &err) && tb_file_finish(&file, &err));
    load_saved();
    ck_assert_mem_eq(saved + 84, "DX10", 4);
    ck_assert(word_at(12) == 4 && word_at(16) == 6 && word_at(28) == 2);
    ck_assert(word_at(128) == 56 && word_at(140) == 3 && saved_size == 148);
}
END_TEST

START_TEST(pmtiles_stores_a_repeat_once)
{
    struct tb_pmtiles_writer *writer = tb_pmtiles_start(folder.text, &err);
    struct tb_file file = {0};
    must(writer);
    for (int i = 0; i < 4; i++) {
        struct tb_web_tile tile = {1, i % 2, i / 2};
        must(tb_pmtiles_add(writer, tile, noise + (i == 3), 100, &err));
    }
    struct tb_pmtiles_facts facts = {.min_zoom = 1, .max_zoom = 1};
    must(tb_file_create(&file, path.text, &err) &&
         tb_pmtiles_finish(writer, &facts, "{}", &file, &err) && tb_file_finish(&file, &err));
    tb_pmtiles_discard(writer);
    load_saved();
    ck_assert_mem_eq(saved, "PMTiles\3", 8);
    ck_assert(word_at(64) == 200 && word_at(72) == 4 && word_at(88) == 2);
    ck_assert_mem_eq(saved + word_at(56) + 100, noise + 1, 100);
}
END_TEST

static void get_quad(const void *context, int part, size_t index, struct tb_gltf_quad *quad)
{
    (void)context, (void)part;
    float x = (float)index;
    *quad = (struct tb_gltf_quad){{{x, 0, 0}, {x, 0, 1}, {x + 1, 0, 1}, {x + 1, 0, 0}}, {0, 1, 0}};
}

START_TEST(gltf_states_its_lengths_and_bounds)
{
    struct tb_gltf_part part = {"a \"b\"", .opacity = 1, .quad_count = 5};
    struct tb_gltf_mesh mesh = {"mesh", .parts = &part, .part_count = 1, .get_quad = get_quad};
    must(tb_gltf_write(path.text, &mesh, &err));
    load_saved();
    json_t *root = json_loadb((const char *)saved + 20, word_at(12), 0, NULL);
    int bytes = 0, position = 0, count = 0;
    double east = 0;
    const char *name = "";
    ck_assert(json_unpack(root, "{s[{si}] s[{ss}] s[{s[{s{si}}]}]}", "buffers", "byteLength",
                          &bytes, "materials", "name", &name, "meshes", "primitives", "attributes",
                          "POSITION", &position) == 0);
    ck_assert(json_unpack(json_array_get(json_object_get(root, "accessors"), position), "{si s[F]}",
                          "count", &count, "max", &east) == 0);
    ck_assert(word_at(8) == saved_size && 28 + word_at(12) + bytes == saved_size);
    ck_assert(count == 20 && east == 5 && strcmp(name, part.name) == 0);
    json_decref(root);
}
END_TEST

START_TEST(a_region_keeps_every_bit)
{
    struct tb_region_file region;
    static uint32_t back[WIDTH * WIDTH];
    must(tb_region_create(&region, WIDTH, 2.5, &err) &&
         tb_region_set(&region, TB_REGION_CONTROL, noise, &err) &&
         tb_godot_save(&region.resource, path.text, 1, &err));
    tb_region_free(&region);
    must(tb_region_load(&region, path.text, &err));
    tb_region_get(&region, TB_REGION_CONTROL, back);
    ck_assert(region.size == WIDTH && region.spacing == 2.5);
    ck_assert_mem_eq(back, noise, sizeof back);
    tb_region_free(&region);
}
END_TEST

static bool fill_noise(struct tb_work *work)
{
    memcpy(work->out, noise, work->count * sizeof *noise);
    return true;
}

START_TEST(libtiff_reads_a_map)
{
    struct tb_run run;
    static uint32_t tile[TB_TILE][TB_TILE];
    struct tb_shape shape = {WIDTH, HEIGHT, 1, _i ? TB_CELL_F32 : TB_CELL_U32};
    tb_run_init(&run);
    static const struct tb_op op = {"noise", .fill = fill_noise};
    struct tb_node *node = tb_node_new(&op, shape, TB_NO_INPUTS, TB_NO_PARAMS, &err);
    must(node &&
         tb_map_write(&run, path.text, (struct tb_map_style){.compression = TB_COMPRESS_FAST},
                      (struct tb_map_content){.node = node}, &err));
    tb_node_close(node);
    tb_run_free(&run);
    TIFF *tiff = TIFFOpen(path.text, "r");
    ck_assert(tiff && TIFFReadEncodedTile(tiff, 0, tile, sizeof tile) == sizeof tile);
    TIFFClose(tiff);
    for (int y = 0; y < HEIGHT; y++)
        ck_assert_mem_eq(tile[y], noise + y * WIDTH, WIDTH * sizeof *noise);
}
END_TEST

void add_format_tests(Suite *suite)
{
    TCase *tests = tcase_create("formats");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, png_rows_arrive_in_any_portions, 0, 4);
    tcase_add_test(tests, exr_keeps_every_bit);
    tcase_add_test(tests, a_ktx2_level_is_one_zstd_frame);
    tcase_add_test(tests, dds_runs_by_layer_and_oitd_by_level);
    tcase_add_test(tests, pmtiles_stores_a_repeat_once);
    tcase_add_test(tests, gltf_states_its_lengths_and_bounds);
    tcase_add_test(tests, a_region_keeps_every_bit);
    tcase_add_loop_test(tests, libtiff_reads_a_map, 0, 2);
    suite_add_tcase(suite, tests);
}
