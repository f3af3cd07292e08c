/* Choosing a file's tables and features, reading their fields, and saying what is amiss. */
#include "source/vector/features.h"

#include "base/gdal_api.h"
#include "source/gdal/gdal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct feature_table {
    OGRLayerH layer;
    bool chosen, has_crs, in_degrees;
    struct tb_transform *transform;
    int suited, unsuited; /* features */
    struct tb_phrase unsuited_type;
};

struct feature_reader {
    struct tb_run *run;
    const struct tb_shape_request *request;
    const char *path, *where;
    GDALDatasetH dataset;
    struct feature_table *tables;
    int table_count;
    struct tb_tracer tracer;
    int on_terrain, narrow, unset[TB_DIMENSIONS]; /* features */
    double widest;                                /* of any one, in the file's coordinates */
};

static struct tb_phrase listed(struct tb_phrase list, const char *name)
{
    return tb_phrase("%s%s%s", list.text, list.text[0] ? ", " : "", name);
}

static struct tb_phrase fields_of(OGRLayerH layer)
{
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    struct tb_phrase names = {""};
    for (int i = 0; i < OGR_FD_GetFieldCount(definition); i++)
        names = listed(names, OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, i)));
    return names.text[0] ? tb_phrase("its fields are %s", names.text) : tb_phrase("it has none");
}

static bool find_crs(const struct feature_reader *reader, struct feature_table *table,
                     struct tb_error *err)
{
    OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(table->layer);
    const char *name = crs ? OSRGetName(crs) : NULL, *ours = reader->tracer.frame->terrain.crs;
    /* A GeoPackage has to name some CRS. */
    table->has_crs = crs && !OSRIsLocal(crs) && !(name && strncmp(name, "Undefined", 9) == 0);
    table->in_degrees = table->has_crs && OSRIsGeographic(crs);
    char *text = table->has_crs && ours ? tb_crs_horizontal(crs) : NULL;
    bool ok = tb_crs_same(text, ours) || (table->transform = tb_transform_open(text, ours, err));
    free(text);
    return ok || tb_fail(err, TB_BAD_INPUT, "%s: %s", reader->path, err->message);
}

/* SQLite takes a name in double quotes for text when it has no such field. */
static bool has_quoted_fields(const char *where, OGRLayerH layer)
{
    for (const char *at = where, *end; (at = strpbrk(at, "'\"")) && (end = strchr(at + 1, *at));
         at = end + 1) {
        struct tb_phrase name = tb_phrase("%.*s", (int)(end - at - 1), at + 1);
        if (*at == '"' && OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), name.text) < 0 &&
            strcasecmp(name.text, OGR_L_GetFIDColumn(layer)) != 0 &&
            strcasecmp(name.text, OGR_L_GetGeometryColumn(layer)) != 0) {
            CPLError(CE_Failure, CPLE_AppDefined,
                     "\"%s\" is no field, and text goes in single quotes", name.text);
            return false;
        }
    }
    return true;
}

/* A database tries its query only when it is first read. */
static bool apply_query(const struct feature_reader *reader, OGRLayerH layer)
{
    CPLErrorReset();
    if (!has_quoted_fields(reader->where, layer) ||
        OGR_L_SetAttributeFilter(layer, reader->where) != OGRERR_NONE)
        return false;
    if (!GDALDatasetTestCapability(reader->dataset, ODsCRandomLayerRead))
        OGR_F_Destroy(OGR_L_GetNextFeature(layer));
    return CPLGetLastErrorType() < CE_Failure;
}

/* A query need only make sense in one of the tables. */
static bool choose_tables(struct feature_reader *reader, struct tb_error *err)
{
    const char *wanted = reader->request->table.text;
    struct tb_phrase names = {""};
    int named = 0, chosen = 0;
    for (int i = 0; i < reader->table_count; i++) {
        struct feature_table *table = &reader->tables[i];
        table->layer = GDALDatasetGetLayer(reader->dataset, i);
        names = listed(names, OGR_L_GetName(table->layer));
        if (*wanted && strcasecmp(wanted, OGR_L_GetName(table->layer)) != 0)
            continue;
        named++;
        if (reader->where && !apply_query(reader, table->layer)) {
            tb_gdal_fail(reader->path, tb_phrase("where=%s cannot be applied", reader->where).text,
                         err);
            tb_error_set(err, err->status, "%s; %s", err->message, fields_of(table->layer).text);
            continue;
        }
        chosen += table->chosen = true;
        if (!find_crs(reader, table, err))
            return false;
    }
    if (named == 0 && *wanted)
        return tb_fail(err, TB_BAD_INPUT, "%s: has no table \"%s\"; its tables are %s",
                       reader->path, wanted, names.text);
    return named == 0 || chosen > 0;
}

