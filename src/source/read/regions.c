#include "source/read/regions.h"

#include "format/godot_region.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ACROSS = 2 * TB_REGION_REACH };

struct region_set {
    struct tb_path path;
    bool is_folder;
    int count, size;
    struct tb_rect bounds; /* of the locations */
    bool present[ACROSS][ACROSS];
};

static bool add_location(void *context, const char *name, struct tb_error *err)
{
    struct region_set *set = context;
    int x, y;
    if (!tb_region_location(name, &x, &y))
        return true;
    if (TB_MIN(x, y) < -TB_REGION_REACH || TB_MAX(x, y) >= TB_REGION_REACH)
        return tb_fail(err, TB_BAD_INPUT, "%s: %s lies beyond Terrain3D's regions, -16 to 15",
                       set->path.text, name);
    struct tb_rect old = set->count++ ? set->bounds : (struct tb_rect){x, y, 1, 1};
    int left = TB_MIN(old.x, x), top = TB_MIN(old.y, y);
    set->bounds = (struct tb_rect){left, top, TB_MAX(old.x + old.width, x + 1) - left,
                                   TB_MAX(old.y + old.height, y + 1) - top};
    set->present[y + TB_REGION_REACH][x + TB_REGION_REACH] = true;
    return true;
}

static bool list_regions(struct region_set *set, const char *path, struct tb_error *err)
{
    *set = (struct region_set){.path = tb_path("%s", path),
                               .is_folder = tb_path_stamp(path).kind == TB_PATH_FOLDER};
    if (set->is_folder)
        return tb_list_folder(path, add_location, set, err);
    /* A lone file that was renamed has lost its location. */
    return add_location(set, tb_path_name(path), err) &&
           (set->count > 0 || add_location(set, tb_region_name(0, 0).text, err));
}

static bool is_regions(const char *path)
{
    struct region_set set;
    struct tb_error failure;
    if (tb_path_stamp(path).kind != TB_PATH_FOLDER)
        return tb_ends_with(path, ".res");
    return list_regions(&set, path, &failure) ? set.count > 0 : failure.status == TB_BAD_INPUT;
}

static bool recognises(const char *path, const uint8_t *head, size_t size)
{
    return is_regions(path) ||
           (size >= 4 && (memcmp(head, "RSCC", 4) == 0 || memcmp(head, "RSRC", 4) == 0));
}

/* The file at the index'th location of the bounds; empty where there is none. */
static struct tb_path region_path(const struct region_set *set, int index)
{
    int x = set->bounds.x + index % set->bounds.width,
        y = set->bounds.y + index / set->bounds.width;
    if (!set->present[y + TB_REGION_REACH][x + TB_REGION_REACH])
        return (struct tb_path){""};
    return set->is_folder ? tb_path_join(set->path.text, tb_region_name(x, y).text) : set->path;
}

static bool load(const struct region_set *set, const char *path, struct tb_region_file *region,
                 struct tb_error *err)
{
    return tb_region_load(region, path, err) &&
           (set->size == 0 || region->size == set->size ||
            tb_fail(err, TB_BAD_INPUT,
                    "%s: is %d samples a side, and the regions before it are %d; move it away",
                    path, region->size, set->size));
}

static enum tb_region_map map_for(const struct tb_raster *raster)
{
    enum tb_role role = raster->request.role;
    return role == TB_ROLE_CONTROL ? TB_REGION_CONTROL
           : role == TB_ROLE_COLOR ? TB_REGION_COLOR
                                   : TB_REGION_HEIGHT;
}

static bool decode(struct tb_raster *raster, struct tb_rect block, int band, void *planes,
                   struct tb_error *err)
{
    static const uint32_t absent[] = {0x7FC00000 /* NaN */, TB_NO_REGION_WORD,
                                      TB_REGION_NEUTRAL_COLOR};
    (void)band;
    const struct region_set *set = raster->state;
    enum tb_region_map map = map_for(raster);
    struct tb_path path =
        region_path(set, block.y / set->size * set->bounds.width + block.x / set->size);
    struct tb_region_file region = {0};
    size_t count = tb_area(block);
    uint32_t *texels = tb_alloc(count, sizeof *texels, err);
    bool ok = texels && (!path.text[0] || load(set, path.text, &region, err));
    if (ok && path.text[0])
        tb_region_get(&region, map, texels);
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t texel = path.text[0] ? texels[i] : absent[map];
        if (map != TB_REGION_COLOR)
            memcpy((char *)planes + i * sizeof texel, &texel, sizeof texel);
        for (int channel = 0; map == TB_REGION_COLOR && channel < 4; channel++)
            ((uint8_t *)planes)[channel * count + i] = (uint8_t)(texel >> 8 * channel);
    }
    tb_region_free(&region);
    free(texels);
    return ok;
}

static void close_regions(struct tb_raster *raster)
{
    free(raster->state);
}

