#include "export/common/fitted.h"

#include "kernels/heights.h"
#include "kernels/shares.h"
#include "source/resample/resample.h"

#include <stdlib.h>
#include <string.h>

static bool open_if_there(struct tb_folder *folder, const char *name, struct tb_map **map,
                          struct tb_error *err)
{
    return !tb_folder_has(folder, name) || (*map = tb_folder_open_map(folder, name, err));
}

bool tb_fitted_open(struct tb_fitted *fitted, struct tb_folder *folder, const struct tb_fit *fit,
                    struct tb_error *err)
{
    *fitted = (struct tb_fitted){.fit = *fit, .terrain = &folder->terrain};
    return (fitted->height = tb_folder_open_map(folder, "height.tif", err)) &&
           (fitted->weights = tb_folder_open_map(folder, "weights.tif", err)) &&
           open_if_there(folder, "holes.tif", &fitted->holes, err) &&
           open_if_there(folder, "color.tif", &fitted->color, err);
}

void tb_fitted_close(struct tb_fitted *fitted)
{
    tb_map_close(fitted->height);
    tb_map_close(fitted->weights);
    tb_map_close(fitted->holes);
    tb_map_close(fitted->color);
}

bool tb_fitted_has_holes(const struct tb_fitted *fitted)
{
    return fitted->holes || tb_fit_pads(&fitted->fit);
}

struct tb_rect tb_nearest_ground(const struct tb_fit *fit, struct tb_rect rect)
{
    int left = TB_CLAMP(rect.x, 0, fit->x.ground - 1), top = TB_CLAMP(rect.y, 0, fit->y.ground - 1);
    int right = TB_CLAMP(rect.x + rect.width - 1, 0, fit->x.ground - 1);
    int bottom = TB_CLAMP(rect.y + rect.height - 1, 0, fit->y.ground - 1);
    return (struct tb_rect){left, top, right - left + 1, bottom - top + 1};
}

void tb_repeat_edges(void *samples, size_t sample_size, struct tb_rect inner, struct tb_rect outer)
{
    if (inner.width == outer.width && inner.height == outer.height)
        return;
    int before = TB_CLAMP(inner.x - outer.x, 0, outer.width - inner.width);
    /* From the bottom up, so that no row is overwritten before it has been moved. */
    for (int y = outer.height - 1; y >= 0; y--) {
        size_t from = TB_CLAMP(outer.y + y - inner.y, 0, inner.height - 1);
        char *row = (char *)samples + (size_t)y * outer.width * sample_size;
        memmove(row + before * sample_size, (char *)samples + from * inner.width * sample_size,
                inner.width * sample_size);
        for (int x = before - 1; x >= 0; x--)
            memcpy(row + x * sample_size, row + (x + 1) * sample_size, sample_size);
        for (int x = before + inner.width; x < outer.width; x++)
            memcpy(row + x * sample_size, row + (x - 1) * sample_size, sample_size);
    }
}

static bool resample_band(const struct tb_fit *fit, struct tb_map *map, int band, bool smooth,
                          struct tb_rect rect, void *samples, struct tb_error *err)
{
    struct tb_map_band source = {map, band};
    struct tb_axis across = {fit->x.first, fit->x.step}, down = {fit->y.first, fit->y.step};
    bool bytes = tb_map_shape(map)->sample == TB_U8;
    enum tb_resampling method = !smooth ? TB_NEAREST : bytes ? TB_LINEAR : TB_CUBIC;
    struct tb_surface field = tb_map_surface(&source);
    if (!bytes)
        return tb_resample(&field, across, down, method, rect, samples, err);
    float *values = tb_alloc_floats(tb_area(rect), err);
    bool ok = values && tb_resample(&field, across, down, method, rect, values, err);
    for (size_t i = 0; ok && i < tb_area(rect); i++)
        ((uint8_t *)samples)[i] = (uint8_t)(values[i] + 0.5F);
    free(values);
    return ok;
}

bool tb_fitted_band(const struct tb_fit *fit, struct tb_map *map, int band, bool smooth,
                    struct tb_rect rect, void *samples, struct tb_error *err)
{
    struct tb_rect inner = tb_nearest_ground(fit, rect);
    struct tb_rect shifted = {inner.x + fit->x.first, inner.y + fit->y.first, inner.width,
                              inner.height};
    bool ok = tb_fit_resamples(fit) ? resample_band(fit, map, band, smooth, inner, samples, err)
                                    : tb_map_read(map, shifted, band, samples, err);
    if (ok)
        tb_repeat_edges(samples, tb_sample_size(tb_map_shape(map)->sample), inner, rect);
    return ok;
}

