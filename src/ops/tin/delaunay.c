/* Vertices are samples, so every test here is exact in whole numbers. */
#include "ops/tin/net.h"

#include <stdlib.h>

static bool make_room(struct tb_net *net, struct tb_error *err)
{
    if (net->vertex_count < net->room)
        return true;
    size_t room = TB_MAX(2 * net->room, 1024);
    void *vertices = realloc(net->vertices, room * sizeof *net->vertices);
    net->vertices = vertices ? vertices : net->vertices;
    void *triangles = realloc(net->triangles, 2 * room * sizeof *net->triangles);
    net->triangles = triangles ? triangles : net->triangles;
    net->room = (int)room;
    return (vertices && triangles) || tb_fail(err, TB_SYSTEM, "out of memory making a mesh");
}

static int add_vertex(struct tb_net *net, int x, int y)
{
    const struct tb_tin_patch *patch = net->patch;
    net->vertices[net->vertex_count] = (struct tb_net_vertex){
        x, y, tb_vertex_height(patch->metres[y * patch->width + x], patch->limits.step)};
    return net->vertex_count++;
}

static void set_triangle(struct tb_net *net, int triangle, int a, int b, int c)
{
    net->triangles[triangle] =
        (struct tb_net_triangle){{a, b, c}, {TB_NO_EDGE, TB_NO_EDGE, TB_NO_EDGE}, .error = -1};
}

bool tb_net_start(struct tb_net *net, const struct tb_tin_patch *patch, struct tb_error *err)
{
    *net = (struct tb_net){patch, .triangle_count = 2};
    if (!make_room(net, err))
        return false;
    for (int i = 0; i < 4; i++)
        add_vertex(net, i % 2 * (patch->width - 1), i / 2 * (patch->height - 1));
    set_triangle(net, 0, 3, 0, 2);
    set_triangle(net, 1, 0, 3, 1);
    tb_join_edges(net, 0, 4);
    return true;
}

static bool circle_holds(const struct tb_net_vertex *vertices, const int corners[3], int point)
{
    int64_t x[3], y[3], sum = 0;
    for (int i = 0; i < 3; i++) {
        x[i] = vertices[corners[i]].x - vertices[point].x;
        y[i] = vertices[corners[i]].y - vertices[point].y;
    }
    sum += (x[0] * x[0] + y[0] * y[0]) * (y[1] * x[2] - x[1] * y[2]);
    sum += (x[1] * x[1] + y[1] * y[1]) * (y[2] * x[0] - x[2] * y[0]);
    sum += (x[2] * x[2] + y[2] * y[2]) * (y[0] * x[1] - x[0] * y[1]);
    return sum > 0;
}

/* The triangle's last corner is the new vertex. Flips the edge opposite that, if it should. */
static void flip_outwards(struct tb_net *net, int triangle)
{
    for (int across; (across = net->triangles[triangle].twins[0]) != TB_NO_EDGE;) {
        struct tb_net_triangle near = net->triangles[triangle], far = net->triangles[across >> 2];
        int other = across >> 2, second = tb_next_side(across & 3), third = tb_next_side(second);
        int apex = far.corners[third];
        if (!circle_holds(net->vertices, near.corners, apex))
            return;
        set_triangle(net, triangle, near.corners[0], apex, near.corners[2]);
        set_triangle(net, other, apex, near.corners[1], near.corners[2]);
        tb_join_edges(net, 4 * triangle, far.twins[second]);
        tb_join_edges(net, 4 * triangle + 1, 4 * other + 2);
        tb_join_edges(net, 4 * triangle + 2, near.twins[2]);
        tb_join_edges(net, 4 * other, far.twins[third]);
        tb_join_edges(net, 4 * other + 1, near.twins[1]);
        flip_outwards(net, other);
    }
}

/* Walks to the triangle that holds a point. `side` becomes the one that it lies on, or -1. */
static int locate(const struct tb_net *net, int triangle, const struct tb_net_vertex *point,
                  int *side)
{
    *side = -1;
    for (int i = 0; i < 3; i++) {
        const struct tb_net_triangle *at = &net->triangles[triangle];
        int turn = tb_turn(&net->vertices[at->corners[i]],
                           &net->vertices[at->corners[tb_next_side(i)]], point);
        if (turn == 0)
            *side = i;
        if (turn < 0) {
            triangle = at->twins[i] >> 2;
            *side = i = -1;
        }
    }
    return triangle;
}

/* The edges round the triangles that a new vertex replaces, in order. */
struct cavity {
    struct {
        int from, to, twin;
    } edges[4];
    int count;
};

static void add_sides(struct cavity *cavity, const struct tb_net_triangle *triangle, int after,
                      int count)
{
    for (int side = tb_next_side(after); count-- > 0; side = tb_next_side(side), cavity->count++) {
        cavity->edges[cavity->count].from = triangle->corners[side];
        cavity->edges[cavity->count].to = triangle->corners[tb_next_side(side)];
        cavity->edges[cavity->count].twin = triangle->twins[side];
    }
}

bool tb_net_insert(struct tb_net *net, int near, int x, int y, struct tb_error *err)
{
    if (!make_room(net, err))
        return false;
    int vertex = add_vertex(net, x, y), side, reused = 1;
    int fan[4] = {locate(net, near, &net->vertices[vertex], &side)};
    int across = side < 0 ? TB_NO_EDGE : net->triangles[fan[0]].twins[side];
    struct cavity cavity = {.count = 0};
    add_sides(&cavity, &net->triangles[fan[0]], TB_MAX(side, 0), side < 0 ? 3 : 2);
    if (across != TB_NO_EDGE) {
        fan[reused++] = across >> 2;
        add_sides(&cavity, &net->triangles[across >> 2], across & 3, 2);
    }
    for (int i = 0; i < cavity.count; i++) {
        fan[i] = i < reused ? fan[i] : net->triangle_count++;
        set_triangle(net, fan[i], cavity.edges[i].from, cavity.edges[i].to, vertex);
        tb_join_edges(net, 4 * fan[i], cavity.edges[i].twin);
        if (i > 0)
            tb_join_edges(net, 4 * fan[i] + 2, 4 * fan[i - 1] + 1);
    }
    if (cavity.count > 2) /* on the border, the fan stays open */
        tb_join_edges(net, 4 * fan[0] + 2, 4 * fan[cavity.count - 1] + 1);
    for (int i = 0; i < cavity.count; i++)
        flip_outwards(net, fan[i]);
    return true;
}
