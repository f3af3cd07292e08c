#include "base/grid.h"
#include "base/hash.h"
#include "format/pmtiles.h"
#include "format/pmtiles_layout.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 16, LEAF_ENTRIES = 4096, LONGEST_VARINT = 10 };

/* A tile as it was added. */
struct archived_tile {
    uint64_t id;
    size_t blob;
};

struct blob {
    uint64_t hash, size;
    uint64_t spooled, offset; /* where it waits, and where it goes in the archive */
    uint32_t next;            /* in its bucket, from 1 */
    bool placed;
};

struct tb_pmtiles_writer {
    struct tb_file spool, leaves;
    struct tb_buffer tiles, blobs, entries;
    size_t tile_count, blob_count, entry_count;
    uint32_t buckets[BUCKETS]; /* blobs by their hash, from 1 */
    struct libdeflate_compressor *compressor;
    struct tb_buffer plain, packed, root;
};

struct tb_pmtiles_writer *tb_pmtiles_start(const char *scratch_folder, struct tb_error *err)
{
    struct tb_pmtiles_writer *writer = tb_alloc(1, sizeof *writer, err);
    if (!writer)
        return NULL;
    writer->compressor = libdeflate_alloc_compressor(9);
    if ((writer->compressor || tb_fail(err, TB_SYSTEM, "out of memory")) &&
        tb_file_scratch(&writer->spool, scratch_folder, err) &&
        tb_file_scratch(&writer->leaves, scratch_folder, err))
        return writer;
    tb_pmtiles_discard(writer);
    return NULL;
}

void tb_pmtiles_discard(struct tb_pmtiles_writer *writer)
{
    if (!writer)
        return;
    tb_file_close(&writer->spool);
    tb_file_close(&writer->leaves);
    libdeflate_free_compressor(writer->compressor);
    struct tb_buffer buffers[] = {writer->tiles, writer->blobs,  writer->entries,
                                  writer->plain, writer->packed, writer->root};
    for (size_t i = 0; i < TB_COUNT(buffers); i++)
        free(buffers[i].data);
    free(writer);
}

/* Finds the blob that holds these bytes, adding one unless an earlier tile has the same. */
static bool store(struct tb_pmtiles_writer *writer, const void *data, size_t size, size_t *index,
                  struct tb_error *err)
{
    struct blob *blobs = tb_reserve(&writer->blobs, (writer->blob_count + 1) * sizeof *blobs, err);
    if (!blobs)
        return false;
    uint64_t hash = tb_hash(data, size, 0);
    uint32_t *bucket = &writer->buckets[hash % BUCKETS];
    for (uint32_t other = *bucket; other; other = blobs[*index].next) {
        *index = other - 1;
        if (blobs[*index].hash != hash || blobs[*index].size != size)
            continue;
        void *earlier = tb_reserve(&writer->plain, size, err);
        if (!earlier || !tb_file_read(&writer->spool, blobs[*index].spooled, earlier, size, err))
            return false;
        if (memcmp(earlier, data, size) == 0)
            return true;
    }
    *index = writer->blob_count++;
    blobs[*index] = (struct blob){hash, size, writer->spool.size, .next = *bucket};
    *bucket = writer->blob_count;
    return tb_file_append(&writer->spool, data, size, err);
}

bool tb_pmtiles_add(struct tb_pmtiles_writer *writer, struct tb_web_tile tile, const void *data,
                    size_t size, struct tb_error *err)
{
    struct archived_tile *tiles =
        tb_reserve(&writer->tiles, (writer->tile_count + 1) * sizeof *tiles, err);
    size_t blob;
    if (!tiles || !store(writer, data, size, &blob, err))
        return false;
    tiles[writer->tile_count++] = (struct archived_tile){tb_web_tile_id(tile), blob};
    return true;
}

static int by_id(const void *a, const void *b)
{
    const struct archived_tile *first = a, *second = b;
    return (first->id > second->id) - (first->id < second->id);
}

/* Lays the blobs out in the order of the tiles that first use them, and joins runs. */
static bool make_entries(struct tb_pmtiles_writer *writer, int max_zoom, struct tb_error *err)
{
    struct archived_tile *tiles = writer->tiles.data;
    struct tb_pmtiles_entry *entries =
        tb_reserve(&writer->entries, writer->tile_count * sizeof *entries, err);
    if (!entries)
        return false;
    qsort(tiles, writer->tile_count, sizeof *tiles, by_id);
    uint64_t end = 0, past = tb_web_tile_id((struct tb_web_tile){max_zoom, 0, 0});
    past += UINT64_C(1) << 2 * max_zoom;
    while (writer->tile_count > 0 && tiles[writer->tile_count - 1].id >= past)
        writer->tile_count--;
    writer->blob_count = 0;
    for (size_t i = 0; i < writer->tile_count; i++) {
        struct blob *blob = (struct blob *)writer->blobs.data + tiles[i].blob;
        if (!blob->placed) {
            blob->placed = true;
            blob->offset = end;
            end += blob->size;
            writer->blob_count++;
        }
        if (i > 0 && tiles[i].blob == tiles[i - 1].blob && tiles[i].id == tiles[i - 1].id + 1)
            entries[writer->entry_count - 1].run++;
        else
            entries[writer->entry_count++] =
                (struct tb_pmtiles_entry){tiles[i].id, 1, blob->size, blob->offset};
    }
    return true;
}

static bool append_tiles(const struct tb_pmtiles_writer *writer, struct tb_file *out,
                         struct tb_error *err)
{
    const struct archived_tile *tiles = writer->tiles.data;
    uint64_t start = out->size;
    for (size_t i = 0; i < writer->tile_count; i++) {
        const struct blob *blob = (struct blob *)writer->blobs.data + tiles[i].blob;
        if (start + blob->offset == out->size &&
            !tb_file_append_from(out, &writer->spool, blob->spooled, blob->size, err))
            return false;
    }
    return true;
}

