/* Each target saves its input as a file, then parses it or runs commands on it. No input reaches
 * a GDAL driver other than GTiff, and no recipe is built. */
#include "targets.h"

#include "cli/execute.h"
#include "cli/parse.h"
#include "cli/recipe/recipe.h"
#include "compute/layout.h"
#include "format/geotiff.h"
#include "format/godot_container.h"
#include "format/godot_region.h"
#include "format/ktx2.h"
#include "format/netcdf.h"
#include "format/stream_file.h"
#include "source/paint/class_table.h"
#include "source/read/readers.h"
#include "stage/atlas/samplers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct trial {
    const struct fuzz_target *target;
    struct tb_run run;
    struct tb_span input;
};

struct fuzz_target {
    const char *name, *file;
    bool (*parse)(struct trial *trial, struct tb_error *err);
    const struct tb_reader *reader;
    const char *commands[8];
};

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "fault: %s\n", what);
    abort();
}

/* Reads a patch at each of two corners, in the first and the last band. */
static bool read_corners(struct tb_raster *raster, struct tb_error *err)
{
    enum { SIDE = 64 };
    float samples[SIDE * SIDE];
    struct tb_rect first = {0, 0, TB_MIN(raster->width, SIDE), TB_MIN(raster->height, SIDE)};
    struct tb_rect last = {raster->width - first.width, raster->height - first.height, first.width,
                           first.height};
    return tb_raster_read_floats(raster, first, 0, samples, err) &&
           tb_raster_read_floats(raster, last, raster->bands - 1, samples, err);
}

static bool read_raster(struct trial *trial, const struct tb_raster_request *request,
                        bool (*open)(struct tb_raster *, struct tb_error *), struct tb_error *err)
{
    struct tb_sources *sources = tb_sources_open(&trial->run, ".", err);
    struct tb_raster *raster =
        sources ? tb_raster_new(sources, trial->target->file, request, err) : NULL;
    bool ok =
        raster && open(raster, err) && tb_raster_ready(raster, err) && read_corners(raster, err);
    tb_raster_close(raster);
    tb_sources_close(sources);
    return ok;
}

static bool source(struct trial *trial, struct tb_error *err)
{
    const struct tb_reader *reader = trial->target->reader;
    uint8_t head[4097] = {0};
    size_t size = TB_MIN(trial->input.size, sizeof head - 1);
    memcpy(head, trial->input.data, size);
    if (!reader->recognises(trial->target->file, head, size))
        return tb_fail(err, TB_BAD_INPUT, "another format");
    return read_raster(trial, &(struct tb_raster_request){0}, reader->open, err);
}

static int choice(uint8_t byte, int count)
{
    return byte ? byte % count : TB_UNSET;
}

/* All that a headerless file has to parse is its options, so its first bytes stand for them. */
static bool raw(struct trial *trial, struct tb_error *err)
{
    uint8_t bytes[12] = {0};
    memcpy(bytes, trial->input.data, TB_MIN(trial->input.size, sizeof bytes));
    int width = bytes[5] << bytes[6] % 11, height = TB_MAX(bytes[7], 1) << bytes[8] % 11;
    struct tb_raster_request request = {
        .role = bytes[0] % (TB_ROLE_CONTROL + 1),
        .raw = {.type = choice(bytes[1], TB_CELL_F32 + 1),
                .byte_order = choice(bytes[2], 2),
                .row_order = choice(bytes[3], 2),
                .channels = bytes[4] ? bytes[4] : TB_UNSET,
                .size = {width, width ? height : 0}},
        .likely_size = {bytes[9], bytes[9] ? TB_MAX(bytes[10], 1) : 0},
    };
    return read_raster(trial, &request, tb_raw_open, err);
}

/* A region that loads must also take its maps back, be saved, and load again. */
static bool region(struct trial *trial, struct tb_error *err)
{
    struct tb_region_file file, again = {0};
    bool ok = tb_region_load(&file, trial->target->file, err);
    uint32_t *texels = ok ? tb_alloc((size_t)file.size * file.size, sizeof *texels, err) : NULL;
    for (int map = 0; texels && map < TB_REGION_MAPS; map++) {
        tb_region_get(&file, map, texels);
        require(tb_region_set(&file, map, texels, err), err->message);
    }
    require(!ok || (tb_godot_save(&file.resource, "again.res", 1, err) &&
                    tb_region_load(&again, "again.res", err)),
            err->message);
    free(texels);
    tb_region_free(&again);
    tb_region_free(&file);
    return ok;
}