static bool open_regions(struct tb_raster *raster, struct tb_error *err)
{
    struct region_set *set = raster->state = tb_alloc(1, sizeof *set, err);
    raster->close = close_regions;
    if (!set || !list_regions(set, raster->path.text, err))
        return false;
    enum tb_region_map map = map_for(raster);
    if (map == TB_REGION_HEIGHT && raster->request.role != TB_ROLE_HEIGHTS)
        return tb_fail(err, TB_USAGE,
                       "%s: holds Terrain3D regions; name it as the DEM, or give it to --control "
                       "with --from-layout terrain3d",
                       raster->path.text);
    double spacing = NAN;
    for (int i = 0; i < (int)tb_area(set->bounds); i++) {
        struct tb_path path = region_path(set, i);
        if (path.text[0])
            tb_run_read(raster->run, path.text);
        if (!path.text[0] || set->size)
            continue;
        struct tb_region_file region;
        bool ok = load(set, path.text, &region, err);
        set->size = region.size;
        spacing = region.spacing;
        tb_region_free(&region);
        if (!ok)
            return false;
    }
    raster->format = "Terrain3D regions";
    raster->width = set->bounds.width * set->size;
    raster->height = set->bounds.height * set->size;
    raster->block_width = raster->block_height = set->size;
    raster->is_rgb = raster->has_alpha = map == TB_REGION_COLOR;
    raster->bands = map == TB_REGION_COLOR ? 4 : 1;
    raster->cell = (enum tb_cell[]){TB_CELL_F32, TB_CELL_U32, TB_CELL_U8}[map];
    raster->height_unit = 1;
    raster->decode = decode;
    /* Godot's x is east and its z south, so --anchor 0,0 puts the ground back where it was. */
    raster->placed = true;
    double transform[] = {(set->bounds.x * set->size - 0.5) * spacing, spacing, 0,
                          (0.5 - set->bounds.y * set->size) * spacing, 0,       -spacing};
    memcpy(raster->transform, transform, sizeof transform);
    return true;
}

const struct tb_reader tb_regions_reader = {recognises, open_regions};

bool tb_regions_place(const struct tb_raster *raster, struct tb_regions_place *place)
{
    const struct region_set *set = raster->state;
    if (raster->decode != decode)
        return false;
    *place =
        (struct tb_regions_place){set->size, set->bounds.x * set->size, set->bounds.y * set->size};
    return true;
}

struct scene_search {
    struct tb_run *run;
    struct tb_path folder;
    struct tb_godot_scene *scene;
};

static bool read_scene_file(void *context, const char *name, struct tb_error *err)
{
    const struct scene_search *search = context;
    struct tb_godot_scene found, *scene = search->scene;
    struct tb_path path = tb_path_join(search->folder.text, name);
    bool is_resource = tb_ends_with(name, ".tres");
    if ((!is_resource && !tb_ends_with(name, ".tscn")) ||
        tb_path_stamp(path.text).kind != TB_PATH_FILE)
        return true;
    if (!tb_godot_scene_load(&found, path.text, err))
        return false;
    /* The editor saves assets to a file of their own; an export's scene only starts them off. */
    if (found.texture_count > 0 && (is_resource || scene->texture_count == 0)) {
        scene->texture_count = found.texture_count;
        memcpy(scene->texture_names, found.texture_names, sizeof found.texture_names);
    }
    if (found.spacing > 0)
        scene->spacing = found.spacing;
    tb_run_read(search->run, path.text);
    return true;
}

bool tb_regions_read_scene(struct tb_run *run, const char *path, struct tb_godot_scene *scene,
                           struct tb_error *err)
{
    bool is_folder = tb_path_stamp(path).kind == TB_PATH_FOLDER;
    struct scene_search search = {run, is_folder ? tb_path("%s", path) : tb_path_folder(path),
                                  scene};
    *scene = (struct tb_godot_scene){0};
    return tb_list_folder(search.folder.text, read_scene_file, &search, err);
}

static bool survey_region(struct region_set *set, const char *path, struct tb_regions_found *found,
                          struct tb_error *err)
{
    struct tb_region_file region;
    bool ok = load(set, path, &region, err);
    size_t count = (size_t)region.size * region.size;
    uint32_t *texels = ok ? tb_alloc(count, sizeof *texels, err) : NULL;
    if (texels) {
        set->size = region.size;
        found->planted |= region.has_instances;
        found->spacing = region.spacing;
        tb_region_get(&region, TB_REGION_CONTROL, texels);
        for (size_t i = 0; i < count; i++)
            found->auto_count += texels[i] & TB_REGION_AUTO_BIT;
        tb_region_get(&region, TB_REGION_COLOR, texels);
        for (size_t i = 0; i < count; i++)
            found->tinted |= texels[i] != TB_REGION_NEUTRAL_COLOR;
    }
    ok = texels;
    free(texels);
    tb_region_free(&region);
    return ok;
}

bool tb_find_regions(struct tb_list sources, struct tb_regions_found *found, struct tb_error *err)
{
    *found = (struct tb_regions_found){0};
    int beside_first = 0;
    for (int i = 0; i < sources.count; i++) {
        if (!is_regions(sources.items[i]))
            continue;
        if (!found->found)
            found->path = sources.count == 1 ? tb_path("%s", sources.items[i])
                                             : tb_path_folder(sources.items[i]);
        found->found = true;
        beside_first += strcmp(tb_path_folder(sources.items[i]).text, found->path.text) == 0;
    }
    if (!found->found)
        return true;
    struct region_set set;
    if (!list_regions(&set, found->path.text, err))
        return false;
    if (sources.count > 1 && (beside_first != sources.count || set.count != sources.count))
        return tb_fail(err, TB_USAGE,
                       "Terrain3D regions cannot be joined to other sources; name one region, or "
                       "one folder of them and crop it with --window");
    for (int i = 0; i < (int)tb_area(set.bounds); i++) {
        struct tb_path path = region_path(&set, i);
        if (path.text[0] && !survey_region(&set, path.text, found, err))
            return false;
    }
    return true;
}
