#include "export/common/fitted.h"

#include "kernels/heights.h"
#include "ops/ops.h"

#include <stdlib.h>
#include <string.h>

struct tb_node *tb_pad_ground(const struct tb_fit *fit, struct tb_node *fitted,
                              struct tb_error *err)
{
    struct tb_rect ground = {0, 0, fit->x.ground, fit->y.ground};
    return tb_limit(tb_crop(fitted, ground, err), ground, TB_REPEATS);
}

struct tb_node *tb_fit_map(const struct tb_fit *fit, struct tb_node *map, bool smooth,
                           struct tb_error *err)
{
    bool bytes = map && map->shape.cell == TB_CELL_U8;
    struct tb_node *fitted = tb_resample(map, (struct tb_size){fit->x.ground, fit->y.ground},
                                         (struct tb_axis){fit->x.first, fit->x.step},
                                         (struct tb_axis){fit->y.first, fit->y.step},
                                         !smooth ? TB_NEAREST
                                         : bytes ? TB_LINEAR
                                                 : TB_CUBIC,
                                         err);
    if (bytes && fitted && fitted->shape.cell != TB_CELL_U8)
        fitted = tb_to_bytes(fitted, 1, 0, err);
    return tb_pad_ground(fit, fitted, err);
}

struct tb_node *tb_fit_weights(const struct tb_fit *fit, struct tb_node *map, struct tb_error *err)
{
    struct tb_node *weights = tb_fit_map(fit, map, true, err);
    return tb_fit_resamples(fit) ? tb_normalise(weights, err) : weights;
}

static bool open_if_there(struct tb_fitted *fitted, struct tb_folder *folder, const char *name,
                          bool smooth, struct tb_node **node, struct tb_error *err)
{
    return !tb_folder_has(folder, name) ||
           (*node = tb_fit_map(&fitted->fit, tb_folder_open_map(folder, name, err), smooth, err));
}

bool tb_fitted_open(struct tb_fitted *fitted, struct tb_folder *folder, const struct tb_fit *fit,
                    struct tb_error *err)
{
    *fitted = (struct tb_fitted){.fit = *fit, .terrain = &folder->terrain};
    return (fitted->height =
                tb_fit_map(fit, tb_folder_open_map(folder, "height.tif", err), true, err)) &&
           (fitted->weights =
                tb_fit_weights(fit, tb_folder_open_map(folder, "weights.tif", err), err)) &&
           open_if_there(fitted, folder, "holes.tif", false, &fitted->holes, err) &&
           open_if_there(fitted, folder, "color.tif", true, &fitted->color, err);
}

void tb_fitted_close(struct tb_fitted *fitted)
{
    tb_node_close(fitted->height);
    tb_node_close(fitted->weights);
    tb_node_close(fitted->holes);
    tb_node_close(fitted->color);
}

bool tb_fitted_has_holes(const struct tb_fitted *fitted)
{
    return fitted->holes || tb_fit_pads(&fitted->fit);
}

bool tb_fitted_steps(const struct tb_fitted *fitted, double low, double high, struct tb_rect rect,
                     uint16_t *steps, struct tb_error *err)
{
    float *metres = tb_alloc_floats(tb_area(rect), err);
    bool ok = metres && tb_read(fitted->height, rect, 0, metres, err);
    if (ok)
        TB_BEST(tb_quantise_heights, steps, metres, tb_area(rect), low, high);
    free(metres);
    return ok;
}

static uint8_t *read_planes(struct tb_node *node, struct tb_rect rect, struct tb_error *err)
{
    uint8_t *planes = tb_alloc(node->shape.bands, tb_area(rect), err);
    if (planes && tb_read(node, rect, TB_ALL_BANDS, planes, err))
        return planes;
    free(planes);
    return NULL;
}

uint8_t *tb_fitted_weights(const struct tb_fitted *fitted, struct tb_rect rect,
                           struct tb_error *err)
{
    return read_planes(fitted->weights, rect, err);
}

bool tb_fitted_holes(const struct tb_fitted *fitted, struct tb_rect rect, uint8_t *holes,
                     struct tb_error *err)
{
    const struct tb_fit *fit = &fitted->fit;
    if (!fitted->holes)
        memset(holes, 0, tb_area(rect));
    else if (!tb_read(fitted->holes, rect, 0, holes, err))
        return false;
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++, holes++)
            *holes =
                *holes || TB_MIN(x, y) < 0 || x >= fit->x.ground || y >= fit->y.ground ? 255 : 0;
    return true;
}

void tb_interleave(uint8_t *rgba, const uint8_t *planes, size_t texels, int count)
{
    for (int channel = 0; channel < 4; channel++)
        for (size_t i = 0; i < texels; i++)
            rgba[4 * i + channel] = channel < count ? planes[channel * texels + i] : 0;
}

bool tb_read_rgba(struct tb_node *node, struct tb_rect rect, void *const *pictures,
                  struct tb_error *err)
{
    uint8_t *planes = read_planes(node, rect, err);
    if (!planes)
        return false;
    for (int first = 0; first < node->shape.bands; first += 4)
        tb_interleave(pictures[first / 4], planes + first * tb_area(rect), tb_area(rect),
                      node->shape.bands - first);
    free(planes);
    return true;
}

double tb_height_span(const struct tb_terrain *terrain)
{
    return terrain->height_max > terrain->height_min ? terrain->height_max - terrain->height_min
                                                     : 1;
}
