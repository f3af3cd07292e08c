/* A face starts as one side of one run, so it is already as tall as it can be. It then grows east
 * over faces just like it, and the strips that result grow south in the same way. */
#include "export/voxels/mesh.h"

enum {
    X,
    Y,
    Z,
    /* Two columns' runs cut a wall into fewer pieces than this. */
    MOST_IN_COLUMN = 2 * TB_MAX_RUNS,
    MOST_IN_ROW = TB_CHUNK * MOST_IN_COLUMN,
};

static bool is_exposed(int kind, int beyond, enum tb_direction direction)
{
    if (kind == TB_WATER)
        return direction == TB_UP && beyond == TB_AIR;
    return tb_block_is_solid(kind) && !tb_block_is_solid(beyond);
}

/* `seed` gives the direction and the place on the ground. */
static struct tb_face face_between(struct tb_face seed, int kind, int bottom, int top)
{
    seed.kind = kind;
    seed.low[Y] = bottom;
    seed.high[Y] = top;
    return seed;
}

static int find_walls(const struct tb_column *column, const struct tb_column *beside,
                      struct tb_face seed, struct tb_face *found)
{
    const struct tb_block_run *own = column->runs, *other = beside->runs;
    int count = 0;
    for (int bottom = 0; own->top != TB_SKY;) {
        int top = TB_MIN(own->top, other->top);
        if (is_exposed(own->kind, other->kind, seed.direction)) {
            if (count > 0 && found[count - 1].kind == own->kind &&
                found[count - 1].high[Y] == bottom)
                found[count - 1].high[Y] = top; /* it goes on from water into air */
            else
                found[count++] = face_between(seed, own->kind, bottom, top);
        }
        own += own->top == top;
        other += other->top == top;
        bottom = top;
    }
    return count;
}

static int find_levels(const struct tb_column *column, struct tb_face seed, struct tb_face *found)
{
    const struct tb_block_run *runs = column->runs;
    int count = 0;
    for (int i = 0; i + 1 < column->count; i++) {
        struct tb_block_run below = i > 0 ? runs[i - 1] : (struct tb_block_run){0, TB_AIR};
        bool up = seed.direction == TB_UP;
        int block = up ? runs[i].top - 1 : below.top;
        if (is_exposed(runs[i].kind, up ? runs[i + 1].kind : below.kind, seed.direction))
            found[count++] = face_between(seed, runs[i].kind, block, block + 1);
    }
    return count;
}

/* Faces are found from west to east, and upward within a column. */
static int compare_starts(const struct tb_face *a, const struct tb_face *b, int axis)
{
    if (axis == Z && a->low[X] != b->low[X])
        return a->low[X] - b->low[X];
    return a->low[Y] - b->low[Y];
}

/* The faces that end at the last column or row, and so may still grow. */
struct frontier {
    int count;
    uint32_t indices[MOST_IN_ROW];
};

/* Each new face either lengthens its like in the frontier along `axis`, or is added to `faces`. */
static size_t merge(const struct tb_face *found, int count, int axis, const struct frontier *before,
                    struct frontier *after, struct tb_face *faces, size_t total)
{
    int open = found->direction / 2 == axis ? 0 : before->count;
    for (int i = 0, k = 0; i < count; i++) {
        const struct tb_face *next = &found[i];
        while (k < open && compare_starts(&faces[before->indices[k]], next, axis) < 0)
            k++;
        struct tb_face *like = k < open ? &faces[before->indices[k]] : NULL;
        if (like && compare_starts(like, next, axis) == 0 && like->kind == next->kind &&
            like->high[Y] == next->high[Y] && (axis == X || like->high[X] == next->high[X])) {
            like->high[axis] = next->high[axis];
            after->indices[i] = before->indices[k];
        } else {
            after->indices[i] = total;
            faces[total++] = *next;
        }
    }
    return total;
}

static int mesh_row(const struct tb_chunk *chunk, int row, struct tb_face seed,
                    struct tb_face *strips)
{
    int axis = seed.direction / 2, step = seed.direction % 2 ? 1 : -1;
    struct frontier frontiers[2];
    frontiers[0].count = 0;
    size_t total = 0;
    for (int x = 0; x < TB_CHUNK; x++, seed.low[X]++, seed.high[X]++) {
        const struct tb_column *column = tb_chunk_column(chunk, x, row);
        const struct tb_column *beside =
            tb_chunk_column(chunk, x + (axis == X) * step, row + (axis == Z) * step);
        struct tb_face found[MOST_IN_COLUMN];
        struct frontier *before = &frontiers[x % 2], *after = &frontiers[1 - x % 2];
        after->count =
            axis == Y ? find_levels(column, seed, found) : find_walls(column, beside, seed, found);
        if (after->count > 0)
            total = merge(found, after->count, X, before, after, strips, total);
    }
    return (int)total;
}

bool tb_chunk_mesh(const struct tb_chunk *chunk, int x, int z, struct tb_faces *faces,
                   struct tb_error *err)
{
    for (int direction = 0; direction < TB_DIRECTIONS; direction++) {
        struct frontier frontiers[2];
        frontiers[0].count = 0;
        for (int row = 0; row < TB_CHUNK; row++) {
            struct tb_face seed = {{x, 0, z + row}, {x + 1, 0, z + row + 1}, direction, TB_AIR};
            struct tb_face strips[MOST_IN_ROW];
            struct frontier *before = &frontiers[row % 2], *after = &frontiers[1 - row % 2];
            after->count = mesh_row(chunk, row, seed, strips);
            if (after->count == 0)
                continue;
            if (!tb_reserve(&faces->storage, (faces->count + after->count) * sizeof seed, err))
                return false;
            faces->count =
                merge(strips, after->count, Z, before, after, faces->storage.data, faces->count);
        }
    }
    return true;
}

uint64_t tb_face_area(const struct tb_face *face)
{
    uint64_t blocks = 1;
    for (int axis = X; axis <= Z; axis++)
        blocks *= face->high[axis] - face->low[axis];
    return blocks;
}

void tb_face_quad(const struct tb_face *face, const double *size, struct tb_gltf_quad *quad)
{
    int axis = face->direction / 2, outward = face->direction % 2;
    /* Turning from u to v is anticlockwise, seen from outside. */
    int u = (axis + 2 - outward) % 3, v = (axis + 1 + outward) % 3;
    float plane = (float)((outward ? face->high : face->low)[axis] * size[axis]);
    float low_u = (float)(face->low[u] * size[u]), high_u = (float)(face->high[u] * size[u]);
    float low_v = (float)(face->low[v] * size[v]), high_v = (float)(face->high[v] * size[v]);
    for (int corner = 0; corner < 4; corner++) {
        quad->corners[corner][axis] = plane;
        quad->corners[corner][u] = corner == 1 || corner == 2 ? high_u : low_u;
        quad->corners[corner][v] = corner >= 2 ? high_v : low_v;
    }
    quad->normal[u] = quad->normal[v] = 0;
    quad->normal[axis] = outward ? 1 : -1;
}
