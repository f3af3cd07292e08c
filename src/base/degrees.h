/* degrees.h: latitudes and longitudes as people write them. */
#ifndef TB_DEGREES_H
#define TB_DEGREES_H

#include "base/text.h"

enum tb_compass_axis { TB_NO_AXIS, TB_LATITUDE, TB_LONGITUDE };

/* Reads -84.25, 84.25W, W84.25 or 84.25° W. `axis` is what the letter says, if there is one. */
bool tb_parse_degrees(const char *text, double *degrees, enum tb_compass_axis *axis);

/* Reads a pair into the latitude and then the longitude. Letters decide which is which; without
 * any, `first` does. False too when both name one axis. */
bool tb_parse_place(const char *one, const char *other, enum tb_compass_axis first,
                    double place[2]);

/* "45.98N,7.66E" */
struct tb_phrase tb_place_text(double latitude, double longitude);

#endif
