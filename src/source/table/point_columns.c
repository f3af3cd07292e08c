/* Which column of a table is x, which y and which the value. */
#include "source/table/points.h"

#include "source/geo/crs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { NO_AXIS = -1, MOST_WORDS = 8 };

/* The names of one family go together: x with y, and longitude with latitude. */
enum family { LETTERS, DEGREES, COMPASS, INITIALS, INDICES, FAMILIES };

static const char *const ground_names[FAMILIES][2][12] = {
    [LETTERS] = {{"x", "xcoord", "coordx", "utmx", "xutm"},
                 {"y", "ycoord", "coordy", "utmy", "yutm"}},
    [DEGREES] = {{"lon", "long", "lng", "longitude", "longitud", "laenge", "länge", "xlong"},
                 {"lat", "latitude", "latitud", "breite", "xlat"}},
    [COMPASS] = {{"east", "easting", "eastings", "rechtswert", "ostwert", "ost", "rw", "este",
                  "est", "utme"},
                 {"north", "northing", "northings", "hochwert", "nordwert", "nord", "hw", "norte",
                  "utmn"}},
    [INITIALS] = {{"e"}, {"n"}},
    [INDICES] = {{"col", "column"}, {"row"}},
};

/* The first list of each role is the likelier. */
static const char *const value_names[][2][24] = {
    [TB_ROLE_HEIGHTS] = {{"z", "zcoord", "elev", "elevation", "ele", "height", "alt", "altitude",
                          "topo", "hoehe", "höhe", "cota", "quota", "altura", "elevacion",
                          "hoogte"},
                         {"h", "dem", "dtm", "rl", "level", "depth", "bathymetry", "value",
                          "band"}},
    [TB_ROLE_MASK] = {{"weight", "mask", "share", "fraction", "value"}, {"z"}},
    [TB_ROLE_COLOR] = {{"value"}},
    [TB_ROLE_NUMBERS] = {{"class", "classification", "code", "gridcode", "landcover", "value"},
                         {"z"}},
    [TB_ROLE_CONTROL] = {{"control", "value"}, {"z"}},
};

/* Columns that go with coordinates and values, and are neither. */
static const char *const side_words[] = {
    "err",     "error",  "sigma",  "sd",        "std",   "stdev",  "stddev",   "uncertainty",
    "unc",     "rms",    "normal", "accuracy",  "delta", "count",  "id",       "fid",
    "oid",     "index",  "nr",     "objectid",  "time",  "date",   "pointid",  "quality",
    "unnamed", "flag",   "var",    "intensity", "year",  "weight", "variance", "ref",
    "slope",   "aspect", "red",    "green",     "blue",  NULL,
};

/* Words that add nothing to a name, as in POINT_X, "Lat (WGS 84)" and decimalLatitude. */
static const char *const filler_words[] = {
    "point",   "coord",   "coordinate", "pos", "position", "utm", "wgs",  "dd",     "deg",
    "degrees", "decimal", "grid",       "gps", "map",      "in",  "mean", "ground", "terrain",
    "navd",    "ngvd",    "msl",        "asl", "amsl",     "egm", NULL,
};

struct heading {
    int axis;
    enum family family;
    int rank;          /* how surely it names that axis; more is surer */
    bool is_qualified; /* by a word before its name, as in canopy_height */
    bool is_aside, is_depth;
    double unit;
};

struct words {
    char text[MOST_WORDS][24];
    int count;
};

static bool is_letter(char letter)
{
    return isalpha((uint8_t)letter) || (uint8_t)letter > 127;
}

/* Parts a heading at all but letters, and where a capital starts a word. */
static struct words words_of(const char *text)
{
    struct words words = {0};
    while (*text && words.count < MOST_WORDS) {
        int length = 0;
        while (is_letter(text[length]) && !(length > 0 && islower((uint8_t)text[length - 1]) &&
                                            isupper((uint8_t)text[length])))
            length++;
        if (length > 0)
            snprintf(words.text[words.count++], sizeof words.text[0], "%.*s", length, text);
        text += TB_MAX(length, 1);
    }
    return words;
}

