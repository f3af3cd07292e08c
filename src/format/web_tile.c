#include "format/web_tile.h"

#include "base/grid.h"

#include <math.h>

uint64_t tb_web_tile_id(struct tb_web_tile tile)
{
    uint64_t id = ((UINT64_C(1) << 2 * tile.z) - 1) / 3;
    uint32_t x = tile.x, y = tile.y;
    for (int bit = tile.z - 1; bit >= 0; bit--) {
        uint32_t east = x >> bit & 1, south = y >> bit & 1;
        id += (uint64_t)(3 * east ^ south) << 2 * bit;
        if (!south) { /* the curve runs through the northern quadrants mirrored on a diagonal */
            uint32_t turned = east ? ~y : y;
            y = east ? ~x : x;
            x = turned;
        }
    }
    return id;
}

double tb_web_x(double longitude)
{
    return (longitude + 180) / 360;
}

double tb_web_y(double latitude)
{
    double limited = TB_CLAMP(latitude, -TB_MERCATOR_LATITUDE, TB_MERCATOR_LATITUDE);
    double y = 0.5 - asinh(tan(limited * M_PI / 180)) / (2 * M_PI);
    return TB_CLAMP(y, 0, 1);
}

double tb_web_longitude(double x)
{
    return x * 360 - 180;
}

double tb_web_latitude(double y)
{
    return atan(sinh((0.5 - y) * 2 * M_PI)) * 180 / M_PI;
}