static bool container(struct trial *trial, struct tb_error *err)
{
    size_t size;
    bool unsupported;
    uint8_t *body = tb_godot_unpack(trial->input, "input", &size, &unsupported, err);
    bool ok = body;
    free(body);
    return ok;
}

static bool ktx2(struct trial *trial, struct tb_error *err)
{
    static uint8_t texels[1 << 16];
    struct tb_ktx2_reader *reader = tb_ktx2_open(trial->target->file, err);
    bool ok = reader;
    for (int level = 0; ok && level < tb_ktx2_texture(reader)->levels; level++) {
        size_t size = TB_MIN(tb_level_size(tb_ktx2_texture(reader), level), sizeof texels);
        ok = tb_ktx2_read(reader, level, texels, size / 2, err) &&
             tb_ktx2_read(reader, level, texels, size - size / 2, err);
    }
    tb_ktx2_close(reader);
    return ok;
}

static bool netcdf(struct trial *trial, struct tb_error *err)
{
    return tb_netcdf_length(trial->input.data, trial->input.size) == (double)trial->input.size ||
           tb_fail(err, TB_BAD_INPUT, "not as long as its header says");
}

static bool recipe(struct trial *trial, struct tb_error *err)
{
    struct tb_call call = {.run = &trial->run};
    bool ok = tb_parse(&call, 2, (char *[]){"build", "r.json"}, err) &&
              tb_recipe_apply(&call, trial->target->file, err);
    tb_call_free(&call);
    return ok;
}

/* A layout that loads must come back from a manifest as it went in. */
static bool layout(struct trial *trial, struct tb_error *err)
{
    struct tb_layout loaded, again;
    if (!tb_layout_load(&loaded, trial->target->file, trial->input.size % 2, err))
        return false;
    json_t *record = tb_layout_json(&loaded);
    require(tb_layout_from_json(&again, record, "record", err), err->message);
    require(memcmp(loaded.fields, again.fields, sizeof again.fields) == 0, "the fields changed");
    json_decref(record);
    tb_layout_unpack(&loaded, ~(tb_layout_rotation(&loaded, -0.3) ^ tb_layout_scale(&loaded, 2)));
    return true;
}

static bool classes(struct trial *trial, struct tb_error *err)
{
    struct tb_class_table *table = tb_alloc(1, sizeof *table, err);
    bool ok = table && tb_class_table_load(table, &trial->run, trial->target->file, err);
    free(table);
    return ok;
}

static bool samplers(struct trial *trial, struct tb_error *err)
{
    json_t *blocks = tb_samplers_load(trial->target->file, err);
    if (!blocks)
        return false;
    static const struct tb_atlas_map maps[] = {{.name = "height", .kind = TB_ATLAS_HEIGHT},
                                               {.name = "control", .kind = TB_ATLAS_CONTROL}};
    for (size_t i = 0; i < TB_COUNT(maps); i++)
        json_decref(tb_sampler_override(&trial->run, blocks, &maps[i], 2, false));
    json_decref(blocks);
    return true;
}

static bool run_command(const char *line, struct tb_error *err)
{
    struct tb_phrase text = tb_phrase("%s", line);
    char *words[32], *rest = text.text;
    int count = 0;
    while (rest)
        words[count++] = strsep(&rest, " ");
    struct tb_run run;
    tb_run_init(&run);
    struct tb_call call = {.run = &run};
    bool ok = tb_parse(&call, count, words, err) && tb_execute(&call, NULL, err);
    tb_call_free(&call);
    tb_run_free(&run);
    return ok;
}

/* Each runs whatever became of the last: one may take what another refuses. */
static bool commands(struct trial *trial, struct tb_error *err)
{
    bool ok = true;
    for (const char *const *line = trial->target->commands; *line && err->status != TB_SYSTEM;
         line++)
        ok &= run_command(*line, err);
    return ok;
}