/* GDAL gives most of OpenStreetMap's tags in one field, as "width"=>"7","lanes"=>"2". */
static bool read_field(OGRFeatureH feature, const char *name, struct tb_phrase *text)
{
    int own = OGR_F_GetFieldIndex(feature, name), tags = OGR_F_GetFieldIndex(feature, "other_tags");
    if (own >= 0) {
        *text = tb_phrase("%s", OGR_F_GetFieldAsString(feature, own));
    } else if (tags >= 0) {
        struct tb_phrase key = tb_phrase("\"%s\"=>\"", name);
        const char *tag = strstr(OGR_F_GetFieldAsString(feature, tags), key.text);
        const char *value = tag ? tag + strlen(key.text) : "";
        *text = tb_phrase("%.*s", (int)strcspn(value, "\""), value);
    }
    return own >= 0 || tags >= 0;
}

/* A value that is no good matters only in a feature that is then used. */
static bool read_numbers(struct feature_reader *reader, const struct feature_table *table,
                         OGRFeatureH feature, double *numbers, bool *unset, struct tb_error *err)
{
    for (int i = 0; i < TB_DIMENSIONS; i++) {
        const char *name = reader->request->fields[i].text;
        struct tb_phrase written = {""};
        if (*name && !read_field(feature, name, &written))
            return tb_fail(err, TB_BAD_INPUT, "%s: %s has no field \"%s\"; %s", reader->path,
                           OGR_L_GetName(table->layer), name, fields_of(table->layer).text);
        const char *text = written.text;
        double value;
        unset[i] = *name && !text[strspn(text, " ")];
        if (!*name || unset[i])
            continue;
        if (!tb_parse_dimension(i, text, &value, err))
            return tb_fail(err, TB_BAD_INPUT, "%s: feature %lld, field %s: %s", reader->path,
                           (long long)OGR_F_GetFID(feature), name, err->message);
        numbers[i] = value;
    }
    return true;
}

static bool draw_feature(struct feature_reader *reader, struct feature_table *table,
                         OGRFeatureH feature, struct tb_error *err)
{
    struct tb_tracer *tracer = &reader->tracer;
    const struct tb_drawing *drawing = tracer->drawing;
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
    if (!geometry || OGR_G_IsEmpty(geometry))
        return true;
    if (!tb_geometry_suits(drawing->kind, geometry)) {
        if (table->unsuited++ == 0)
            table->unsuited_type =
                tb_phrase("%s", OGRGeometryTypeToName(OGR_G_GetGeometryType(geometry)));
        return true;
    }
    table->suited++;
    OGREnvelope box;
    OGR_G_GetEnvelope(geometry, &box);
    reader->widest = fmax(reader->widest, fmax(box.MaxX - box.MinX, box.MaxY - box.MinY));
    double numbers[TB_DIMENSIONS], spacing = tracer->frame->spacing;
    bool unset[TB_DIMENSIONS] = {0};
    memcpy(numbers, reader->request->numbers, sizeof numbers);
    bool sound = read_numbers(reader, table, feature, numbers, unset, err);
    int hits = drawing->hits, strokes = drawing->strokes.count, polygons = drawing->polygons.count;
    tracer->figure = tb_figure_of(numbers, spacing);
    tracer->transform = tracer->reckoning == TB_BY_OWN_CRS ? table->transform : NULL;
    if (!tb_trace_geometry(tracer, geometry, err))
        return false;
    if (drawing->hits > hits) {
        reader->on_terrain++;
        reader->narrow += drawing->strokes.count > strokes && numbers[TB_WIDTH] < 1.4 * spacing;
        for (int i = 0; i < TB_DIMENSIONS; i++)
            reader->unset[i] += unset[i];
    }
    return sound || (drawing->strokes.count == strokes && drawing->polygons.count == polygons);
}

/* GDAL's last error tells a failure from the end. `only` is NULL to take tables as they come. */
static bool draw_table(struct feature_reader *reader, struct feature_table *only,
                       struct tb_error *err)
{
    if (only)
        OGR_L_ResetReading(only->layer);
    else
        GDALDatasetResetReading(reader->dataset);
    for (bool ok = true; ok;) {
        OGRLayerH layer = only ? only->layer : NULL;
        CPLErrorReset();
        OGRFeatureH feature =
            only ? OGR_L_GetNextFeature(layer)
                 : GDALDatasetGetNextFeature(reader->dataset, &layer, NULL, NULL, NULL);
        if (CPLGetLastErrorType() >= CE_Failure)
            ok = tb_gdal_fail(reader->path, "its features cannot be read", err);
        if (!feature)
            return ok;
        for (int i = 0; ok && i < reader->table_count; i++)
            if (reader->tables[i].layer == layer && reader->tables[i].chosen)
                ok = draw_feature(reader, &reader->tables[i], feature, err);
        OGR_F_Destroy(feature);
    }
    return false;
}

