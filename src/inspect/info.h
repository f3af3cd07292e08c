/* info.h: a terrain folder, in words and as results. */
#ifndef TB_INFO_H
#define TB_INFO_H

#include "store/folder.h"

/* What the stages from `first` to `last` made, of those that have run. */
bool tb_describe_stages(struct tb_folder *folder, enum tb_stage first, enum tb_stage last,
                        struct tb_error *err);

bool tb_describe_folder(struct tb_folder *folder, struct tb_error *err);

/* One sample: its height, its weights, its control word field by field, and its atlas texel. */
bool tb_describe_sample(struct tb_folder *folder, int x, int y, struct tb_error *err);

/* The bytes in all the files that the manifest lists. */
uint64_t tb_folder_size(const struct tb_folder *folder);

#endif
