/* gullies.h: networks of gullies, cut into heights, in integers.
 *
 * The world is divided into square cells, and each has a spring at a random place in it. A spring
 * drains to the steepest of its neighbours, and a gully is cut along that link, deeper where more
 * springs feed it. Links run in any direction, so they show nothing of the samples' grid.
 *
 * Two kernels do this, in several passes each. `soil` works on samples, and `gullies` on springs.
 */
#ifndef TB_GULLIES_H
#define TB_GULLIES_H

#include "both.h"

#define TB_GULLY_RISE 1024 /* the height that equals the distance between samples */
#define TB_GULLY_HIGHEST (1 << 29)
#define TB_GULLY_VOID (-0x7fffffff - 1)
#define TB_GULLY_ONE 256   /* the whole, where a number is a share */
#define TB_WIDEST_GULLY 24 /* samples across a cell */

#define TB_GULLY_UPSTREAM 3  /* the links through which a spring's water is followed */
#define TB_GULLY_CUT_REACH 3 /* cells from a sample to the ends of any gully that cuts it */
#define TB_GULLY_REACH \
    (TB_GULLY_CUT_REACH + TB_GULLY_UPSTREAM + 1) /* and to all that decides those */

#define TB_SLUMP_REACH (1 + 2) /* samples */
#define TB_SILT_REACH 8

/* The planes of samples, which are a step's `aside`. */
#define TB_SOIL_PLAIN 0 /* the ground with no gullies */
#define TB_SOIL_HEIGHTS 1
#define TB_SOIL_CUTS 2
#define TB_SOIL_MEANS 3
#define TB_SOIL_SPARE 4
#define TB_SOIL_PLANES 5

/* The passes of `soil`. */
#define TB_SOIL_WHOLE 0   /* metres in `from`, to the plain heights and a copy of them */
#define TB_SOIL_SLUMP 1   /* wears down bumps along `move`; `amount` is a share */
#define TB_SOIL_AVERAGE 2 /* over `amount` moves to each side */
#define TB_SOIL_SETTLE 3  /* lowers by the cuts and raises by their means, so no ground is lost */
#define TB_SOIL_COVER 4   /* with silt, `amount` sixteenths as deep as those means */
#define TB_SOIL_DRAIN 5   /* lets silt run off; what stays fills small hollows until they drain */
#define TB_SOIL_METRES 6  /* adds the change to the metres in `from`, and writes `to` */

/* The planes of springs, which are the `to` of `gullies`. Its `from` is the planes of samples. */
#define TB_SPRING_X 0 /* sixteenths of a sample, from the planes' first */
#define TB_SPRING_Y 1
#define TB_SPRING_HEIGHT 2
#define TB_SPRING_TO 3    /* the spring that it drains to, or itself */
#define TB_SPRING_WATER 4 /* the springs that feed it, itself included; and next, a step later */
#define TB_SPRING_DEPTH 6
#define TB_SPRING_COSINE 7 /* of its link */
#define TB_SPRING_SINE 8
#define TB_SPRING_LENGTH 9
#define TB_SPRING_PER_LENGTH 10
#define TB_SPRING_BOX 11 /* the samples that its gully may cut: see tb_box_of_gully */
#define TB_SPRING_PLANES 12

/* The passes of `gullies`. All but the last go over cells. */
#define TB_GULLY_PLACE 0
#define TB_GULLY_LINK 1
#define TB_GULLY_FEED 2 /* the water from one link upstream, and next from two */
#define TB_GULLY_DEEPEN 4
#define TB_GULLY_CUT 5

#endif
