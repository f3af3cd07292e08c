/* Saying what import understood. */
#include "stage/import/parts.h"

#include "base/json.h"
#include "source/mosaic/mosaic.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 8 };

static json_t *source_json(const struct tb_piece *piece, const struct tb_crs_facts *crs)
{
    const struct tb_raster *raster = piece->raster;
    return json_pack("{so ss s[ii] si ss so so so*}", "path", tb_json_string(raster->path.text),
                     "format", raster->format, "size", raster->width, raster->height, "bands",
                     raster->bands, "type", tb_cell_names[raster->cell], "crs",
                     piece->grid.crs ? tb_json_string(crs->name.text) : json_null(), "nodata",
                     raster->has_nodata ? json_real(raster->nodata) : json_null(), "source_range",
                     piece->unitless ? json_pack("[ff]", piece->range.min, piece->range.max)
                                     : NULL);
}

void tb_report_sources(struct tb_run *run, const struct tb_dem *dem)
{
    json_t *sources = json_array();
    for (const struct tb_sheet *sheet = dem->sheets; sheet < dem->sheets + dem->sheet_count;
         sheet++)
        for (int i = 0; i < sheet->member_count; i++) {
            const struct tb_piece *piece = sheet->members[i].piece;
            const struct tb_raster *raster = piece->raster;
            json_array_append_new(sources, source_json(piece, &sheet->crs));
            if (json_array_size(sources) <= MOST_LISTED)
                tb_say(run, "Source   %s: %s, %d x %d, %s%s%s%s", raster->path.text, raster->format,
                       raster->width, raster->height, tb_cell_names[raster->cell],
                       raster->bands > 1 ? tb_phrase(" x %d", raster->bands).text : "",
                       piece->grid.crs ? ", " : "", piece->grid.crs ? sheet->crs.name.text : "");
        }
    if (dem->piece_count > MOST_LISTED)
        tb_say(run, "         and %d more", dem->piece_count - MOST_LISTED);
    tb_result(run, "sources", sources);
}

struct tb_phrase tb_void_fate(struct tb_void_policy policy)
{
    return isnan(policy.height) ? tb_phrase(policy.holes ? "made holes" : "filled")
                                : tb_phrase("set to %.9g m", policy.height);
}

void tb_report_ground(struct tb_run *run, const struct tb_terrain *terrain, size_t voids,
                      const char *fate)
{
    double across = (terrain->width - 1) * terrain->spacing,
           down = (terrain->height - 1) * terrain->spacing;
    tb_say(run, "Size     %d x %d samples, %.9g m apart", terrain->width, terrain->height,
           terrain->spacing);
    tb_say(run, "Ground   %.7g x %.7g m", across, down);
    bool own_range =
        terrain->height_min == terrain->lowest && terrain->height_max == terrain->highest;
    tb_say(run, "Heights  %.9g to %.9g m%s", terrain->lowest, terrain->highest,
           own_range ? ""
                     : tb_phrase(", in a height range of %.9g:%.9g", terrain->height_min,
                                 terrain->height_max)
                           .text);
    if (voids > 0)
        tb_say(run, "Voids    %zu (%.3g%%), %s", voids,
               100.0 * (double)voids / terrain->width / terrain->height, fate);
    else
        tb_say(run, "Voids    none");
    if (voids > 0)
        tb_run_used(run, "voids");
    tb_result(run, "size", json_pack("[ii]", terrain->width, terrain->height));
    tb_result(run, "spacing", json_real(terrain->spacing));
    tb_result(run, "extent", json_pack("[ff]", across, down));
    tb_result(run, "height_range", json_pack("[ff]", terrain->height_min, terrain->height_max));
    tb_result(run, "data_range", json_pack("[ff]", terrain->lowest, terrain->highest));
    tb_result(run, "voids", json_integer((json_int_t)voids));
}

void tb_report_layers(const struct tb_importer *importer)
{
    const struct tb_terrain *terrain = &importer->folder->terrain;
    int width = 0;
    for (int i = 0; i < terrain->layer_count; i++)
        width = TB_MAX(width, (int)strlen(terrain->layer_names[i]));
    json_t *layers = json_array();
    tb_say(importer->run, "Layers   %d", terrain->layer_count);
    for (int i = 0; i < terrain->layer_count; i++) {
        json_t *origin = json_array_get(importer->origins, i);
        tb_say(importer->run, "  %3d    %-*s  %s", i, width, terrain->layer_names[i],
               json_string_value(origin));
        json_array_append_new(layers,
                              json_pack("{so sO}", "name", tb_json_string(terrain->layer_names[i]),
                                        "source", origin));
    }
    tb_result(importer->run, "layers", layers);
}
