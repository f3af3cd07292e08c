/* From "File Format Specifications" in the NetCDF User's Guide: CDF-1, CDF-2 and CDF-5. */
#include "format/netcdf.h"

#include "base/grid.h"

#include <math.h>
#include <string.h>

enum { MOST_DIMENSIONS = 1024 };

struct netcdf_header {
    const uint8_t *at;
    size_t left; /* 0 once anything has run past the end */
    int count_size;
};

static void skip(struct netcdf_header *header, double size)
{
    size_t part = size < (double)header->left ? (size_t)size : header->left;
    header->at += part;
    header->left -= part;
}

static double take(struct netcdf_header *header, size_t size)
{
    double value = 0;
    for (size_t i = 0; i < size && size <= header->left; i++)
        value = 256 * value + header->at[i];
    skip(header, (double)size);
    return value;
}

static double take_count(struct netcdf_header *header)
{
    return take(header, header->count_size);
}

static double take_type_size(struct netcdf_header *header)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    size_t type = (size_t)take(header, 4);
    return type < TB_COUNT(sizes) ? sizes[type] : 0;
}

static void skip_items(struct netcdf_header *header, double item_size)
{
    skip(header, 4 * ceil(take_count(header) * item_size / 4));
}

/* No list is longer than the bytes that are left. */
static size_t take_length(struct netcdf_header *header)
{
    return (size_t)fmin(take_count(header), (double)header->left);
}

static size_t start_list(struct netcdf_header *header)
{
    skip(header, 4);
    return take_length(header);
}

static void skip_attributes(struct netcdf_header *header)
{
    for (size_t count = start_list(header); count > 0; count--) {
        skip_items(header, 1);
        skip_items(header, take_type_size(header));
    }
}

double tb_netcdf_length(const uint8_t *head, size_t size)
{
    if (size < 4 || memcmp(head, "CDF", 3) != 0)
        return 0;
    struct netcdf_header header = {head + 4, size - 4, head[3] == 5 ? 8 : 4};
    double records = take_count(&header), sides[MOST_DIMENSIONS] = {0};
    records = records < UINT32_MAX ? records : 0; /* a stream does not know */
    for (size_t i = 0, count = start_list(&header); i < count; i++) {
        skip_items(&header, 1);
        sides[i % MOST_DIMENSIONS] = take_count(&header);
    }
    skip_attributes(&header);

    double fixed_end = 0, first_record_end = 0, record_size = 0;
    for (size_t count = start_list(&header); count > 0; count--) {
        skip_items(&header, 1);
        double bytes = 1;
        bool in_records = false;
        for (size_t rank = take_length(&header); rank > 0; rank--) {
            double side = sides[(size_t)fmod(take_count(&header), MOST_DIMENSIONS)];
            in_records |= side == 0;
            bytes *= fmax(side, 1);
        }
        skip_attributes(&header);
        bytes *= take_type_size(&header);
        take_count(&header);
        double end = take(&header, head[3] == 1 ? 4 : 8) + bytes;
        if (header.left == 0)
            break;
        double *furthest = in_records ? &first_record_end : &fixed_end;
        *furthest = fmax(*furthest, end);
        record_size += in_records ? bytes : 0;
    }
    return fmax(fixed_end, records > 0 ? first_record_end + (records - 1) * record_size : 0);
}
