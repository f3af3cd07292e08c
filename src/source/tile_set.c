#include "source/tile_set.h"

#include "source/fingerprint.h"
#include "source/surface.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct tile_set {
    struct tb_raster **tiles; /* in rows */
    int columns, rows;
    int width, height; /* of a tile */
    int overlap;
    bool from_south;
};

bool tb_parse_tile_name(const char *path, struct tb_tile_name *name)
{
    const char *file = tb_path_name(path), *dot = strrchr(file, '.');
    name->stem =
        tb_phrase("%.*s", (int)(dot && dot > file ? dot - file : (long)strlen(file)), file);
    if (!strpbrk(file, "xX") || !strpbrk(file, "yY"))
        return false;
    regex_t numbers;
    regmatch_t at[6];
    if (regcomp(&numbers, "(^|[-_ .])([xy])([0-9]{1,6})[-_ ]?([xy])([0-9]{1,6})",
                REG_EXTENDED | REG_ICASE) != 0)
        return false;
    bool found = regexec(&numbers, file, TB_COUNT(at), at, 0) == 0 &&
                 (file[at[2].rm_so] | ' ') != (file[at[4].rm_so] | ' ');
    regfree(&numbers);
    if (!found)
        return false;
    bool x_first = (file[at[2].rm_so] | ' ') == 'x';
    name->x = (int)strtol(file + at[x_first ? 3 : 5].rm_so, NULL, 10);
    name->y = (int)strtol(file + at[x_first ? 5 : 3].rm_so, NULL, 10);
    const char *rest = file + at[0].rm_eo;
    name->pattern = tb_path("%.*sx*_y*%s", (int)(file - path + at[2].rm_so), path, rest);
    struct tb_phrase stem = tb_phrase("%.*s%.*s", (int)at[0].rm_so, file,
                                      (int)(dot && dot > rest ? dot - rest : 0), rest);
    name->stem = stem.text[0] ? stem : tb_phrase("tiles");
    return true;
}

static struct tb_raster *tile_at(const struct tile_set *set, int column, int row)
{
    return set->tiles[(set->from_south ? set->rows - 1 - row : row) * set->columns + column];
}

/* The samples of the whole that are taken from one tile. A shared edge is the later tile's. */
static struct tb_rect owned_by(const struct tile_set *set, int column, int row)
{
    int across = set->width - set->overlap, down = set->height - set->overlap;
    return (struct tb_rect){column * across, row * down,
                            column + 1 < set->columns ? across : set->width,
                            row + 1 < set->rows ? down : set->height};
}

/* The columns and rows of the tiles that a rectangle is taken from. */
static struct tb_rect tiles_under(const struct tile_set *set, struct tb_rect rect)
{
    int across = set->width - set->overlap, down = set->height - set->overlap;
    int left = TB_MIN(rect.x / across, set->columns - 1),
        top = TB_MIN(rect.y / down, set->rows - 1);
    int right = TB_MIN((rect.x + rect.width - 1) / across, set->columns - 1);
    int bottom = TB_MIN((rect.y + rect.height - 1) / down, set->rows - 1);
    return (struct tb_rect){left, top, right - left + 1, bottom - top + 1};
}

static struct tb_rect within(struct tb_rect part, struct tb_rect own)
{
    return (struct tb_rect){part.x - own.x, part.y - own.y, part.width, part.height};
}

static bool read_tiles(struct tb_raster *raster, struct tb_rect rect, int band, void *cells,
                       size_t stride, struct tb_error *err)
{
    const struct tile_set *set = raster->state;
    struct tb_rect tiles = tiles_under(set, rect);
    for (int row = tiles.y; row < tiles.y + tiles.height; row++)
        for (int column = tiles.x; column < tiles.x + tiles.width; column++) {
            struct tb_rect own = owned_by(set, column, row), part = tb_rect_meet(own, rect);
            size_t at = (part.y - rect.y) * stride + (part.x - rect.x);
            if (!tb_raster_read(tile_at(set, column, row), within(part, own), band,
                                (char *)cells + at * tb_cell_size(raster->cell), stride, err))
                return false;
        }
    return true;
}

