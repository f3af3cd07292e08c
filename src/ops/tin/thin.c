/* A vertex that was once the worst sample may not be needed once later ones are there. It goes if
 * the polygon round it can be cut into triangles that fit, in any way, Delaunay or not. */
#include "ops/tin/net.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CORNERS = 10, UNTRIED = 0, IMPOSSIBLE = -1 };

/* A new triangle is at most this many times as long as it is wide, unless an old one was worse.
 * Needles would save a few more vertices, by passing between the samples that measure them. */
enum { SLENDEREST = 8 };

/* The polygon round a vertex, anticlockwise. Side i runs from corner i to the next. */
struct star {
    struct tb_net *net;
    struct tb_net_vertex centre;
    int count;
    int corners[MOST_CORNERS], twins[MOST_CORNERS], triangles[MOST_CORNERS];
    int triangle_count;
    struct tb_net_vertex at[MOST_CORNERS];
    int turns[MOST_CORNERS][MOST_CORNERS]; /* of two corners and the centre */
    double slenderest;

    /* For the part from one corner to a later one: the apex of the triangle on that chord. */
    int8_t apexes[MOST_CORNERS][MOST_CORNERS];
    float errors[MOST_CORNERS][MOST_CORNERS];
};

struct thinning {
    struct tb_net *net;
    int *edges;    /* one that leaves each vertex; on an outline, the first anticlockwise */
    bool *untried; /* since its star last changed */
};

static void note_edges(struct thinning *thinning, int number)
{
    const struct tb_net_triangle *triangles = thinning->net->triangles;
    for (int side = 0; side < 3; side++) {
        int vertex = triangles[number].corners[side];
        thinning->edges[vertex] = 4 * number + side;
        thinning->untried[vertex] = true;
    }
}

/* Turns clockwise round an edge's start, as far as the outline of a hole if there is one. */
static int first_edge(const struct tb_net *net, int start)
{
    for (int edge = start;;) {
        int twin = net->triangles[edge >> 2].twins[edge & 3];
        if (twin == TB_NO_EDGE)
            return edge;
        if ((edge = (twin & ~3) + tb_next_side(twin & 3)) == start)
            return edge;
    }
}

static void add_corner(struct star *star, int vertex, int twin)
{
    star->at[star->count] = star->net->vertices[vertex];
    star->corners[star->count] = vertex;
    star->twins[star->count++] = twin;
}

/* False for too many corners, or at a bend in an outline. */
static bool find_star(struct star *star, int start)
{
    star->count = star->triangle_count = 0;
    for (int edge = start; star->count < MOST_CORNERS;) {
        const struct tb_net_triangle *triangle = &star->net->triangles[edge >> 2];
        int outer = tb_next_side(edge & 3), back = tb_next_side(outer);
        star->triangles[star->triangle_count++] = edge >> 2;
        add_corner(star, triangle->corners[outer], triangle->twins[outer]);
        if ((edge = triangle->twins[back]) == start)
            return true;
        if (edge == TB_NO_EDGE && star->count < MOST_CORNERS) {
            add_corner(star, triangle->corners[back], TB_NO_EDGE);
            return tb_turn(&star->at[0], &star->centre, &star->at[star->count - 1]) == 0;
        }
    }
    return false;
}