/* What an engine would do with a stream, whether or not it is sound. */
static bool stream(struct trial *trial, struct tb_error *err)
{
    enum { ROOM = 64 };
    struct tb_stream_file file = {0};
    struct tbs_choice chosen[ROOM];
    struct tb_buffer samples = {0};
    struct tbs_camera camera = {3, 4, 900, .focal_pixels = 100, .max_pixels = 2};
    bool opened = tb_stream_file_open(&file, trial->target->file, err);
    /* Sound heads can describe more nodes than there is time to try. */
    bool small = opened && file.terrain->levels <= 6 && file.terrain->side <= 129;
    int count = small ? tbs_select(file.reader, &camera, chosen, ROOM) : 0;
    for (int i = 0; count <= ROOM && i < count; i++) {
        struct tb_node_place at = {chosen[i].level, chosen[i].x, chosen[i].y};
        float metres;
        tbs_drawn_height_at(file.reader, chosen, count, i, 2 * i, &metres);
        tbs_height_at(file.reader, i - 1, 2 * i, i, &metres);
        for (int map = TBS_MAPS - 1; map >= 0; map--)
            if (tb_stream_decode(&file, at, map, &samples, &(struct tb_error){0}) &&
                map == TBS_HEIGHT)
                tbs_morph(file.terrain, &chosen[i], samples.data);
    }
    free(samples.data);
    tb_stream_file_close(&file);
    return opened && (!small || commands(trial, err));
}

#define ALONE " --jobs 1 --device cpu"
#define CHECK ("check terrain" ALONE)
#define REGIONS ("export terrain -t terrain3d --region 64 --fit pad --overwrite" ALONE)
#define WALK ("cover terrain --position 1,1 --radius 50")

static const struct fuzz_target targets[] = {
    {"godot", "input.res", .parse = region},
    {"godot-container", "input.res", .parse = container},
    {"ktx2", "input.ktx2", .parse = ktx2},
    {"dds", "input.dds", source, .reader = &tb_dds_reader},
    {"raw", "input.raw", .parse = raw},
    {"tiff", "input.tif", source, .reader = &tb_tiff_reader},
    {"tga", "input.tga", source, .reader = &tb_tga_reader},
    {"xyz", "input.xyz", source, .reader = &tb_xyz_reader},
    {"grid", "input.asc", source, .reader = &tb_ascii_grid_reader},
    {"netcdf", "input.nc", .parse = netcdf},
    {"recipe", "recipes/input.json", .parse = recipe},
    {"layout", "input.json", .parse = layout},
    {"classes", "input.csv", .parse = classes},
    {"samplers", "input.json", .parse = samplers},
    {"manifest", "terrain/terrain.json", commands,
     .commands = {"info terrain", "info terrain --at 1,2", "shader terrain", WALK, CHECK}},
    {"manifest-export", "terrain/terrain.json", commands,
     .commands = {"preview terrain -o plan.png --pixels 64" ALONE,
                  "preview terrain -o 3d.png --camera 3d --pixels 64" ALONE,
                  "export terrain -t images -t ogre -t voxels -t unity --overwrite" ALONE,
                  "export terrain -t unreal -t vixen --tile vixen=4 --overwrite" ALONE, REGIONS}},
    {"export-record", "terrain/terrain3d/terrain3d-export.json", commands, .commands = {REGIONS}},
    {"map", "terrain/height.tif", commands, .commands = {CHECK}},
    {"blocks", "terrain/atlas/blocks.bin", commands, .commands = {WALK, CHECK}},
    {"pmtiles", "input.pmtiles", commands, .commands = {"cover input.pmtiles --view 7,46,9"}},
    {"stream", "input.pmtiles", stream,
     .commands = {("check input.pmtiles" ALONE), "cover input.pmtiles --position 3,4",
                  ("diff input.pmtiles made/stream" ALONE)}},
    {"cover-table", "input.csv", commands,
     .commands = {"cover terrain --path input.csv --radius 50"}},
    {"cover-resident", "input.csv", commands,
     .commands = {"cover tiles.pmtiles --view 7,46,9 --resident input.csv"}},
    {"rules", "input.json", commands,
     .commands = {"import dem.tif --rules input.json -o painted" ALONE}},
};

const struct fuzz_target *fuzz_find(const char *name)
{
    tb_tiff_prepare();
    for (size_t i = 0; i < TB_COUNT(targets); i++)
        if (name && strcmp(targets[i].name, name) == 0)
            return &targets[i];
    for (size_t i = 0; i < TB_COUNT(targets); i++)
        puts(targets[i].name);
    exit(TB_USAGE);
}

bool fuzz_run(const struct fuzz_target *target, const uint8_t *data, size_t size,
              struct tb_error *err)
{
    struct trial trial = {target, .input = {data, size}};
    *err = (struct tb_error){0};
    require(tb_save_file(target->file, data, size, err), err->message);
    tb_run_init(&trial.run);
    bool ok = target->parse(&trial, err);
    tb_run_free(&trial.run);
    require(ok || (err->status != TB_OK && err->message[0]), "a failure has no message");
    require(ok || err->status <= TB_BAD_INPUT, err->message);
    return ok;
}