static uint64_t fingerprint_tiles(struct tb_raster *raster, struct tb_rect rect)
{
    const struct tile_set *set = raster->state;
    struct tb_rect tiles = tiles_under(set, rect);
    uint64_t hash = 0;
    for (int row = tiles.y; row < tiles.y + tiles.height; row++)
        for (int column = tiles.x; column < tiles.x + tiles.width; column++) {
            struct tb_rect own = owned_by(set, column, row);
            struct tb_rect part = within(tb_rect_meet(own, rect), own);
            uint64_t samples = tb_fingerprint_samples(tile_at(set, column, row), part);
            if (samples == TB_NO_FINGERPRINT)
                return samples;
            hash = tb_hash(&samples, sizeof samples, tb_hash(&part, sizeof part, hash));
        }
    return hash;
}

static void close_tiles(struct tb_raster *raster)
{
    struct tile_set *set = raster->state;
    for (int i = 0; i < set->columns * set->rows; i++)
        tb_raster_close(set->tiles[i]);
    free(set->tiles);
    free(set);
}

/* What the joins between tiles look like. */
struct evidence {
    double gap;      /* summed over both sides' edge samples */
    bool has_relief; /* a flat edge matches its neighbour by chance */
};

static bool compare_edges(struct tb_raster *a, struct tb_rect on_a, struct tb_raster *b,
                          struct tb_rect on_b, struct evidence *evidence, struct tb_error *err)
{
    size_t count = tb_area(on_a);
    float *first = tb_alloc_floats(2 * count, err);
    bool ok = first && tb_raster_read_floats(a, on_a, 0, first, err) &&
              tb_raster_read_floats(b, on_b, 0, first + count, err);
    for (size_t i = 0; ok && i < count; i++) {
        double gap = fabs((double)first[i] - first[count + i]);
        evidence->gap += isfinite(gap) ? gap : 0;
        evidence->has_relief |= first[i] != first[0] || gap > 0;
    }
    free(first);
    return ok;
}

/* Looks at joins until it has met one with relief in each direction. */
static bool study_joins(struct tile_set *set, struct evidence *sideways,
                        struct evidence *north_first, struct evidence *south_first,
                        struct tb_error *err)
{
    struct tb_rect top = {0, 0, set->width, 1}, bottom = {0, set->height - 1, set->width, 1};
    struct tb_rect left = {0, 0, 1, set->height}, right = {set->width - 1, 0, 1, set->height};
    for (int i = 0; i < set->columns * set->rows; i++) {
        struct tb_raster **tile = &set->tiles[i];
        if ((i + 1) % set->columns != 0 && !sideways->has_relief &&
            !compare_edges(tile[0], right, tile[1], left, sideways, err))
            return false;
        if (i / set->columns + 1 < set->rows && !north_first->has_relief &&
            !south_first->has_relief &&
            !(compare_edges(tile[0], top, tile[set->columns], bottom, south_first, err) &&
              compare_edges(tile[0], bottom, tile[set->columns], top, north_first, err)))
            return false;
    }
    return true;
}

static bool settle(struct tile_set *set, struct tb_arrangement *arrangement, struct tb_error *err)
{
    bool heights = set->tiles[0]->request.role == TB_ROLE_HEIGHTS;
    struct tb_arrangement found = *arrangement;
    struct evidence sideways = {0}, north = {0}, south = {0};
    if ((found.edges == TB_EDGES_AUTO || found.origin == TB_ORIGIN_AUTO) &&
        !study_joins(set, &sideways, &north, &south, err))
        return false;
    if (found.origin == TB_ORIGIN_AUTO)
        found.origin = south.gap < north.gap / 2 ? TB_ORIGIN_SOUTH : TB_ORIGIN_NORTH;
    if (found.edges == TB_EDGES_AUTO) {
        struct evidence down = found.origin == TB_ORIGIN_SOUTH ? south : north;
        bool shared = sideways.has_relief || down.has_relief ? sideways.gap + down.gap == 0
                                                             : set->width % 2 == 1;
        found.edges = shared ? TB_EDGES_SHARED : TB_EDGES_ABUTTING;
    }
    set->from_south = found.origin == TB_ORIGIN_SOUTH;
    set->overlap = found.edges == TB_EDGES_SHARED && TB_MIN(set->width, set->height) > 1;
    if (heights)
        *arrangement = (struct tb_arrangement){found.edges, found.origin, true};
    return true;
}