static int squared_distance(const struct tb_net_vertex *a, const struct tb_net_vertex *b)
{
    return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

static double slenderness(const struct tb_net_vertex *a, const struct tb_net_vertex *b,
                          const struct tb_net_vertex *c, int twice_area)
{
    int longest = TB_MAX(squared_distance(a, b), squared_distance(b, c));
    return (double)TB_MAX(longest, squared_distance(a, c)) / twice_area;
}

/* All that can be told without reading samples: its shape, and its height at the centre. */
static bool is_promising(const struct star *star, int i, int j, int k)
{
    const struct tb_net_vertex *a = &star->at[i], *b = &star->at[j], *c = &star->at[k];
    int shares[] = {star->turns[j][k], -star->turns[i][k], star->turns[i][j]};
    int area = shares[0] + shares[1] + shares[2];
    if ((shares[0] | shares[1] | shares[2]) >= 0 &&
        fabs(shares[0] * a->z + shares[1] * b->z + shares[2] * c->z - area * star->centre.z) >
            area * star->net->patch->limits.error)
        return false;
    return area > 0 && slenderness(a, b, c, area) <= star->slenderest;
}

static bool fits(struct star *star, int i, int j, int k)
{
    double most = star->net->patch->limits.error;
    double error =
        tb_net_misfit(star->net, star->corners[i], star->corners[j], star->corners[k], most).error;
    star->errors[i][k] = (float)error;
    return error <= most;
}

/* Whether the part from corner i to k can be cut. Triangles that all face up cannot overlap. */
static bool can_cut(struct star *star, int i, int k, bool measured)
{
    int8_t *apex = &star->apexes[i][k];
    if (k == i + 1 || *apex != UNTRIED)
        return *apex != IMPOSSIBLE;
    for (int j = i + 1; j < k; j++)
        if (is_promising(star, i, j, k) && can_cut(star, i, j, measured) &&
            can_cut(star, j, k, measured) && (!measured || fits(star, i, j, k))) {
            *apex = (int8_t)j;
            return true;
        }
    *apex = IMPOSSIBLE;
    return false;
}

static bool can_do_without_centre(struct star *star)
{
    for (int i = 0; i < star->count; i++)
        for (int j = i + 1; j < star->count; j++)
            star->turns[i][j] = tb_turn(&star->at[i], &star->at[j], &star->centre);
    star->slenderest = SLENDEREST;
    for (int i = 0; i + 1 < star->count; i++)
        star->slenderest =
            TB_MAX(star->slenderest, slenderness(&star->at[i], &star->at[i + 1], &star->centre,
                                                 star->turns[i][i + 1]));
    for (int measured = 0; measured < 2; measured++) {
        memset(star->apexes, UNTRIED, sizeof star->apexes);
        if (!can_cut(star, 0, star->count - 1, measured))
            return false;
    }
    return true;
}

/* Makes the triangles of that part, and gives its edge from k to i. */
static int cut(struct thinning *thinning, struct star *star, int i, int k)
{
    if (k == i + 1)
        return star->twins[i];
    int j = (uint8_t)star->apexes[i][k], number = star->triangles[--star->triangle_count];
    star->net->triangles[number] = (struct tb_net_triangle){
        {star->corners[i], star->corners[j], star->corners[k]}, .error = star->errors[i][k]};
    note_edges(thinning, number);
    tb_join_edges(star->net, 4 * number, cut(thinning, star, i, j));
    tb_join_edges(star->net, 4 * number + 1, cut(thinning, star, j, k));
    return 4 * number + 2;
}

static bool try_to_remove(struct thinning *thinning, int vertex)
{
    struct tb_net *net = thinning->net;
    const struct tb_tin_patch *patch = net->patch;
    struct star star;
    star.net = net;
    star.centre = net->vertices[vertex];
    thinning->untried[vertex] = false;
    if (vertex < 4 || patch->marks[star.centre.y * patch->width + star.centre.x] & TB_PINNED ||
        !find_star(&star, first_edge(net, thinning->edges[vertex])) ||
        !can_do_without_centre(&star))
        return false;
    tb_join_edges(net, cut(thinning, &star, 0, star.count - 1), star.twins[star.count - 1]);
    while (star.triangle_count > 0)
        net->triangles[star.triangles[--star.triangle_count]].corners[0] = TB_GONE;
    return true;
}

bool tb_net_thin(struct tb_net *net, struct tb_error *err)
{
    struct thinning thinning = {net, tb_alloc(net->vertex_count, sizeof(int), err),
                                tb_alloc(net->vertex_count, sizeof(bool), err)};
    bool ok = thinning.edges && thinning.untried;
    for (int i = 0; ok && i < net->triangle_count; i++)
        if (net->triangles[i].corners[0] != TB_GONE)
            note_edges(&thinning, i);
    for (bool changed = ok; changed;) {
        changed = false;
        for (int vertex = 0; vertex < net->vertex_count; vertex++)
            changed |= thinning.untried[vertex] && try_to_remove(&thinning, vertex);
    }
    free(thinning.edges);
    free(thinning.untried);
    return ok;
}
