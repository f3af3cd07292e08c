/* packing.h: the choices that derive and pack are told, and their place in the manifest. */
#ifndef TB_PACKING_H
#define TB_PACKING_H

#include "ops/control.h"
#include "store/folder.h"

extern const char *const tb_select_names[];

struct tb_packing {
    enum tb_select select;
    struct tb_layout layout;
    enum tb_order order;
};

/* The choices that a folder was derived and packed with; defaults for a stage that has not run. */
bool tb_packing_of(struct tb_packing *packing, const struct tb_folder *folder,
                   struct tb_error *err);

/* Sets the folder's record of TB_DERIVE or TB_PACK. */
void tb_packing_record(const struct tb_packing *packing, struct tb_folder *folder,
                       enum tb_stage stage);

/* Refuses more layers than the layout can number, and warns of whatever it cannot hold. */
bool tb_packing_check(const struct tb_packing *packing, struct tb_folder *folder,
                      struct tb_error *err);

/* The same, for a caller that finds another place for the maps that have no field. */
bool tb_packing_check_values(const struct tb_packing *packing, struct tb_folder *folder,
                             struct tb_error *err);

/* The map that fills a field after the blend: "holes.tif", "custom_wetness.tif". */
struct tb_phrase tb_field_map_name(const struct tb_layout *layout, int field);

#endif
