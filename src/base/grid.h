/* grid.h: the small value types and arithmetic that every layer shares. */
#ifndef TB_GRID_H
#define TB_GRID_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define TB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TB_CLAMP(value, low, high) TB_MIN(TB_MAX(value, low), high)

enum {
    TB_MAX_SIDE = 1 << 18,  /* samples along a terrain's side */
    TB_MAX_REACH = 1 << 28, /* samples of ground on one side of a terrain that was cut from it */
    TB_MAX_LAYERS = 255,
    TB_UNSET = INT_MIN, /* a whole-number option that was not given */
};

/* Samples are vertices; x runs east and y south. */
struct tb_rect {
    int x, y, width, height;
};

struct tb_size {
    int width, height;
};

struct tb_range {
    bool given;
    double min, max;
};

/* The values of an option that may be repeated. */
struct tb_list {
    const char **items;
    int count;
};

static inline int tb_ceil_div(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline void tb_fill_floats(float *samples, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        samples[i] = value;
}

static inline size_t tb_area(struct tb_rect rect)
{
    return (size_t)rect.width * (size_t)rect.height;
}

static inline struct tb_rect tb_rect_grow(struct tb_rect rect, int margin)
{
    return (struct tb_rect){rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                            rect.height + 2 * margin};
}

static inline struct tb_rect tb_rect_move(struct tb_rect rect, int east, int south)
{
    return (struct tb_rect){rect.x + east, rect.y + south, rect.width, rect.height};
}

static inline bool tb_rect_holds(struct tb_rect outer, struct tb_rect inner)
{
    return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
           inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

/* Has no area where the two do not meet. */
static inline struct tb_rect tb_rect_meet(struct tb_rect a, struct tb_rect b)
{
    int x = TB_MAX(a.x, b.x), y = TB_MAX(a.y, b.y);
    int right = TB_MIN(a.x + a.width, b.x + b.width);
    int bottom = TB_MIN(a.y + a.height, b.y + b.height);
    return (struct tb_rect){x, y, TB_MAX(right - x, 0), TB_MAX(bottom - y, 0)};
}

/* Round both; one with no area counts for nothing. */
static inline struct tb_rect tb_rect_join(struct tb_rect a, struct tb_rect b)
{
    if (tb_area(a) == 0 || tb_area(b) == 0)
        return tb_area(a) ? a : b;
    int x = TB_MIN(a.x, b.x), y = TB_MIN(a.y, b.y);
    return (struct tb_rect){x, y, TB_MAX(a.x + a.width, b.x + b.width) - x,
                            TB_MAX(a.y + a.height, b.y + b.height) - y};
}

/* Where a sample is among those of a rectangle, which has no padding. */
static inline size_t tb_index_in(struct tb_rect rect, int x, int y)
{
    return (size_t)(y - rect.y) * (size_t)rect.width + (size_t)(x - rect.x);
}

#endif
