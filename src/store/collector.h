/* collector.h: gathering a map of words from pieces that arrive in any shape and order. Each tile
 * is compressed as soon as it is whole, and waits on disk until the map is written. */
#ifndef TB_COLLECTOR_H
#define TB_COLLECTOR_H

#include "graph/key.h"
#include "store/folder.h"

struct tb_collector;

/* Only the tiles in `wanted` are gathered; that set must outlive the collector. */
struct tb_collector *tb_collector_open(const struct tb_folder *folder,
                                       const struct tb_stale *wanted, struct tb_error *err);
void tb_collector_close(struct tb_collector *collector); /* takes NULL */

/* Rows are `pitch` words apart, and no two pieces overlap. Safe from many threads. */
bool tb_collector_add(struct tb_collector *collector, struct tb_rect rect, const uint32_t *words,
                      size_t pitch, int worker, struct tb_error *err);

/* Gives a tile that was gathered whole, and leaves `stored` alone otherwise. */
bool tb_collector_recall(const struct tb_collector *collector, size_t tile,
                         struct tb_stored_tile *stored, struct tb_error *err);

#endif
