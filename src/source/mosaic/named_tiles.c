#include "source/mosaic/named_tiles.h"

#include "base/hash.h"
#include "ops/ops.h"
#include "source/mosaic/tile_join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct tile_set {
    struct tb_raster **tiles; /* in rows */
    int columns, rows;
    int *lefts, *tops; /* where each column and row begins, and then the whole's size */
    struct tb_size overlap;
    bool from_south;
    bool guessed;  /* no join showed the overlap */
    bool converts; /* they differ in unit or scale, so each is read as metres */
};

/* What follows an x or a y and up to six digits, or NULL for any other text. */
static const char *past_number(const char *text)
{
    size_t digits = *text && strchr("xXyY", *text) ? strspn(text + 1, "0123456789") : 0;
    return digits > 0 ? text + 1 + TB_MIN(digits, 6) : NULL;
}

bool tb_parse_tile_name(const char *path, struct tb_tile_name *name)
{
    const char *file = tb_path_name(path), *dot = strrchr(file, '.');
    name->stem =
        tb_phrase("%.*s", (int)(dot && dot > file ? dot - file : (ptrdiff_t)strlen(file)), file);
    const char *first = file, *second = NULL, *rest = NULL;
    for (; *first && !rest; first += !rest) {
        if ((first > file && !strchr("-_ .", first[-1])) || !(second = past_number(first)))
            continue;
        second += *second && strchr("-_ ", *second);
        rest = past_number(second);
    }
    if (!rest || (*first | ' ') == (*second | ' '))
        return false;
    bool x_first = (*first | ' ') == 'x';
    name->x = (int)strtol((x_first ? first : second) + 1, NULL, 10);
    name->y = (int)strtol((x_first ? second : first) + 1, NULL, 10);
    name->pattern = tb_path("%.*sx*_y*%s", (int)(first - path), path, rest);
    struct tb_phrase stem = tb_phrase("%.*s%.*s", TB_MAX((int)(first - file) - 1, 0), file,
                                      (int)(dot && dot > rest ? dot - rest : 0), rest);
    name->stem = stem.text[0] ? stem : tb_phrase("tiles");
    return true;
}

static struct tb_raster *tile_at(const struct tile_set *set, int column, int row)
{
    return set->tiles[(set->from_south ? set->rows - 1 - row : row) * set->columns + column];
}

/* The samples of the whole that are taken from one tile. An overlap is the later tile's. */
static struct tb_rect owned_by(const struct tile_set *set, int column, int row)
{
    return (struct tb_rect){set->lefts[column], set->tops[row],
                            set->lefts[column + 1] - set->lefts[column],
                            set->tops[row + 1] - set->tops[row]};
}

static int index_at(const int *starts, int sample)
{
    int index = 0;
    while (starts[index + 1] <= sample)
        index++;
    return index;
}

/* The columns and rows of the tiles that a rectangle is taken from. */
static struct tb_rect tiles_under(const struct tile_set *set, struct tb_rect rect)
{
    int left = index_at(set->lefts, rect.x), top = index_at(set->tops, rect.y);
    return (struct tb_rect){left, top, index_at(set->lefts + left, rect.x + rect.width - 1) + 1,
                            index_at(set->tops + top, rect.y + rect.height - 1) + 1};
}

static struct tb_rect within(struct tb_rect part, struct tb_rect own)
{
    return (struct tb_rect){part.x - own.x, part.y - own.y, part.width, part.height};
}

static double metres_in(const struct tb_raster *tile)
{
    return tile->height_unit > 0 && !tile->request.units_stated ? tile->height_unit : 1;
}

static bool read_metres(struct tb_raster *tile, struct tb_rect rect, int band, float *samples,
                        struct tb_error *err)
{
    if (!tb_raster_read_floats(tile, rect, band, samples, err))
        return false;
    TB_BEST(tb_mark_voids, samples, tb_area(rect), tile->has_nodata ? (float)tile->nodata : NAN);
    TB_BEST(tb_scale_floats, samples, tb_area(rect), tile->scale * metres_in(tile),
            tile->offset * metres_in(tile));
    return true;
}

