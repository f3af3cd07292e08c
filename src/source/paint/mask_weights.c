/* The op that makes weights of masks. Its inputs are each channel; then the classes' layers, if
 * there are any; and then the cells of each file of which a guess is to be tested. Its fact is the
 * number of texels that had no weight. */
#include "source/paint/masks.h"

#include "graph/work.h"
#include "kernels/feather.h"
#include "kernels/shares.h"
#include "source/paint/classes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_AMOUNTS = 1 << 20 }; /* floats that one thread holds, over all layers */

static bool is_full(const struct tb_raster *raster, const void *cells, size_t count, float *floats)
{
    struct tb_survey survey;
    TB_BEST(tb_cells_to_floats, floats, cells, raster->cell, count);
    TB_BEST(tb_survey_floats, &survey, floats, count);
    return survey.lowest >= raster->full_scale;
}

static bool test_guess(struct tb_work *work, int input, const struct tb_mask *mask, float *red)
{
    const struct tb_raster *raster = mask->overlay.raster;
    bool holds = true;
    for (int band = 0; holds && band < raster->bands; band++) {
        float *cells = band == 0 ? red : red + work->count;
        if (!tb_mask_tests_band(mask, band))
            continue;
        if (!tb_read_input(work, input, work->area, band, cells))
            return false;
        if (band > 0)
            holds = band == mask->alpha_band
                        ? is_full(raster, cells, work->count, red)
                        : memcmp(red, cells, work->count * tb_cell_size(raster->cell)) == 0;
    }
    if (holds)
        return true;
    ((struct tb_masks *)work->node->state)->guess_wrong = true;
    return tb_fail(work->err, TB_BAD_INPUT, "%s: changed while it was being read",
                   raster->path.text);
}

static bool test_guesses(struct tb_work *work, const struct tb_masks *masks)
{
    float *scratch = NULL;
    for (int i = 0, input = masks->channel_count + !!masks->classes; i < masks->file_count; i++) {
        if (!masks->files[i].guessed)
            continue;
        scratch = scratch ? scratch : tb_borrow(work, 2 * work->count, sizeof *scratch);
        if (!scratch || !test_guess(work, input++, &masks->files[i], scratch))
            return false;
    }
    return true;
}

static void adjust(const struct tb_mask_layer *layer, float *amounts, size_t count)
{
    float low = (float)layer->levels.min, span = (float)(layer->levels.max - layer->levels.min);
    for (size_t i = 0; layer->levels.given && i < count; i++)
        amounts[i] = amounts[i] >= low + span ? 1
                     : amounts[i] <= low      ? 0
                                              : (amounts[i] - low) / span;
    for (size_t i = 0; layer->inverted && i < count; i++)
        amounts[i] = TB_MAX(1 - amounts[i], 0);
}

/* Leaves in `rest` what the layers do not cover. In a stack, each covers those before it. */
static void combine(const struct tb_masks *masks, float *amounts, float *restrict rest,
                    size_t count)
{
    bool stacks = masks->options->combine == TB_COMBINE_STACK;
    if (!stacks && masks->base_layer < 0)
        return;
    tb_fill_floats(rest, count, 1);
    for (int layer = masks->layer_count - 1; layer >= 0; layer--) {
        float *restrict own = amounts + layer * count;
        for (size_t i = 0; i < count; i++) {
            own[i] = stacks ? TB_MIN(own[i], 1) * rest[i] : own[i];
            rest[i] -= own[i];
        }
    }
    float *base = amounts + TB_MAX(masks->base_layer, 0) * count;
    for (size_t i = 0; i < count; i++)
        base[i] += rest[i] > 1e-6F ? rest[i] : 0; /* less is rounding, and zero must stay zero */
}

static bool start_feathering(struct tb_work *work, struct tb_feather *feather)
{
    const struct tb_masks *masks = work->node->state;
    size_t cells = (size_t)TB_FEATHER_LAYERS * work->area.width;
    *feather = (struct tb_feather){tb_window(work, masks->channel_count, 0), work->area.width,
                                   .span = tb_classes_span(masks->classes)};
    if (!feather->layers || feather->span == 1)
        return feather->layers;
    if (!(feather->bends = tb_borrow(work, cells, sizeof *feather->bends)) ||
        !(feather->slopes = tb_borrow(work, 2 * cells, sizeof *feather->slopes)))
        return false;
    memset(feather->bends, 0, cells * sizeof *feather->bends);
    memset(feather->slopes, 0, 2 * cells * sizeof *feather->slopes);
    feather->sums = feather->slopes + cells;
    return true;
}

static void add_classes(const struct tb_masks *masks, struct tb_feather *feather, float *amounts,
                        size_t count)
{
    float *planes[TB_FEATHER_LAYERS] = {0};
    for (int i = 0; i < tb_classes_layer_count(masks->classes); i++)
        if (masks->class_layers[i] >= 0)
            planes[i] = amounts + masks->class_layers[i] * count;
    for (size_t row = 0; row < count; row += feather->width)
        TB_BEST(tb_feather_row, feather, planes, row);
}

/* The amounts have room for a spare plane after the layers. */
static bool find_amounts(struct tb_work *work, struct tb_rect rect, struct tb_feather *feather,
                         float *amounts)
{
    const struct tb_masks *masks = work->node->state;
    size_t count = tb_area(rect);
    float *spare = amounts + masks->layer_count * count;
    memset(amounts, 0, masks->layer_count * count * sizeof *amounts);
    if (masks->classes)
        add_classes(masks, feather, amounts, count);
    for (int i = 0; i < masks->channel_count; i++) {
        struct tb_mask_channel channel = masks->channels[i];
        if (!tb_read_input(work, i, rect, 0, spare))
            return false;
        TB_BEST(tb_add_amounts, amounts + channel.layer * count, spare, count,
                (float)masks->files[channel.mask].overlay.raster->full_scale);
    }
    for (int layer = 0; layer < masks->layer_count; layer++)
        adjust(&masks->layers[layer], amounts + layer * count, count);
    combine(masks, amounts, spare, count);
    return true;
}

