#include "format/godot_region.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const tb_region_map_names[] = {"height", "control", "color", NULL};

static const char class_name[] = "Terrain3DRegion";
static const float data_version = 0.93f;

static const struct {
    const char *property, *format;
    uint32_t blank;
} maps[] = {
    {"height_map", "RFloat", 0},
    {"control_map", "RFloat", 1}, /* left to the autoshader */
    {"color_map", "RGBA8", TB_REGION_NEUTRAL_COLOR},
};

struct tb_phrase tb_region_name(int x, int y)
{
    return tb_phrase("terrain3d%c%02d%c%02d.res", x < 0 ? '-' : '_', abs(x), y < 0 ? '-' : '_',
                     abs(y));
}

static bool read_coordinate(const char *text, int *value)
{
    *value = (text[0] == '-' ? -1 : 1) * (10 * (text[1] - '0') + text[2] - '0');
    return (text[0] == '-' || text[0] == '_') && isdigit((unsigned char)text[1]) &&
           isdigit((unsigned char)text[2]);
}

bool tb_region_location(const char *name, int *x, int *y)
{
    return strlen(name) == strlen("terrain3d_00_00.res") && strncmp(name, "terrain3d", 9) == 0 &&
           tb_ends_with(name, ".res") && read_coordinate(name + 9, x) &&
           read_coordinate(name + 12, y);
}

static bool set_reals(struct tb_region_file *region, const char *name, int count,
                      const double *values, struct tb_error *err)
{
    struct tb_godot_writer value = {.doubles = region->resource.doubles};
    tb_godot_put_u32(&value, count == 1 ? TB_GODOT_REAL : TB_GODOT_VECTOR2);
    for (int i = 0; i < count; i++)
        tb_godot_put_real(&value, values[i]);
    return tb_godot_set(&region->resource, tb_godot_main(&region->resource), name, &value, err);
}

bool tb_region_create(struct tb_region_file *region, int size, double spacing, struct tb_error *err)
{
    *region = (struct tb_region_file){.size = size, .spacing = spacing};
    if (!tb_godot_create(&region->resource, class_name, err) ||
        !set_reals(region, "version", 1, &(double){data_version}, err))
        return false;
    struct tb_godot_writer value = {0};
    tb_godot_put_u32(&value, TB_GODOT_INT);
    tb_godot_put_u32(&value, size);
    return tb_godot_set(&region->resource, tb_godot_main(&region->resource), "region_size", &value,
                        err) &&
           set_reals(region, "vertex_spacing", 1, &spacing, err);
}

void tb_region_free(struct tb_region_file *region)
{
    tb_godot_free(&region->resource);
}

struct image {
    bool present;
    double width, height;
    struct tb_span format, texels;
};

static struct image find_image(const struct tb_godot_resource *resource, enum tb_region_map map)
{
    struct image image = {0};
    const struct tb_godot_record *record =
        tb_godot_follow(resource, tb_godot_get(tb_godot_main(resource), maps[map].property));
    if (!record)
        return image;
    image.present = true;
    struct tb_godot_reader reader = {.rest = tb_godot_get(record, "data"),
                                     .doubles = resource->doubles};
    uint32_t count = tb_godot_u32(&reader) == TB_GODOT_DICTIONARY ? tb_godot_count(&reader) : 0;
    for (; count > 0; count--) {
        struct tb_span key = tb_godot_as_bytes(tb_godot_value(&reader));
        struct tb_span value = tb_godot_value(&reader);
        if (tb_span_is(key, "width"))
            image.width = tb_godot_as_number(value, resource->doubles);
        else if (tb_span_is(key, "height"))
            image.height = tb_godot_as_number(value, resource->doubles);
        else if (tb_span_is(key, "format"))
            image.format = tb_godot_as_bytes(value);
        else if (tb_span_is(key, "data"))
            image.texels = tb_godot_as_bytes(value);
    }
    return image;
}

/* Whether an array in the value holds anything that is not itself a container or a flag: erasing
 * the last plant can leave the empty cells behind. */