/* The unit in "z (US survey foot)", "elev_ft" or a cell of a row of units. */
static double unit_in(const char *text)
{
    const char *bracket = strpbrk(text, "(["), *last = strrchr(text, '_');
    const char *inside = bracket ? bracket + 1 : last ? last + 1 : text;
    double unit = tb_unit_metres(tb_trimmed(inside, strcspn(inside, ")]")).text);
    struct words words = words_of(text);
    for (int i = 0; unit == 0 && i < words.count; i++)
        unit = strcasecmp(words.text[i], "in") == 0 ? 0 : tb_unit_metres(words.text[i]);
    return unit;
}

/* What one word names; its rank is 0 when that is nothing. */
static struct heading read_word(const char *word, enum tb_role role)
{
    for (enum family family = 0; family < FAMILIES; family++)
        for (int axis = 0; axis < 2; axis++)
            if (tb_name_index(ground_names[family][axis], word) >= 0)
                return (struct heading){axis, family, .rank = family >= INITIALS ? 2 : 4};
    for (int list = 0; list < 2; list++)
        if (tb_name_index(value_names[role][list], word) >= 0)
            return (struct heading){TB_Z, .rank = 4 - 2 * list};
    return (struct heading){.axis = NO_AXIS};
}

static struct heading read_heading(const char *text, enum tb_role role)
{
    struct words words = words_of(tb_phrase("%.*s", (int)strcspn(text, "(["), text).text);
    struct heading heading = {.axis = NO_AXIS};
    bool is_aside = words.count == 0, has_more = false, is_depth = false;
    for (int i = 0; i < words.count; i++) {
        const char *word = words.text[i];
        struct heading named = read_word(word, role);
        if (named.rank > heading.rank) {
            heading = named;
            heading.is_qualified = has_more;
        }
        is_depth |= strcasecmp(word, "depth") == 0;
        is_aside |= named.rank == 0 && tb_name_index(side_words, word) >= 0;
        has_more |=
            named.rank == 0 && tb_name_index(filler_words, word) < 0 && tb_unit_metres(word) == 0;
    }
    /* "Column1" is a spreadsheet's name for any column, and "n points" is no northing. */
    bool is_vague = heading.axis != TB_Z && heading.family >= INITIALS &&
                    (has_more || (heading.family == INDICES && strpbrk(text, "0123456789")));
    is_aside |= strcasecmp(text, "band") == 0; /* xarray's, which holds the band's number */
    if (is_aside || is_vague)
        heading = (struct heading){.axis = NO_AXIS, .is_aside = is_aside && words.count > 0};
    heading.rank -= heading.rank > 0 && has_more;
    heading.is_depth = is_depth;
    heading.unit = unit_in(text);
    return heading;
}

bool tb_names_an_axis(const struct tb_text_row *row)
{
    bool named[3] = {0}, surely = false;
    for (int i = 0; i < row->count; i++) {
        struct heading heading = read_heading(row->cells[i], TB_ROLE_HEIGHTS);
        if (heading.axis != NO_AXIS)
            named[heading.axis] = true;
        surely |= heading.axis != TB_Z && heading.rank == 4;
    }
    return (named[TB_X] && named[TB_Y]) || (surely && row->count >= 3 && named[TB_Z]);
}

struct choice {
    const struct tb_raster *raster;
    const struct tb_point_table *table;
    struct heading headings[TB_MOST_CELLS];
    struct tb_point_columns *columns;
};

static struct tb_phrase describe_columns(const struct tb_point_table *table)
{
    if (table->header.count == 0)
        return tb_phrase("it has no header, and columns 1 to %d", table->width);
    struct tb_phrase list = tb_phrase("its header has");
    for (int i = 0; i < table->header.count; i++)
        list = tb_phrase("%s%s \"%.30s\"", list.text, i ? "," : "", table->header.cells[i]);
    return list;
}

static bool refuse(const struct choice *choice, const char *cause, struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT, "%s: %s; %s. %s", choice->raster->path.text, cause,
                   describe_columns(choice->table).text,
                   choice->raster->request.role == TB_ROLE_HEIGHTS
                       ? "Give --columns X,Y,Z, by name or by number from 1"
                       : "Head the three that count x, y and value");
}

/* The column that best names an axis, or -1. A family of -1 is any. */
static int best_named(const struct choice *choice, int axis, int family)
{
    int best = -1;
    for (int i = 0; i < choice->table->header.count; i++) {
        const struct heading *heading = &choice->headings[i];
        if (heading->axis == axis && (family < 0 || (int)heading->family == family) &&
            (best < 0 || heading->rank > choice->headings[best].rank))
            best = i;
    }
    return best;
}

