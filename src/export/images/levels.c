/* One level of the atlas's maps, with its pages put together, as sources of images. */
#include "export/images/images.h"
#include "export/textures/spool.h"

#include <string.h>
#include <strings.h>

static enum tb_meaning meaning_of(const struct tb_spool *spool)
{
    if (spool->map->kind == TB_ATLAS_HEIGHT)
        return tb_stores_steps(spool->job->options->image_format) ? TB_MEANS_STEPS
                                                                  : TB_MEANS_METRES;
    return spool->map->kind == TB_ATLAS_CONTROL ? TB_MEANS_WORDS : TB_MEANS_SHARES;
}

static bool fill_level(void *context, struct tb_rect rect, void *const *pictures, int worker,
                       struct tb_error *err)
{
    (void)worker;
    const struct tb_spool *spool = context;
    const struct tb_terrain *terrain = &spool->job->folder->terrain;
    if (!tb_spool_read(spool, spool->first_level, rect, pictures[0], err))
        return false;
    double step = (terrain->height_max - terrain->height_min) / 65535;
    for (size_t i = meaning_of(spool) == TB_MEANS_METRES ? tb_area(rect) : 0; i-- > 0;) {
        uint16_t steps;
        memcpy(&steps, (char *)pictures[0] + i * sizeof steps, sizeof steps);
        ((float *)pictures[0])[i] = (float)(terrain->height_min + steps * step);
    }
    return true;
}

static bool write_level(struct tb_export_job *job, const struct tb_atlas *atlas,
                        const struct tb_atlas_map *map, struct tb_error *err)
{
    int level = job->options->level, side = atlas->block >> level;
    struct tb_spool spool = {.atlas = atlas,
                             .map = map,
                             .format = map->format,
                             .first_level = level,
                             .levels = 1,
                             .job = job};
    struct tb_phrase name = tb_phrase("%s_level%d", map->name, level);
    struct tb_image_source source = {
        .meaning = meaning_of(&spool),
        .count = 1,
        .name = name.text,
        .size = {atlas->blocks.width * side, atlas->blocks.height * side},
        .abut = true,
        .fill = fill_level,
        .context = &spool,
    };
    source.channels = source.meaning == TB_MEANS_SHARES ? tb_texel_size(map->format) : 1;
    bool ok = tb_spool_fill(&spool, err) && tb_write_images(job, &source, err);
    tb_file_close(&spool.file);
    return ok;
}

bool tb_write_level_images(struct tb_export_job *job, const char *name, struct tb_error *err)
{
    struct tb_atlas atlas;
    const char *terrain = job->folder->files.folder.text;
    if (!tb_atlas_of(&atlas, job->folder, err))
        return false;
    if (job->options->level >= atlas.levels)
        return tb_fail(err, TB_USAGE, "--level: the atlas of %s has levels 0 to %d", terrain,
                       atlas.levels - 1);
    bool found = false;
    for (const struct tb_atlas_map *map = atlas.maps; map < atlas.maps + atlas.map_count; map++) {
        bool wanted = !name || strcasecmp(name, map->name) == 0 ||
                      strcasecmp(name, tb_atlas_kind_names[map->kind]) == 0;
        if (wanted && !write_level(job, &atlas, map, err))
            return false;
        found |= wanted;
    }
    return found || tb_fail(err, TB_BAD_INPUT,
                            "%s: its atlas has no %s map; name it in --maps when baking the atlas",
                            terrain, name);
}
