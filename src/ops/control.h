/* control.h: the operations between weights and control words. A layout must outlast its nodes. */
#ifndef TB_OPS_CONTROL_H
#define TB_OPS_CONTROL_H

#include "graph/read.h"

enum tb_select { TB_SELECT_TOP2, TB_SELECT_SMOOTH };

struct tb_derive_rule {
    enum tb_select select;
    int odd;    /* whether the weights start on an odd square of a chessboard laid on all ground */
    int judged; /* whether to find the fact, which looks at the neighbours east and south */
};

/* What two layers a texel cost. */
struct tb_tally {
    uint64_t texels, false_edges;
    uint64_t dropped; /* in 255ths */
};

/* Four bands of bytes, as pairs.tif has them. Its fact is a struct tb_tally. */
struct tb_node *tb_derive_pairs(struct tb_node *weights, struct tb_derive_rule rule,
                                struct tb_device *device, struct tb_error *err);

/* Words that hold the fields after the blend: `fill`, and field ids[i] from map i. */
struct tb_node *tb_quantise_fields(struct tb_inputs maps, const int *ids,
                                   const struct tb_layout *layout, uint32_t fill_word,
                                   struct tb_error *err);

/* The inputs are pairs and, unless rule->fill is all there is to them, the fields. The rule must
 * outlast the node. */
struct tb_node *tb_pack_words(struct tb_inputs inputs, const struct tb_pack_rule *rule,
                              struct tb_device *device, struct tb_error *err);

/* What words use. */
struct tb_word_census {
    uint32_t last_layer;
    uint32_t varied; /* the bits that are anywhere not neutral */
};

/* Passes words on; its fact is a struct tb_word_census. */
struct tb_node *tb_count_words(struct tb_node *words, const struct tb_layout *layout,
                               uint32_t neutral, struct tb_error *err);
struct tb_node *tb_unpack_weights(struct tb_node *words, const struct tb_layout *layout,
                                  int layer_count, struct tb_error *err);

/* A field after the blend, as its map holds it. */
struct tb_node *tb_unpack_field(struct tb_node *words, const struct tb_layout *layout, int field,
                                struct tb_error *err);

/* Returns the node. */
struct tb_node *tb_depend_on_layout(struct tb_node *node, const struct tb_layout *layout);

#endif
