/* tint.h: colours from weights. */
#ifndef TB_TINT_H
#define TB_TINT_H

#include "graph/read.h"

/* Red, green and blue bytes: the layers' `colors`, three bytes each, mixed by their weights. */
struct tb_node *tb_tint(struct tb_node *weights, const uint8_t *colors, struct tb_error *err);

#endif
