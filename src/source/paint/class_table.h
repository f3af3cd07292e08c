/* class_table.h: which land-cover class goes to which layer. */
#ifndef TB_CLASS_TABLE_H
#define TB_CLASS_TABLE_H

#include "source/paint/masks.h"

enum { TB_CLASS_COUNT = 65536, TB_NO_LAYER = 255 };

/* Start from {0}. */
struct tb_class_table {
    int layer_count;
    char names[TB_MAX_LAYERS][TB_LAYER_NAME_LENGTH];
    uint8_t layer_after[TB_CLASS_COUNT]; /* a class's layer plus one, or 0 */
};

static inline uint8_t tb_class_layer(const struct tb_class_table *table, int number)
{
    return (uint8_t)(table->layer_after[number] - 1);
}

/* `where` starts a message. */
bool tb_class_table_add(struct tb_class_table *table, double number, const char *layer,
                        const char *where, struct tb_error *err);

/* `source` is a built-in table's name, a JSON or CSV file, or JSON in place. */
bool tb_class_table_load(struct tb_class_table *table, struct tb_run *run, const char *source,
                         struct tb_error *err);

#endif
