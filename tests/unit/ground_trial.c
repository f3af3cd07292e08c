/* A trial of the kernels that make and paint the ground: rough heights with voids are enlarged and
 * eroded, and made-up ones are painted by strokes that lay bare the last bits of each measure. */
#include "trial.h"

#include "compute/erosion.h"
#include "compute/ground.h"
#include "kernels/enlarge_texel.h"
#include "kernels/gullies.h"
#include "kernels/octaves.h"
#include "kernels/paint_texel.h"

enum { COARSER = 5, HALO = 3, MOST_STROKES = 96, MEASURES = 10 };
enum { VALUE, EAST, SOUTH, NORTHNESS, TOTAL, BARE, REGISTERS };
enum { SOURCE, TAPS, OCTAVES, STROKES, WEIGHTS, MASKS, FIELDS };

static int list_strokes(struct tb_paint_stroke strokes[MOST_STROKES], uint64_t seed)
{
    const struct tb_paint_stroke measures[MEASURES] = {
        {TB_STROKE_HEIGHT, .target = VALUE},
        {TB_STROKE_SLOPE, VALUE, EAST, .other = NORTHNESS},
        {TB_STROKE_SHIFT, VALUE, NORTHNESS, SOUTH, .a = 0.3F, .b = 0.5F},
        {TB_STROKE_ASPECT, VALUE, .source = EAST},
        {TB_STROKE_CURVATURE, VALUE, 2, HALO, .a = 0.02F, .b = 0.03F},
        {TB_STROKE_OCTAVE, VALUE, -77, 1234567, 0.7F, 0, TB_HALVES(seed),
         TB_HALVES(0x2345678 * (seed % 99))},
        {TB_STROKE_EVEN_OUT, .target = VALUE},
        {TB_STROKE_MASK, VALUE, 1, .other = (int)(seed % 2)},
        {TB_STROKE_WETNESS, VALUE, BARE, EAST, .a = 3.7F},
        {TB_STROKE_GIVEN, VALUE, 0, .other = BARE},
    };
    int count = 0;
    strokes[count++] = (struct tb_paint_stroke){TB_STROKE_GRADIENT, EAST, .other = 2, .a = 0.11F};
    strokes[count++] = (struct tb_paint_stroke){TB_STROKE_FIELD, BARE, .a = 13.7F};
    strokes[count++] = (struct tb_paint_stroke){TB_STROKE_FILL, NORTHNESS, .a = 1};
    for (int i = 0; i < MEASURES; i++) {
        strokes[count++] = measures[i];
        strokes[count++] =
            (struct tb_paint_stroke){TB_STROKE_FADE, VALUE, .other = i % 2, .a = 2222.2F};
        strokes[count++] = (struct tb_paint_stroke){TB_STROKE_TURN, VALUE, VALUE, .a = 11};
        strokes[count++] = (struct tb_paint_stroke){TB_STROKE_FADE, VALUE, .a = 1 / 180.0F};
        strokes[count++] = (struct tb_paint_stroke){TB_STROKE_FILL, TOTAL, .a = 0.9F};
        strokes[count++] =
            (struct tb_paint_stroke){TB_STROKE_EDGE, TOTAL, VALUE, .a = 0.4F, .b = -1.1F};
        strokes[count++] =
            (struct tb_paint_stroke){TB_STROKE_LAY, VALUE, TOTAL, .other = NORTHNESS};
        strokes[count++] = (struct tb_paint_stroke){TB_STROKE_FINISH, TOTAL, VALUE, .other = i};
    }
    return count;
}

static void *input(const struct trial *trial, uint8_t *arena, int which)
{
    return arena + trial->inputs[which].offset;
}

static struct tb_enlarging_tap *list_taps(struct tb_enlarging_tap *taps, int count)
{
    for (int i = 0, samples = count / COARSER; i < count; i++) {
        int before = i / COARSER;
        *taps++ = before >= samples ? (struct tb_enlarging_tap){.last = -1}
                                    : (struct tb_enlarging_tap){before, TB_MAX(before - 2, 0),
                                                                TB_MIN(before + 3, samples - 1),
                                                                (float)(i % COARSER) / COARSER};
    }
    return taps;
}