/* Of several pairs, the surest; of those, the first. */
static void name_ground(const struct choice *choice)
{
    int *at = choice->columns->at, best_rank = 0;
    for (int family = 0; family < FAMILIES; family++) {
        int x = best_named(choice, TB_X, family), y = best_named(choice, TB_Y, family);
        int rank = x < 0 || y < 0 ? 0 : choice->headings[x].rank + choice->headings[y].rank;
        bool is_best = rank > best_rank || (rank > 0 && rank == best_rank && x < at[TB_X]);
        if (rank > 0 && best_rank > 0 && family < INITIALS) {
            choice->columns->has_other_pair = true;
            memcpy(choice->columns->other_pair, is_best ? at : (int[]){x, y}, 2 * sizeof *at);
        }
        if (is_best) {
            best_rank = rank;
            at[TB_X] = x;
            at[TB_Y] = y;
        }
    }
    for (int axis = 0; best_rank == 0 && axis < 2; axis++) {
        int column = best_named(choice, axis, -1);
        at[axis] = column >= 0 && choice->headings[column].rank > 2 ? column : -1;
    }
}

static bool name_value(const struct choice *choice, struct tb_error *err)
{
    int best = choice->columns->at[TB_Z] = best_named(choice, TB_Z, -1);
    const int *at = choice->columns->at;
    for (int i = 0; best >= 0 && i < choice->table->header.count; i++) {
        const struct heading *first = &choice->headings[best], *other = &choice->headings[i];
        bool other_unit = first->unit > 0 && other->unit > 0 && first->unit != other->unit;
        bool is_equal = other->axis == TB_Z && other->rank == first->rank && !other_unit;
        bool is_unknown = other->axis == NO_AXIS && !other->is_aside && at[TB_X] >= 0 &&
                          at[TB_Y] >= 0 && *choice->table->header.cells[i];
        if (i != best && choice->table->numeric[i] &&
            (is_equal || (first->is_qualified && is_unknown)))
            return refuse(choice, "more than one column could hold its values", err);
    }
    return true;
}

/* What no heading names is taken from the columns of numbers that are left, in order. */
static bool fill_in(const struct choice *choice, struct tb_error *err)
{
    const struct tb_point_table *table = choice->table;
    int *at = choice->columns->at, left[TB_MOST_CELLS], count = 0, taken = 0;
    int unknown = (at[TB_X] < 0) + (at[TB_Y] < 0) + (at[TB_Z] < 0);
    bool ground_is_named = at[TB_X] >= 0 || at[TB_Y] >= 0;
    for (int i = 0; i < table->width; i++) {
        const struct heading *heading = &choice->headings[i];
        bool is_other = heading->is_aside || (heading->axis != NO_AXIS && heading->rank > 2);
        if (i != at[TB_X] && i != at[TB_Y] && i != at[TB_Z] &&
            (table->width == 3 || (table->numeric[i] && !is_other)))
            left[count++] = i;
    }
    if (count < unknown)
        return refuse(choice, "it lacks a column for x, y or the value", err);
    if (unknown > 0 && count > unknown && ground_is_named)
        return refuse(choice, "more than one column could hold a coordinate or its values", err);
    choice->columns->z_is_guessed = at[TB_Z] < 0 && count > unknown;
    for (int axis = 0; axis < 3; axis++)
        at[axis] = at[axis] < 0 ? left[taken++] : at[axis];
    const struct heading *x = &choice->headings[at[TB_X]], *y = &choice->headings[at[TB_Y]];
    choice->columns->certainty = !ground_is_named                               ? TB_BY_POSITION
                                 : x->family == LETTERS && y->family == LETTERS ? TB_BY_LETTER
                                                                                : TB_BY_NAME;
    return true;
}

/* A heading, whole or without its unit, or else a number. */
static int find_column(const struct tb_point_table *table, const char *name)
{
    for (int whole = 1; whole >= 0; whole--)
        for (int i = 0; i < table->header.count; i++) {
            const char *cell = table->header.cells[i];
            if (strcasecmp(tb_trimmed(cell, strcspn(cell, whole ? "" : "([")).text, name) == 0)
                return i;
        }
    double number;
    bool is_number = tb_parse_numbers(name, "", 1, &number) && number == floor(number);
    return is_number && number >= 1 && number <= table->width ? (int)number - 1 : -1;
}