static bool draw_tables(struct feature_reader *reader, enum tb_reckoning reckoning,
                        struct tb_error *err)
{
    reader->tracer.reckoning = reckoning;
    for (int i = 0; i < reader->table_count; i++)
        reader->tables[i].suited = reader->tables[i].unsuited = 0;
    if (GDALDatasetTestCapability(reader->dataset, ODsCRandomLayerRead))
        return draw_table(reader, NULL, err);
    for (int i = 0; i < reader->table_count; i++)
        if (reader->tables[i].chosen && !draw_table(reader, &reader->tables[i], err))
            return false;
    return true;
}

static bool has_landed(const struct feature_reader *reader)
{
    return reader->on_terrain > 0 || reader->tracer.met_ground;
}

static bool refuse_degrees(const struct feature_reader *reader, struct tb_error *err)
{
    return tb_fail(
        err, TB_BAD_INPUT, "%s: is in degrees, and %s", reader->path,
        reader->tracer.frame->terrain.crs
            ? "names no CRS; copy its .prj too, or give it one with `ogr2ogr -a_srs EPSG:4326`"
            : "the terrain has no CRS to bring it to; give the heights one with --source-crs, or "
              "draw in metres");
}

/* GeoJSON claims degrees whatever it holds, so a CRS counts only if the coordinates can be in it.
 */
static bool draw_where_meant(struct feature_reader *reader, struct tb_error *err)
{
    const struct tb_tracer *tracer = &reader->tracer;
    const struct tb_frame *frame = tracer->frame;
    bool has_crs = false, in_degrees = false;
    for (int i = 0; i < reader->table_count; i++) {
        has_crs |= reader->tables[i].has_crs;
        in_degrees |= reader->tables[i].in_degrees;
    }
    enum tb_reckoning reckoning = !frame->placed                  ? TB_BY_METRES_FROM_CORNER
                                  : has_crs && frame->terrain.crs ? TB_BY_OWN_CRS
                                                                  : TB_BY_TERRAINS_COORDINATES;
    if (!draw_tables(reader, reckoning, err))
        return false;
    struct tb_point least = tracer->least, most = tracer->most;
    bool can_be_degrees = fmax(-least.x, most.x) <= 360 && fmax(-least.y, most.y) <= 90;
    if (frame->placed && !frame->terrain.crs && in_degrees && can_be_degrees && !has_landed(reader))
        return refuse_degrees(reader, err);
    bool in_doubt = !has_crs || (in_degrees && !can_be_degrees);
    while (in_doubt && tracer->met_any && !has_landed(reader) &&
           reckoning < TB_BY_METRES_FROM_CORNER)
        if (!draw_tables(reader, ++reckoning, err))
            return false;
    /* Degrees that are taken for metres make specks. */
    bool is_tiny = reader->widest > 0 ? reader->widest < fmax(2, 2 * frame->spacing)
                                      : in_degrees && most.x - least.x < 2 && most.y - least.y < 2;
    bool is_whole = least.x == floor(least.x) && least.y == floor(least.y);
    if (reckoning == TB_BY_METRES_FROM_CORNER && can_be_degrees && is_tiny && !is_whole)
        return refuse_degrees(reader, err);
    if (frame->placed && reckoning != TB_BY_OWN_CRS && has_landed(reader))
        tb_note(reader->run, "shape-crs", "%s: took its coordinates for %s", reader->path,
                reckoning == TB_BY_METRES_FROM_CORNER
                    ? "metres east and south of the terrain's north-west sample"
                    : "the terrain's own");
    return true;
}

static bool check_geometries(const struct feature_reader *reader, struct tb_error *err)
{
    enum tb_figure_kind kind = reader->request->kind;
    const char *needed = kind <= TB_RIVER ? "lines" : "polygons", *other = NULL;
    struct tb_phrase used = {""};
    int used_count = 0;
    for (int i = 0; i < reader->table_count; i++) {
        const struct feature_table *table = &reader->tables[i];
        other = table->unsuited ? table->unsuited_type.text : other;
        if (table->suited == 0)
            continue;
        used = listed(used, OGR_L_GetName(table->layer));
        used_count++;
        if (table->unsuited > 0)
            tb_warn(reader->run, "shape-geometry",
                    "%s: a %s needs %s, so %d of its features were left out, such as a %s; choose "
                    "the others with where=, or remove them",
                    reader->path, tb_figure_kind_names[kind], needed, table->unsuited,
                    table->unsuited_type.text);
    }
    if (used_count > 1)
        tb_note(reader->run, "shape-tables", "%s: took features from %s; table=NAME chooses one",
                reader->path, used.text);
    if (used_count == 0 && other)
        return tb_fail(err, TB_BAD_INPUT, "%s: has %s features, and a %s needs %s", reader->path,
                       other, tb_figure_kind_names[kind], needed);
    return used_count > 0 ||
           tb_fail(err, TB_BAD_INPUT, "%s: has no features%s%s", reader->path,
                   reader->where ? " where " : "", reader->where ? reader->where : "");
}

