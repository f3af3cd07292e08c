/* vector.h: arithmetic on directions in space. */
#ifndef TB_MESH_VECTOR_H
#define TB_MESH_VECTOR_H

#include <math.h>

struct tb_vector {
    double x, y, z;
};

static inline struct tb_vector tb_vector_of(const float parts[3])
{
    return (struct tb_vector){parts[0], parts[1], parts[2]};
}

static inline void tb_vector_store(struct tb_vector a, float parts[3])
{
    parts[0] = (float)a.x;
    parts[1] = (float)a.y;
    parts[2] = (float)a.z;
}

/* a + b * factor */
static inline struct tb_vector tb_plus(struct tb_vector a, struct tb_vector b, double factor)
{
    return (struct tb_vector){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline struct tb_vector tb_times(struct tb_vector a, double factor)
{
    return (struct tb_vector){a.x * factor, a.y * factor, a.z * factor};
}

/* The sum of three, each times a part of `shares`. */
static inline struct tb_vector tb_combine(const struct tb_vector three[3], struct tb_vector shares)
{
    return tb_plus(tb_plus(tb_times(three[0], shares.x), three[1], shares.y), three[2], shares.z);
}

static inline double tb_dot(struct tb_vector a, struct tb_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct tb_vector tb_cross(struct tb_vector a, struct tb_vector b)
{
    return (struct tb_vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline struct tb_vector tb_unit(struct tb_vector a)
{
    return tb_times(a, 1 / sqrt(tb_dot(a, a)));
}

/* The nearest multiple of `grain`. */
static inline struct tb_vector tb_snap(struct tb_vector a, double grain)
{
    return tb_times((struct tb_vector){rint(a.x / grain), rint(a.y / grain), rint(a.z / grain)},
                    grain);
}

#endif