static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 128; value >>= 7)
        *at++ = (uint8_t)(value | 128);
    *at++ = (uint8_t)value;
    return at;
}

/* Compresses into writer->packed. The size, or 0 on failure. */
static size_t pack(struct tb_pmtiles_writer *writer, const void *data, size_t size,
                   struct tb_error *err)
{
    size_t room = libdeflate_gzip_compress_bound(writer->compressor, size);
    void *packed = tb_reserve(&writer->packed, room, err);
    return packed ? libdeflate_gzip_compress(writer->compressor, data, size, packed, room) : 0;
}

static size_t pack_directory(struct tb_pmtiles_writer *writer,
                             const struct tb_pmtiles_entry *entries, size_t count,
                             struct tb_error *err)
{
    uint8_t *start = tb_reserve(&writer->plain, (4 * count + 1) * LONGEST_VARINT, err);
    if (!start)
        return 0;
    uint8_t *at = put_varint(start, count);
    for (size_t i = 0; i < count; i++)
        at = put_varint(at, entries[i].id - (i ? entries[i - 1].id : 0));
    for (size_t i = 0; i < count; i++)
        at = put_varint(at, entries[i].run);
    for (size_t i = 0; i < count; i++)
        at = put_varint(at, entries[i].size);
    for (size_t i = 0; i < count; i++) {
        bool follows = i && entries[i].offset == entries[i - 1].offset + entries[i - 1].size;
        at = put_varint(at, follows ? 0 : entries[i].offset + 1);
    }
    return pack(writer, start, at - start, err);
}

/* Packs the entries, `each` to a leaf, and leaves the root in writer->packed. */
static size_t pack_with_leaves(struct tb_pmtiles_writer *writer, size_t each, struct tb_error *err)
{
    size_t leaves = (writer->entry_count + each - 1) / each;
    struct tb_pmtiles_entry *root = tb_reserve(&writer->root, leaves * sizeof *root, err);
    if (!root)
        return 0;
    writer->leaves.size = 0;
    for (size_t i = 0; i < leaves; i++) {
        const struct tb_pmtiles_entry *first =
            (struct tb_pmtiles_entry *)writer->entries.data + i * each;
        size_t size =
            pack_directory(writer, first, TB_MIN(each, writer->entry_count - i * each), err);
        root[i] = (struct tb_pmtiles_entry){first->id, 0, size, writer->leaves.size};
        if (size == 0 || !tb_file_append(&writer->leaves, writer->packed.data, size, err))
            return 0;
    }
    return pack_directory(writer, root, leaves, err);
}

static size_t pack_root(struct tb_pmtiles_writer *writer, struct tb_error *err)
{
    const size_t room = TB_PMTILES_FIRST_READ - TB_PMTILES_HEADER;
    size_t size = room;
    if (writer->entry_count <= LEAF_ENTRIES)
        size = pack_directory(writer, writer->entries.data, writer->entry_count, err);
    for (size_t each = LEAF_ENTRIES; size >= room; each *= 2)
        size = pack_with_leaves(writer, each, err);
    return size;
}

static int32_t fixed_point(double degrees)
{
    return (int32_t)lround(degrees * 1e7);
}

static struct tb_pmtiles_header header_of(const struct tb_pmtiles_writer *writer,
                                          const struct tb_pmtiles_facts *facts)
{
    return (struct tb_pmtiles_header){
        .magic = {'P', 'M', 'T', 'i', 'l', 'e', 's'},
        .version = 3,
        .tile_count = writer->tile_count,
        .entry_count = writer->entry_count,
        .blob_count = writer->blob_count,
        .clustered = 1,
        .directory_compression = TB_PMTILES_GZIP,
        .tile_compression = TB_PMTILES_PLAIN,
        .tile_type = facts->not_images ? TB_PMTILES_OTHER : TB_PMTILES_PNG,
        .min_zoom = facts->min_zoom,
        .max_zoom = facts->max_zoom,
        .west = fixed_point(facts->bounds.west),
        .south = fixed_point(facts->bounds.south),
        .east = fixed_point(facts->bounds.east),
        .north = fixed_point(facts->bounds.north),
        .center_zoom = facts->center_zoom,
        .center_longitude = fixed_point(facts->center_longitude),
        .center_latitude = fixed_point(facts->center_latitude),
    };
}

static bool append_section(struct tb_pmtiles_writer *writer, enum tb_pmtiles_section section,
                           const char *metadata, struct tb_file *out, struct tb_error *err)
{
    if (section == TB_PM_LEAVES)
        return tb_file_append_from(out, &writer->leaves, 0, writer->leaves.size, err);
    if (section == TB_PM_TILES)
        return append_tiles(writer, out, err);
    size_t size = section == TB_PM_ROOT ? pack_root(writer, err)
                                        : pack(writer, metadata, strlen(metadata), err);
    return size > 0 && tb_file_append(out, writer->packed.data, size, err);
}

bool tb_pmtiles_finish(struct tb_pmtiles_writer *writer, const struct tb_pmtiles_facts *facts,
                       const char *metadata, struct tb_file *out, struct tb_error *err)
{
    if (!make_entries(writer, facts->max_zoom, err))
        return false;
    struct tb_pmtiles_header header = header_of(writer, facts);
    out->size = sizeof header;
    for (int section = 0; section < TB_PM_SECTIONS; section++) {
        header.sections[section].offset = out->size;
        if (!append_section(writer, section, metadata, out, err))
            return false;
        header.sections[section].size = out->size - header.sections[section].offset;
    }
    return tb_file_write(out, 0, &header, sizeof header, err);
}