static bool check_place(const struct feature_reader *reader, struct tb_error *err)
{
    const struct tb_tracer *tracer = &reader->tracer;
    const struct tb_frame *frame = tracer->frame;
    if (reader->on_terrain > 0)
        return true;
    double x[] = {0, frame->terrain.width - 1}, y[] = {0, frame->terrain.height - 1};
    for (int i = 0; i < 2; i++)
        if (frame->placed) {
            tb_grid_to_world(&frame->terrain, &x[i], &y[i]);
        } else {
            x[i] = (x[i] + (double)frame->origin[0]) * frame->spacing;
            y[i] = (y[i] + (double)frame->origin[1]) * frame->spacing;
        }
    tb_error_set(
        err, TB_BAD_INPUT,
        "%s: has nothing on the terrain. Its coordinates run from %.9g, %.9g to %.9g, "
        "%.9g, and the terrain's from %.9g, %.9g to %.9g, %.9g%s%s",
        reader->path, tracer->least.x, tracer->least.y, tracer->most.x, tracer->most.y, x[0],
        fmin(y[0], y[1]), x[1], fmax(y[0], y[1]),
        frame->placed ? tb_grid_middle_text(&frame->terrain, " in its own CRS, around ").text : "",
        frame->placed
            ? "; move the features there, or check their CRS and that east comes before north"
            : " metres east and south");
    bool is_next_door = tb_area(frame->reach) > 0 && tracer->met_ground;
    if (is_next_door)
        tb_warn(reader->run, "shape-outside", "%s", err->message);
    return is_next_door;
}

static void note_sizes(const struct feature_reader *reader)
{
    for (int i = 0; i < TB_DIMENSIONS; i++)
        if (reader->unset[i] > 0)
            tb_note(reader->run, "shape-field-empty",
                    "%s: the field %s is empty in %d of its features, which take the default",
                    reader->path, reader->request->fields[i].text, reader->unset[i]);
    if (reader->narrow > 0)
        tb_note(reader->run, "shape-widened",
                "%s: the grid is too coarse for %d of its features, which were widened to %.3g m; "
                "give a finer --resolution",
                reader->path, reader->narrow, 1.42 * reader->tracer.frame->spacing);
}

/* OpenStreetMap keeps roads, streams and fences in one table. */
static const char *query_of(const struct feature_reader *reader)
{
    static const char *const tagged[] = {"highway IS NOT NULL", "waterway IS NOT NULL",
                                         "building IS NOT NULL", "natural = 'water'"};
    const struct tb_shape_request *request = reader->request;
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(reader->dataset));
    if (request->where.text[0])
        return request->where.text;
    if (request->kind > TB_LAKE || strcmp(driver, "OSM") != 0)
        return NULL;
    tb_note(reader->run, "shape-tags", "%s: took the features where %s; where= chooses others",
            reader->path, tagged[request->kind]);
    return tagged[request->kind];
}

bool tb_draw_features(struct tb_run *run, const struct tb_frame *frame,
                      const struct tb_shape_request *request, struct tb_drawing *drawing, int group,
                      int *count, struct tb_error *err)
{
    struct feature_reader reader = {run, request, request->path.text,
                                    .tracer = {frame, drawing, .group = group}};
    if (!(reader.dataset = tb_vector_open(run, reader.path, err)))
        return false;
    reader.where = query_of(&reader);
    reader.table_count = GDALDatasetGetLayerCount(reader.dataset);
    reader.tables = tb_alloc(reader.table_count + 1, sizeof *reader.tables, err);
    bool ok = reader.tables && choose_tables(&reader, err) && draw_where_meant(&reader, err) &&
              check_geometries(&reader, err) && check_place(&reader, err);
    if (ok)
        note_sizes(&reader);
    *count = reader.on_terrain;
    for (int i = 0; reader.tables && i < reader.table_count; i++)
        tb_transform_close(reader.tables[i].transform);
    free(reader.tables);
    free(reader.tracer.points.data);
    GDALClose(reader.dataset);
    return ok;
}