static bool holds_instances(struct tb_span value, bool doubles, bool in_array)
{
    struct tb_godot_reader reader = {.rest = value, .doubles = doubles};
    uint32_t tag = tb_godot_u32(&reader);
    if (tag == TB_GODOT_OBJECT)
        return true;
    if (tag != TB_GODOT_DICTIONARY && tag != TB_GODOT_ARRAY)
        return in_array && value.size > 8;
    for (uint32_t count = tb_godot_count(&reader); count > 0; count--) {
        if (tag == TB_GODOT_DICTIONARY)
            tb_godot_value(&reader);
        if (holds_instances(tb_godot_value(&reader), doubles, tag == TB_GODOT_ARRAY))
            return true;
    }
    return false;
}

static bool check_image(struct tb_region_file *region, enum tb_region_map map, const char *path,
                        struct tb_error *err)
{
    struct image image = find_image(&region->resource, map);
    bool half = map == TB_REGION_HEIGHT && tb_span_is(image.format, "RHalf");
    size_t size = (size_t)region->size * region->size * (half ? 2 : 4);
    region->resource.unsupported =
        image.present &&
        (image.width != region->size || image.height != region->size || image.texels.size < size ||
         !(half || tb_span_is(image.format, maps[map].format)));
    return !region->resource.unsupported ||
           tb_fail(err, TB_BAD_INPUT, "%s: its %s map is not %d x %d texels of %s", path,
                   tb_region_map_names[map], region->size, region->size, maps[map].format);
}

bool tb_region_load(struct tb_region_file *region, const char *path, struct tb_error *err)
{
    *region = (struct tb_region_file){0};
    const struct tb_godot_resource *resource = &region->resource;
    if (!tb_godot_load(&region->resource, path, err))
        return false;
    const struct tb_godot_record *record = tb_godot_main(resource);
    if (!tb_span_is(record->class_name, class_name))
        return tb_fail(err, TB_BAD_INPUT, "%s: is a Godot resource, but not a %s", path,
                       class_name);
    double size = tb_godot_as_number(tb_godot_get(record, "region_size"), resource->doubles);
    if (isnan(size))
        size = find_image(resource, TB_REGION_HEIGHT).width;
    for (int legal = TB_REGION_SMALLEST; legal <= TB_REGION_LARGEST; legal *= 2)
        if (size == legal)
            region->size = legal;
    if (region->size == 0)
        return tb_fail(err, TB_BAD_INPUT, "%s: its size, %g, is not a power of two from %d to %d",
                       path, size, TB_REGION_SMALLEST, TB_REGION_LARGEST);
    region->spacing = tb_godot_as_number(tb_godot_get(record, "vertex_spacing"), resource->doubles);
    if (!(region->spacing > 0 && isfinite(region->spacing)))
        region->spacing = 1; /* Godot leaves out a property that has its default */
    /* "multimeshes" is where Terrain3D 0.9.3 kept them. */
    region->has_instances =
        holds_instances(tb_godot_get(record, "instances"), resource->doubles, false) ||
        holds_instances(tb_godot_get(record, "multimeshes"), resource->doubles, false);
    for (int map = 0; map < TB_REGION_MAPS; map++)
        if (!check_image(region, map, path, err))
            return false;
    return true;
}

static uint32_t widen_half(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    float value = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? ldexpf((float)fraction, -24)
                                  : ldexpf((float)(1024 + fraction), exponent - 25);
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits | (uint32_t)(half >> 15) << 31;
}

void tb_region_get(const struct tb_region_file *region, enum tb_region_map map, uint32_t *texels)
{
    struct image image = find_image(&region->resource, map);
    size_t count = (size_t)region->size * region->size;
    const uint8_t *stored = image.texels.data;
    if (stored && !tb_span_is(image.format, "RHalf")) {
        memcpy(texels, stored, count * sizeof *texels);
        return;
    }
    for (size_t i = 0; i < count; i++)
        texels[i] = stored ? widen_half(stored[2 * i] | stored[2 * i + 1] << 8) : maps[map].blank;
}

static void put_entry(struct tb_godot_writer *writer, const char *key, enum tb_godot_tag tag)
{
    tb_godot_put_u32(writer, TB_GODOT_STRING);
    tb_godot_put_string(writer, tb_span_of(key));
    tb_godot_put_u32(writer, tag);
}

