/* images.h: what the two halves of the images target share: the terrain's maps, and an atlas's. */
#ifndef TB_IMAGES_H
#define TB_IMAGES_H

#include "export/common/pictures.h"

/* What a map's samples are, which decides how each format stores them. */
enum tb_meaning {
    TB_MEANS_METRES,  /* float; in PNG and raw, 0 to 65535 over the terrain's range */
    TB_MEANS_STEPS,   /* heights that are 0 to 65535 already: PNG and raw alone */
    TB_MEANS_SHARES,  /* bytes; in EXR, 0 to 1 */
    TB_MEANS_WORDS,   /* every bit kept; in PNG, RGBA from the lowest byte up */
    TB_MEANS_NUMBERS, /* float; not in PNG */
};

/* One map, as one file or several. `fill` gives the samples as their meaning describes them. */
struct tb_image_source {
    enum tb_meaning meaning;
    int count, channels;
    const char *name;
    struct tb_phrase (*stem)(void *context, int index); /* where there are several */
    struct tb_size size;
    bool abut;                      /* its tiles share no edges, whatever the options say */
    const struct tb_georef *georef; /* may be NULL */
    tb_strip_filler *fill;
    void *context;
};

/* Whether the format stores heights as 0 to 65535, and not as metres. */
bool tb_stores_steps(enum tb_image_format format);

bool tb_write_images(struct tb_export_job *job, const struct tb_image_source *source,
                     struct tb_error *err);

bool tb_check_map_image(const struct tb_folder *folder, const char *name,
                        enum tb_image_format format, struct tb_error *err);
bool tb_write_map_image(struct tb_export_job *job, const char *name, struct tb_error *err);

/* A NULL name stands for every map of the atlas. */
bool tb_write_level_images(struct tb_export_job *job, const char *name, struct tb_error *err);

#endif