static bool read_converted(struct tb_raster *tile, struct tb_rect rect, int band, void *cells,
                           size_t stride, struct tb_error *err)
{
    bool ok = true;
    for (int y = 0; ok && y < rect.height; y++)
        ok = read_metres(tile, (struct tb_rect){rect.x, rect.y + y, rect.width, 1}, band,
                         (float *)cells + y * stride, err);
    return ok;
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
            if (!(set->converts ? read_converted : tb_raster_read)(
                    tile_at(set, column, row), within(part, own), band,
                    (char *)cells + at * tb_cell_size(raster->cell), stride, err))
                return false;
        }
    return true;
}

static uint64_t fingerprint_tiles(struct tb_raster *raster, struct tb_rect rect)
{
    const struct tile_set *set = raster->state;
    struct tb_rect tiles = tiles_under(set, rect);
    uint64_t hash = 1;
    for (int row = tiles.y; row < tiles.y + tiles.height; row++)
        for (int column = tiles.x; column < tiles.x + tiles.width; column++) {
            struct tb_rect own = owned_by(set, column, row);
            struct tb_rect part = within(tb_rect_meet(own, rect), own);
            uint64_t samples = tb_raster_fingerprint(tile_at(set, column, row), part);
            if (samples == TB_NO_KEY)
                return samples;
            const struct tb_raster *tile = tile_at(set, column, row);
            samples = tb_raster_hash_header(tile, samples);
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
    free(set->lefts);
    free(set);
}

static struct tb_node *metres_of(struct tb_raster *tile, struct tb_error *err)
{
    struct tb_node *values = tb_values(tb_raster_node(tile, err),
                                       tile->has_nodata ? (float)tile->nodata : NAN, false, err);
    return tb_rescale(tb_band(values, TB_MIN(tile->request.band, tile->bands - 1), err),
                      tile->scale * metres_in(tile), tile->offset * metres_in(tile), NAN, err);
}

static bool study(struct tb_join *join, struct tb_raster *before, struct tb_raster *after,
                  bool down, bool searches, struct tb_error *err)
{
    struct tb_node *first = metres_of(before, err), *second = metres_of(after, err);
    bool ok = first && second && tb_study_join(join, first, second, down, searches, err);
    tb_node_close(first);
    tb_node_close(second);
    return ok;
}

/* What the joins between tiles look like, with y counted from either side. */
struct evidence {
    struct tb_join sideways, from_north, from_south;
};

/* Looks at joins until it has met one in each direction that tells. */
static bool study_joins(const struct tile_set *set, struct evidence *seen, struct tb_error *err)
{
    bool ok = true;
    for (int i = 0; ok && i < set->columns * set->rows; i++) {
        struct tb_raster **tile = &set->tiles[i];
        if ((i + 1) % set->columns != 0 && !seen->sideways.tells)
            ok = study(&seen->sideways, tile[0], tile[1], false, true, err);
        if (i / set->columns + 1 == set->rows || seen->from_north.tells || seen->from_south.tells)
            continue;
        for (int searches = 0; ok && searches < 2; searches++) {
            ok = study(&seen->from_north, tile[0], tile[set->columns], true, searches, err) &&
                 study(&seen->from_south, tile[set->columns], tile[0], true, searches, err);
            if ((seen->from_north.tells && seen->from_north.fits) ||
                (seen->from_south.tells && seen->from_south.fits))
                break;
        }
    }
    return ok;
}

static bool counts_from_south(const struct evidence *seen)
{
    struct tb_join north = seen->from_north, south = seen->from_south;
    if (north.tells && south.tells && north.fits != south.fits)
        return south.fits;
    return south.misfit < north.misfit / 2;
}

/* An edge that repeats in one direction alone does so by chance. */
static struct tb_size overlap_of(struct tb_join sideways, struct tb_join down, int width)
{
    if (!sideways.tells && !down.tells)
        return (struct tb_size){width % 2, width % 2};
    int across = (sideways.tells ? sideways : down).overlap;
    int along = (down.tells ? down : sideways).overlap;
    return across + along == 1 ? (struct tb_size){0, 0} : (struct tb_size){across, along};
}

static bool settle_by_samples(struct tile_set *set, const struct tb_arrangement *given,
                              const char *pattern, struct tb_error *err)
{
    const struct tb_raster *first = set->tiles[0];
    struct evidence seen = {0};
    if ((given->edges == TB_EDGES_AUTO || given->origin == TB_ORIGIN_AUTO) &&
        !study_joins(set, &seen, err))
        return false;
    set->from_south = given->origin == TB_ORIGIN_AUTO ? counts_from_south(&seen)
                                                      : given->origin == TB_ORIGIN_SOUTH;
    struct tb_join down = set->from_south ? seen.from_south : seen.from_north;
    set->overlap = given->edges == TB_EDGES_AUTO ? overlap_of(seen.sideways, down, first->width)
                                                 : given->overlap;
    set->guessed = given->edges == TB_EDGES_AUTO && !seen.sideways.tells && !down.tells;
    if (given->edges == TB_EDGES_AUTO && first->request.role == TB_ROLE_HEIGHTS &&
        (seen.sideways.is_cliff || down.is_cliff))
        tb_warn(first->run, "tiles-misfit",
                "%s: neighbours neither repeat nor continue each other, so the joins are cliffs; "
                "export them with one height range, or say what they share with --tile-overlap",
                pattern);
    return true;
}

static void settle_by_place(struct tile_set *set)
{
    const struct tb_raster *first = set->tiles[0];
    const double *t = first->transform, *east = set->tiles[set->columns > 1]->transform;
    const struct tb_raster *next = set->tiles[set->rows > 1 ? set->columns : 0];
    double across = rint((east[0] - t[0]) / t[1]), down = rint((next->transform[3] - t[3]) / t[5]);
    set->from_south = down < 0;
    double height = (set->from_south ? next : first)->height;
    set->overlap.width = across > 0 && across < first->width ? first->width - (int)across : 0;
    set->overlap.height = down != 0 && fabs(down) < height ? (int)(height - fabs(down)) : 0;
}

/* What a mask's tiles share, where the heights' have another size. Tiles of 2^n + 1 samples reach
 * from one edge to the other, and those of 2^n stop half a cell short of both. */
static int overlap_in_proportion(int overlap, int heights_side, int side)
{
    if (overlap <= 1)
        return side % 2 == heights_side % 2 ? overlap : 0;
    int shared = side % 2 && heights_side % 2;
    return side -
           (int)lrint((double)(heights_side - overlap) * (side - shared) / (heights_side - shared));
}

static bool settle(struct tile_set *set, struct tb_arrangement *arrangement, const char *pattern,
                   struct tb_error *err)
{
    const struct tb_raster *first = set->tiles[0];
    const double *second = set->tiles[1]->transform; /* some exports give all one place */
    struct tb_arrangement given = *arrangement;
    bool heights = first->request.role == TB_ROLE_HEIGHTS;
    if (given.tiled && !heights)
        given.overlap = (struct tb_size){
            overlap_in_proportion(given.overlap.width, given.tile.width, first->width),
            overlap_in_proportion(given.overlap.height, given.tile.height, first->height)};
    if (first->placed && first->transform[1] > 0 && first->transform[5] < 0 &&
        (first->transform[0] != second[0] || first->transform[3] != second[3]))
        settle_by_place(set);
    else if (!settle_by_samples(set, &given, pattern, err))
        return false;
    if (TB_MIN(first->width, first->height) == 1)
        set->overlap = (struct tb_size){0, 0};
    if (heights)
        *arrangement = (struct tb_arrangement){TB_EDGES_SHARED,
                                               set->from_south ? TB_ORIGIN_SOUTH : TB_ORIGIN_NORTH,
                                               true,
                                               {first->width, first->height},
                                               set->overlap};
    return true;
}

static bool lay_out(struct tile_set *set, const char *pattern, struct tb_error *err)
{
    if (!(set->lefts = tb_alloc(set->columns + set->rows + 2, sizeof *set->lefts, err)))
        return false;
    set->tops = set->lefts + set->columns + 1;
    for (int axis = 0; axis < 2; axis++) {
        int *starts = axis ? set->tops : set->lefts, count = axis ? set->rows : set->columns;
        int overlap = axis ? set->overlap.height : set->overlap.width;
        for (int i = 0; i < count; i++) {
            int side = axis ? tile_at(set, 0, i)->height : tile_at(set, i, 0)->width;
            if (count > 1 && side < overlap + (i + 1 < count))
                return tb_fail(
                    err, TB_USAGE,
                    "%s: a tile of %d samples cannot share %d; give a smaller --tile-overlap",
                    pattern, side, overlap);
            starts[i + 1] = starts[i] + side - (i + 1 < count ? overlap : 0);
            if (starts[i + 1] > TB_MAX_SIDE * 4)
                return tb_fail(err, TB_BAD_INPUT, "%s: %d x %d tiles are too many", pattern,
                               set->columns, set->rows);
        }
    }
    return true;
}

static bool means_the_same(const struct tb_raster *a, const struct tb_raster *b)
{
    return a->scale == b->scale && a->offset == b->offset && metres_in(a) == metres_in(b);
}

/* The last column and row may have been cut short. */
static bool compare_tiles(struct tile_set *set, struct tb_error *err)
{
    const struct tb_raster *first = set->tiles[0];
    for (int i = 0; i < set->columns * set->rows; i++) {
        const struct tb_raster *tile = set->tiles[i], *above = set->tiles[i % set->columns];
        const struct tb_raster *beside = set->tiles[i - i % set->columns];
        const struct tb_raster *other = tile->width != above->width      ? above
                                        : tile->height != beside->height ? beside
                                                                         : first;
        if (tile->width != above->width || tile->height != beside->height ||
            tile->bands != first->bands || tile->cell != first->cell ||
            tile->full_scale != first->full_scale)
            return tb_fail(err, TB_BAD_INPUT, "%s: differs in size, channels or depth from %s",
                           tile->path.text, other->path.text);
        set->converts |= first->request.role == TB_ROLE_HEIGHTS && !means_the_same(tile, first);
    }
    return true;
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
    }
    int columns = right - left + 1, rows = bottom - top + 1;
    if ((double)columns * rows > 1 << 20)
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
    raster->width = set->lefts[set->columns];
    raster->height = set->tops[set->rows];
    if (!set->converts)
        return;
    raster->cell = TB_CELL_F32;
    raster->scale = raster->height_unit = 1;
    raster->offset = 0;
    raster->is_picture = raster->has_nodata = false;
    tb_note(raster->run, "height-units",
            "%s: its tiles differ in their unit or scale, and each was converted",
            raster->path.text);
}