bool tb_fitted_steps(const struct tb_fitted *fitted, double low, double high, struct tb_rect rect,
                     uint16_t *steps, struct tb_error *err)
{
    float *metres = tb_alloc_floats(tb_area(rect), err);
    bool ok = metres && tb_fitted_band(&fitted->fit, fitted->height, 0, true, rect, metres, err);
    if (ok)
        TB_BEST(tb_quantise_heights, steps, metres, tb_area(rect), low, high);
    free(metres);
    return ok;
}

static uint8_t *read_planes(const struct tb_fit *fit, struct tb_map *map, struct tb_rect rect,
                            struct tb_error *err)
{
    int bands = tb_map_shape(map)->bands;
    uint8_t *planes = tb_alloc(bands, tb_area(rect), err);
    for (int band = 0; planes && band < bands; band++)
        if (!tb_fitted_band(fit, map, band, true, rect, planes + band * tb_area(rect), err)) {
            free(planes);
            return NULL;
        }
    return planes;
}

uint8_t *tb_fitted_weights(const struct tb_fitted *fitted, struct tb_rect rect,
                           struct tb_error *err)
{
    uint8_t *planes = read_planes(&fitted->fit, fitted->weights, rect, err);
    if (planes && tb_fit_resamples(&fitted->fit))
        tb_normalise_weights(planes, tb_area(rect), tb_area(rect), fitted->terrain->layer_count);
    return planes;
}

bool tb_fitted_holes(const struct tb_fitted *fitted, struct tb_rect rect, uint8_t *holes,
                     struct tb_error *err)
{
    const struct tb_fit *fit = &fitted->fit;
    if (!fitted->holes)
        memset(holes, 0, tb_area(rect));
    else if (!tb_fitted_band(fit, fitted->holes, 0, false, rect, holes, err))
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

bool tb_fitted_weight_maps(const struct tb_fitted *fitted, struct tb_rect rect, void *const *maps,
                           struct tb_error *err)
{
    uint8_t *planes = tb_fitted_weights(fitted, rect, err);
    if (!planes)
        return false;
    for (int first = 0; first < fitted->terrain->layer_count; first += 4)
        tb_interleave(maps[first / 4], planes + first * tb_area(rect), tb_area(rect),
                      fitted->terrain->layer_count - first);
    free(planes);
    return true;
}

bool tb_fitted_color(const struct tb_fitted *fitted, struct tb_rect rect, uint8_t *rgba,
                     struct tb_error *err)
{
    uint8_t *planes = read_planes(&fitted->fit, fitted->color, rect, err);
    if (!planes)
        return false;
    tb_interleave(rgba, planes, tb_area(rect), 4);
    free(planes);
    return true;
}

double tb_height_span(const struct tb_terrain *terrain)
{
    return terrain->height_max > terrain->height_min ? terrain->height_max - terrain->height_min
                                                     : 1;
}

bool tb_warn_of_clamping(struct tb_run *run, const struct tb_fitted *fitted, struct tb_error *err)
{
    const struct tb_terrain *terrain = fitted->terrain;
    if (terrain->lowest >= terrain->height_min && terrain->highest <= terrain->height_max)
        return true;
    struct tb_rect whole = {0, 0, fitted->fit.x.ground, fitted->fit.y.ground};
    float *metres = tb_alloc_floats(TB_TILE * TB_TILE, err), low = terrain->height_min,
          high = terrain->height_max;
    size_t outside = 0;
    bool ok = metres;
    for (int y = 0; ok && y < whole.height; y += TB_TILE)
        for (int x = 0; ok && x < whole.width; x += TB_TILE) {
            struct tb_rect rect = tb_rect_meet(whole, (struct tb_rect){x, y, TB_TILE, TB_TILE});
            ok = tb_fitted_band(&fitted->fit, fitted->height, 0, true, rect, metres, err);
            for (size_t i = 0; ok && i < tb_area(rect); i++)
                outside += metres[i] < low || metres[i] > high;
        }
    free(metres);
    if (ok && outside > 0)
        tb_warn(run, "heights-clamped",
                "%zu heights lie outside %.9g to %.9g m, and were clamped; widen --height-range "
                "and, if it also gives a picture its heights, give those as --source-range",
                outside, terrain->height_min, terrain->height_max);
    return ok;
}