static bool is_alike(const struct tb_raster *a, const struct tb_raster *b)
{
    return a->width == b->width && a->height == b->height && a->bands == b->bands &&
           a->cell == b->cell && a->full_scale == b->full_scale;
}

/* Puts the tiles in rows, moving each from `tiles` to the set. */
static bool arrange(struct tile_set *set, struct tb_raster **tiles, int count, const char *pattern,
                    struct tb_error *err)
{
    struct tb_tile_name name = {0};
    int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
    for (int i = 0; i < count; i++) {
        tb_parse_tile_name(tiles[i]->path.text, &name);
        left = TB_MIN(left, name.x);
        right = TB_MAX(right, name.x);
        top = TB_MIN(top, name.y);
        bottom = TB_MAX(bottom, name.y);
        if (!is_alike(tiles[0], tiles[i]))
            return tb_fail(err, TB_BAD_INPUT, "%s: differs in size, channels or depth from %s",
                           tiles[i]->path.text, tiles[0]->path.text);
    }
    int columns = right - left + 1, rows = bottom - top + 1;
    if ((double)columns * set->width > TB_MAX_SIDE * 4 ||
        (double)rows * set->height > TB_MAX_SIDE * 4 || (double)columns * rows > 1 << 20)
        return tb_fail(err, TB_BAD_INPUT, "%s: %d x %d tiles are too many", pattern, columns, rows);
    if (!(set->tiles = tb_alloc((size_t)columns * rows, sizeof(struct tb_raster *), err)))
        return false;
    set->columns = columns;
    set->rows = rows;
    for (int i = 0; i < count; i++) {
        tb_parse_tile_name(tiles[i]->path.text, &name);
        struct tb_raster **place = &set->tiles[(name.y - top) * columns + name.x - left];
        if (*place)
            return tb_fail(err, TB_BAD_INPUT, "%s: is the same tile as %s", tiles[i]->path.text,
                           (*place)->path.text);
        *place = tiles[i];
        tiles[i] = NULL;
    }
    for (int i = 0; i < columns * rows; i++)
        if (!set->tiles[i])
            return tb_fail(err, TB_BAD_INPUT, "%s: tile x%d_y%d is missing", pattern,
                           left + i % columns, top + i / columns);
    return true;
}

static void take_after(struct tb_raster *raster, struct tile_set *set)
{
    tb_raster_take_after(raster, tile_at(set, 0, 0));
    raster->read = read_tiles;
    raster->fingerprint = fingerprint_tiles;
    raster->width = set->columns * (set->width - set->overlap) + set->overlap;
    raster->height = set->rows * (set->height - set->overlap) + set->overlap;
}

struct tb_raster *tb_join_tiles(struct tb_raster **tiles, int count,
                                struct tb_arrangement *arrangement, struct tb_error *err)
{
    struct tb_tile_name name;
    tb_parse_tile_name(tiles[0]->path.text, &name);
    struct tb_raster *raster =
        tb_raster_new(tiles[0]->sources, name.pattern.text, &tiles[0]->request, err);
    struct tile_set *set = raster ? tb_alloc(1, sizeof *set, err) : NULL;
    if (set) {
        *set = (struct tile_set){.width = tiles[0]->width, .height = tiles[0]->height};
        raster->state = set;
        raster->close = close_tiles;
    }
    if (!set || !arrange(set, tiles, count, name.pattern.text, err) ||
        !settle(set, arrangement, err)) {
        for (int i = 0; i < count; i++)
            tb_raster_close(tiles[i]);
        tb_raster_close(raster);
        return NULL;
    }
    take_after(raster, set);
    tb_note(raster->run, "tile-set",
            "%s: %d x %d tiles that %s, with y counted from the %s; --tile-edges and --tile-origin "
            "override this",
            raster->path.text, set->columns, set->rows, set->overlap ? "share their edges" : "abut",
            set->from_south ? "south" : "north");
    return raster;
}