static void fill(const struct trial *trial, uint8_t *arena)
{
    uint64_t random = trial->random;
    for (size_t i = 0; i < trial->program.sizes[TB_INPUT]; i++)
        arena[i] = (uint8_t)next_random(&random, 256);
    float *source = input(trial, arena, SOURCE), *flows = input(trial, arena, FIELDS);
    for (size_t i = 0; i < trial->inputs[SOURCE].texels; i++)
        source[i] = next_random(&random, 60) ? (float)next_random(&random, 9000) / 171 - 20 : -NAN;
    for (size_t i = 0; i < trial->inputs[FIELDS].texels; i++)
        flows[i] = (float)(1 + next_random(&random, 1 << next_random(&random, 20)));
    const struct tb_step *down = &trial->program.steps[1];
    list_taps(list_taps(input(trial, arena, TAPS), (int)down->side),
              (int)(down->texels / down->side));
    struct tb_octaves octaves;
    tb_list_octaves(&octaves, trial->random % 3, trial->random, 40);
    memcpy(input(trial, arena, OCTAVES), octaves.list, octaves.count * sizeof *octaves.list);
    list_strokes(input(trial, arena, STROKES), trial->random);
}

static struct tb_planes add_input(struct trial *trial, int which, int count, size_t texels,
                                  int size)
{
    return trial->inputs[which] = tb_program_planes(&trial->program, TB_INPUT, count, texels, size);
}

void ground_trial_plan(struct trial *trial, uint64_t seed)
{
    *trial = (struct trial){.random = seed * 0x9E3779B97F4A7C15U, .fill = fill};
    struct tb_program *program = &trial->program;
    uint64_t *random = &trial->random;
    int64_t far = seed % 2 ? -((int64_t)1 << 40) : 12345;
    struct tb_rect area = {-9, 4, 1 + (int)next_random(random, 40),
                           1 + (int)next_random(random, 30)};
    int cell = seed % 8 ? 3 + (int)next_random(random, 5) : 12;
    struct tb_erosion erosion = {.site = {{far, (int64_t)seed}, 2.5, (int64_t)seed},
                                 .lowest = -15,
                                 .highest = 30,
                                 .slump = seed % 3 ? 0 : 200,
                                 .arm = seed % 3 ? cell : 0,
                                 .silt = 40,
                                 .scales = 2,
                                 .scale = {{cell, 900, 600}, {2, 700, 400}}};
    struct tb_rect window = tb_erosion_window(&erosion, area);
    struct tb_rect coarse = {0, 0, window.width / COARSER, window.height / COARSER};
    struct tb_planes source = add_input(trial, SOURCE, 1, tb_area(coarse), sizeof(float));
    struct tb_planes taps =
        add_input(trial, TAPS, 1, window.width + window.height, sizeof(struct tb_enlarging_tap));
    struct tb_planes *results = trial->results;
    results[0] =
        tb_add_enlarge(program, source, coarse, taps, (int)(seed / 2 % 3), window, TB_OUTPUT);
    results[1] = tb_add_erosion(program, &erosion, results[0], area, TB_OUTPUT);

    struct tb_octaves octaves;
    struct tb_paint_stroke strokes[MOST_STROKES];
    tb_list_octaves(&octaves, *random % 3, *random, 40);
    struct tb_relief_rule relief = {{far, -far}, seed % 5 ? 80 : 0, seed % 2 ? 30 : 0, 5};
    results[2] =
        tb_add_relief(program, add_input(trial, OCTAVES, 1, octaves.count, sizeof *octaves.list),
                      &relief, tb_rect_grow(area, HALO), TB_OUTPUT);
    struct tb_paint_rule paint = {.origin = {far, 7}, HALO, REGISTERS, MEASURES};
    paint.strokes = add_input(trial, STROKES, 1, list_strokes(strokes, *random), sizeof *strokes);
    paint.weights = add_input(trial, WEIGHTS, 2, tb_area(area), 1);
    paint.masks = add_input(trial, MASKS, 2, tb_area(area), 1);
    paint.fields = add_input(trial, FIELDS, 1, tb_area(area), sizeof(float));
    results[3] = tb_add_paint(program, results[2], &paint, area, TB_OUTPUT);
    trial->result_count = 4;
    tb_program_place(program);
}