static bool set_height_range(struct tb_region_file *region, const uint32_t *texels,
                             struct tb_error *err)
{
    float lowest = INFINITY, highest = -INFINITY, height;
    for (size_t i = 0; i < (size_t)region->size * region->size; i++) {
        memcpy(&height, &texels[i], sizeof height);
        lowest = height < lowest ? height : lowest;
        highest = height > highest ? height : highest;
    }
    return set_reals(region, "height_range", 2, (double[]){lowest, highest}, err);
}

bool tb_region_set(struct tb_region_file *region, enum tb_region_map map, const uint32_t *texels,
                   struct tb_error *err)
{
    struct tb_godot_resource *resource = &region->resource;
    if (map == TB_REGION_HEIGHT && !set_height_range(region, texels, err))
        return false;
    struct tb_godot_record *record =
        tb_godot_follow(resource, tb_godot_get(tb_godot_main(resource), maps[map].property));
    if (!record && !(record = tb_godot_attach(resource, maps[map].property, "Image", err)))
        return false;

    uint32_t bytes = (uint32_t)region->size * region->size * sizeof *texels;
    struct tb_godot_writer value = {0};
    tb_godot_put_u32(&value, TB_GODOT_DICTIONARY);
    tb_godot_put_u32(&value, 5);
    put_entry(&value, "width", TB_GODOT_INT);
    tb_godot_put_u32(&value, region->size);
    put_entry(&value, "height", TB_GODOT_INT);
    tb_godot_put_u32(&value, region->size);
    put_entry(&value, "format", TB_GODOT_STRING);
    tb_godot_put_string(&value, tb_span_of(maps[map].format));
    put_entry(&value, "mipmaps", TB_GODOT_BOOL); /* Terrain3D makes the colour map's on loading */
    tb_godot_put_u32(&value, false);
    put_entry(&value, "data", TB_GODOT_BYTES);
    tb_godot_put_u32(&value, bytes);
    tb_godot_put(&value, texels, bytes);
    return tb_godot_set(resource, record, "data", &value, err);
}

struct move {
    double from, to; /* spacings */
    tb_region_rise *rise;
    const void *context;
    struct tb_godot_writer moved;
};

/* A transform is nine reals of basis, then its origin in metres from the region's first sample. */
static void move_transform(struct move *move, struct tb_godot_reader *reader)
{
    struct tb_span basis = tb_godot_take(reader, reader->doubles ? 72 : 36);
    double x = tb_godot_real(reader), y = tb_godot_real(reader), z = tb_godot_real(reader);
    double rise = move->rise ? move->rise(move->context, x / move->from, z / move->from) : 0;
    tb_godot_put(&move->moved, basis.data, basis.size);
    tb_godot_put_real(&move->moved, x * (move->to / move->from));
    tb_godot_put_real(&move->moved, isfinite(rise) ? y + rise : y);
    tb_godot_put_real(&move->moved, z * (move->to / move->from));
}

static void move_value(struct move *move, struct tb_span value)
{
    struct tb_godot_reader reader = {.rest = value, .doubles = move->moved.doubles};
    uint32_t tag = tb_godot_u32(&reader);
    uint64_t parts = tag == TB_GODOT_ARRAY        ? tb_godot_count(&reader)
                     : tag == TB_GODOT_DICTIONARY ? 2 * (uint64_t)tb_godot_count(&reader)
                                                  : 0;
    tb_godot_put(&move->moved, value.data, value.size - reader.rest.size);
    for (; parts > 0; parts--)
        move_value(move, tb_godot_value(&reader));
    if (tag == TB_GODOT_TRANSFORM)
        move_transform(move, &reader);
    else
        tb_godot_put(&move->moved, reader.rest.data, reader.rest.size);
}

bool tb_region_move_instances(struct tb_region_file *region, double spacing, tb_region_rise *rise,
                              const void *context, struct tb_error *err)
{
    struct tb_godot_resource *resource = &region->resource;
    bool respaced = (float)spacing != (float)region->spacing;
    struct move move = {region->spacing,
                        respaced ? spacing : region->spacing,
                        rise,
                        context,
                        {.doubles = resource->doubles}};
    struct tb_span instances = tb_godot_get(tb_godot_main(resource), "instances");
    if (instances.size > 0) {
        move_value(&move, instances);
        if (!tb_godot_set(resource, tb_godot_main(resource), "instances", &move.moved, err))
            return false;
    }
    region->spacing = spacing;
    return !respaced || set_reals(region, "vertex_spacing", 1, &spacing, err);
}