/* "lon,lat,topo" or "2,1,3" picks three columns. "id,y,x,z" is a header for a file with none. */
static bool follow_option(struct choice *choice, const char *option, struct tb_error *err)
{
    struct tb_phrase text = tb_phrase("%s", option);
    struct tb_text_row names;
    tb_split_row(text.text, tb_separator_of(text.text), &names);
    int *at = choice->columns->at, found = 0;
    for (int i = 0; names.count == 3 && i < 3; i++)
        found += (at[i] = find_column(choice->table, names.cells[i])) >= 0;
    if (found < 3 && !tb_names_an_axis(&choice->table->header)) {
        at[TB_X] = at[TB_Y] = at[TB_Z] = -1;
        for (int i = TB_MIN(names.count, choice->table->width) - 1; i >= 0; i--) {
            choice->headings[i] = read_heading(names.cells[i], TB_ROLE_HEIGHTS);
            if (choice->headings[i].axis != NO_AXIS)
                at[choice->headings[i].axis] = i;
        }
        if (at[TB_Z] < 0 && names.count == 3 && TB_MIN(at[TB_X], at[TB_Y]) >= 0)
            at[TB_Z] = 3 - at[TB_X] - at[TB_Y];
    }
    if (TB_MIN(at[TB_X], TB_MIN(at[TB_Y], at[TB_Z])) < 0 || at[TB_X] == at[TB_Y] ||
        at[TB_X] == at[TB_Z] || at[TB_Y] == at[TB_Z])
        return refuse(choice,
                      tb_phrase("--columns %.200s does not pick three of its columns", option).text,
                      err);
    /* Whoever types "lat,lon,z" does not mean latitude to run east. */
    struct heading first = read_heading(names.cells[0], TB_ROLE_HEIGHTS);
    if (found == 3 && first.axis == TB_Y && first.family != LETTERS &&
        read_heading(names.cells[1], TB_ROLE_HEIGHTS).axis == TB_X) {
        int x = at[TB_Y];
        at[TB_Y] = at[TB_X];
        at[TB_X] = x;
    }
    choice->columns->certainty = TB_BY_OPTION;
    return true;
}

static bool follow_header(const struct choice *choice, struct tb_error *err)
{
    const struct tb_point_table *table = choice->table;
    bool overruns = table->header.count > 0 && table->header.width < table->width &&
                    table->numeric[table->header.width];
    if (overruns && table->separator == ',')
        return refuse(choice,
                      tb_phrase("line %zu has more values than there are headings, as when a "
                                "number with a comma in it is not in quotes",
                                table->first_line)
                          .text,
                      err);
    if (table->separator == ' ' && table->header.count > table->width)
        return refuse(choice, "it has more headings than values, so some have spaces in them", err);
    name_ground(choice);
    if (!name_value(choice, err) || !fill_in(choice, err))
        return false;
    /* R writes no heading over its row numbers. */
    choice->columns->certainty = overruns ? TB_BY_POSITION : choice->columns->certainty;
    return true;
}

bool tb_choose_point_columns(const struct tb_raster *raster, const struct tb_point_table *table,
                             struct tb_point_columns *columns, struct tb_error *err)
{
    struct choice choice = {raster, table, .columns = columns};
    *columns = (struct tb_point_columns){.at = {-1, -1, -1}};
    for (int i = 0; i < TB_MOST_CELLS; i++) {
        choice.headings[i] = read_heading(tb_cell_at(&table->header, i), raster->request.role);
        if (choice.headings[i].unit == 0)
            choice.headings[i].unit = unit_in(tb_cell_at(&table->units, i));
    }
    /* The option is about the heights, and about other tables only where they say nothing. */
    const char *option = raster->request.raw.columns;
    if (raster->request.role != TB_ROLE_HEIGHTS && tb_names_an_axis(&table->header))
        option = NULL;
    if (option)
        tb_run_used(raster->run, "columns");
    if (!(option ? follow_option(&choice, option, err) : follow_header(&choice, err)))
        return false;
    const struct heading *y = &choice.headings[columns->at[TB_Y]];
    columns->in_degrees =
        y->family == DEGREES || choice.headings[columns->at[TB_X]].family == DEGREES;
    columns->y_runs_down = y->family == INDICES && y->axis == TB_Y;
    columns->holds_depths = choice.headings[columns->at[TB_Z]].is_depth;
    for (int axis = 0; axis < 3; axis++)
        columns->units[axis] = choice.headings[columns->at[axis]].unit;
    return true;
}