static struct tb_phrase how_they_meet(struct tb_size overlap)
{
    if (overlap.width != overlap.height)
        return tb_phrase("overlap by %d columns and %d rows", overlap.width, overlap.height);
    return overlap.width > 1 ? tb_phrase("overlap by %d samples", overlap.width)
                             : tb_phrase(overlap.width ? "share their edges" : "abut");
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
        raster->state = set;
        raster->close = close_tiles;
    }
    if (!set || !arrange(set, tiles, count, name.pattern.text, err) || !compare_tiles(set, err) ||
        !settle(set, arrangement, name.pattern.text, err) ||
        !lay_out(set, name.pattern.text, err)) {
        for (int i = 0; i < count; i++)
            tb_raster_close(tiles[i]);
        tb_raster_close(raster);
        return NULL;
    }
    take_after(raster, set);
    tb_run_used(raster->run, "tile-edges");
    tb_run_used(raster->run, "tile-overlap");
    tb_run_used(raster->run, "tile-origin");
    tb_note(
        raster->run, "tile-set",
        "%s: %d x %d tiles that %s%s, with y counted from the %s; --tile-overlap and --tile-origin "
        "override this",
        raster->path.text, set->columns, set->rows, how_they_meet(set->overlap).text,
        set->guessed ? " (a guess, since their joins are featureless)" : "",
        set->from_south ? "south" : "north");
    return raster;
}