static bool fill_from_amounts(struct tb_work *work, const struct tb_masks *masks, uint64_t *empty)
{
    struct tb_rect area = work->area;
    size_t layers = masks->layer_count;
    struct tb_feather feather = {0};
    if (masks->classes && !start_feathering(work, &feather))
        return false;
    /* With classes alone, nothing is gained by taking more rows than the nearest cache holds. */
    size_t room = masks->channel_count > 0 ? MOST_AMOUNTS : MOST_AMOUNTS / 16;
    int rows = (int)TB_CLAMP(room / layers / area.width, 1, (size_t)area.height);
    size_t most = (size_t)rows * area.width;
    float *amounts = tb_borrow(work, (layers + 1) * most, sizeof *amounts);
    uint8_t *shares = amounts ? tb_borrow(work, layers, most) : NULL;
    for (int y = 0; shares && y < area.height; y += rows) {
        struct tb_rect part = {area.x, area.y + y, area.width, TB_MIN(rows, area.height - y)};
        if (!find_amounts(work, part, &feather, amounts))
            return false;
        *empty += tb_share_amounts(shares, amounts, tb_area(part), masks->layer_count);
        for (size_t layer = 0; layer < layers; layer++)
            tb_copy_rect((uint8_t *)work->out + layer * work->count, area,
                         shares + layer * tb_area(part), part, part, 1);
    }
    return shares;
}

static bool fill_from_bytes(struct tb_work *work, const struct tb_masks *masks, uint64_t *empty)
{
    for (int i = 0; i < masks->channel_count; i++)
        if (!tb_read_input(work, i, work->area, 0,
                           (uint8_t *)work->out + masks->channels[i].layer * work->count))
            return false;
    *empty = tb_normalise_weights(work->out, work->count, work->count, masks->layer_count);
    return true;
}

static bool fill(struct tb_work *work)
{
    const struct tb_masks *masks = work->node->state;
    uint64_t empty = 0;
    if (!test_guesses(work, masks) ||
        !(masks->bytewise ? fill_from_bytes : fill_from_amounts)(work, masks, &empty))
        return false;
    if (empty > 0)
        tb_report(work, &empty);
    return true;
}

static struct tb_rect needs(const struct tb_node *node, int input, struct tb_rect area)
{
    const struct tb_masks *masks = node->state;
    return masks->classes && input == masks->channel_count
               ? tb_rect_grow(area, tb_classes_span(masks->classes) - 1)
               : area;
}

static const struct tb_op op = {"how masks become layers", needs, .fill = fill,
                                .fact_size = sizeof(uint64_t), .merge = tb_merge_counts};

static struct tb_node *channel_node(const struct tb_masks *masks, struct tb_mask_channel channel,
                                    struct tb_error *err)
{
    const struct tb_mask *mask = &masks->files[channel.mask];
    if (masks->bytewise)
        return tb_band(tb_overlay_cells(&mask->overlay, err), channel.band, err);
    /* Masks that only share in proportion can have any range. */
    const struct tb_mask_layer *layer = &masks->layers[channel.layer];
    bool range_matters = !layer->levels.given && (layer->inverted || masks->base_layer >= 0 ||
                                                  masks->options->combine == TB_COMBINE_STACK);
    return tb_mask_watch_range(mask->overlay.raster,
                               tb_band(tb_overlay_values(&mask->overlay, err), channel.band, err),
                               range_matters, err);
}

static struct tb_node *depend_on_masks(struct tb_node *node, const struct tb_masks *masks)
{
    for (const struct tb_mask *mask = masks->files; mask < masks->files + masks->file_count;
         mask++) {
        const int facts[] = {mask->traits.opaque, mask->traits.grey, mask->guessed,
                             mask->alpha_band};
        tb_depend_on(node, facts, sizeof facts);
    }
    for (int i = 0; i < masks->layer_count; i++) {
        const struct tb_mask_layer *layer = &masks->layers[i];
        const double facts[] = {layer->inverted, layer->levels.given, layer->levels.min,
                                layer->levels.max};
        tb_depend_on(node, facts, sizeof facts);
    }
    tb_depend_on(node, masks->class_layers, sizeof masks->class_layers);
    return tb_depend_on(node, masks->channels, masks->channel_count * sizeof *masks->channels);
}

struct tb_node *tb_masks_weights(struct tb_masks *masks, struct tb_error *err)
{
    struct tb_node **inputs =
        tb_alloc(masks->channel_count + 1 + masks->file_count, sizeof(struct tb_node *), err);
    if (!inputs)
        return NULL;
    int count = 0;
    for (; count < masks->channel_count; count++)
        inputs[count] = channel_node(masks, masks->channels[count], err);
    if (masks->classes)
        inputs[count++] = tb_share(tb_classes_layers(masks->classes));
    for (int i = 0; i < masks->file_count; i++)
        if (masks->files[i].guessed)
            inputs[count++] = tb_overlay_cells(&masks->files[i].overlay, err);
    const int choices[] = {masks->bytewise, masks->base_layer, masks->options->combine};
    struct tb_node *node = tb_node_new(
        &op,
        (struct tb_shape){masks->size.width, masks->size.height, masks->layer_count, TB_CELL_U8},
        (struct tb_inputs){inputs, count}, TB_PARAMS(choices), err);
    free(inputs);
    return depend_on_masks(tb_with_state(node, masks), masks);
}
