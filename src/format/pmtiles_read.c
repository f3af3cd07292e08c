#include "base/grid.h"
#include "format/pmtiles.h"
#include "format/pmtiles_layout.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_PART = 16 << 20, DEEPEST = 4, KEPT_LEAVES = 16 };

struct directory {
    uint64_t offset; /* in the leaves' section */
    size_t count;
    struct tb_pmtiles_entry *entries;
};

struct tb_pmtiles {
    struct tb_file file;
    struct tb_pmtiles_header header;
    struct tb_pmtiles_facts facts;
    json_t *metadata;
    struct directory root, leaves[KEPT_LEAVES];
    unsigned leaves_read;
};

static bool damaged(const struct tb_pmtiles *archive, const char *cause, struct tb_error *err)
{
    return tb_fail(err, TB_BAD_INPUT, "%s: %s; copy or make it again", archive->file.path.text,
                   cause);
}

static uint8_t *gunzip(const struct tb_pmtiles *archive, const uint8_t *packed, size_t *size,
                       struct tb_error *err)
{
    uint32_t stated = UINT32_MAX; /* a gzip stream ends with its length */
    if (*size >= sizeof stated)
        memcpy(&stated, packed + *size - sizeof stated, sizeof stated);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    uint8_t *plain = stated <= LARGEST_PART ? tb_alloc(stated + 1, 1, err) : NULL;
    if (!plain || !decompressor ||
        libdeflate_gzip_decompress(decompressor, packed, *size, plain, stated, NULL) != 0) {
        damaged(archive, "a directory or the metadata does not decompress", err);
        free(plain);
        plain = NULL;
    }
    libdeflate_free_decompressor(decompressor);
    *size = stated;
    return plain;
}

/* A directory or the metadata, to be freed. *size goes from its stored size to its own. */
static uint8_t *read_part(const struct tb_pmtiles *archive, enum tb_pmtiles_section section,
                          uint64_t offset, size_t *size, struct tb_error *err)
{
    if (*size > LARGEST_PART) {
        damaged(archive, "a directory or the metadata is past the limit of 16 MiB", err);
        return NULL;
    }
    uint8_t *stored = tb_alloc(*size + 1, 1, err), *plain = NULL;
    offset += archive->header.sections[section].offset;
    if (stored && tb_file_read(&archive->file, offset, stored, *size, err)) {
        if (archive->header.directory_compression == TB_PMTILES_PLAIN)
            return stored;
        plain = gunzip(archive, stored, size, err);
    }
    free(stored);
    return plain;
}

struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static uint64_t take_varint(struct cursor *cursor)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 63 && cursor->at < cursor->end; shift += 7) {
        value |= (uint64_t)(*cursor->at & 127) << shift;
        if (*cursor->at++ < 128)
            return value;
    }
    cursor->failed = true;
    return 0;
}

static bool take_entries(const struct tb_pmtiles *archive, struct cursor *cursor,
                         struct tb_pmtiles_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        entries[i].id = take_varint(cursor) + (i ? entries[i - 1].id : 0);
        if (i && entries[i].id <= entries[i - 1].id)
            return false;
    }
    for (size_t i = 0; i < count; i++)
        entries[i].run = take_varint(cursor);
    for (size_t i = 0; i < count; i++)
        entries[i].size = take_varint(cursor);
    for (size_t i = 0; i < count; i++) {
        uint64_t coded = take_varint(cursor);
        entries[i].offset = coded || !i ? coded - 1 : entries[i - 1].offset + entries[i - 1].size;
        uint64_t room = archive->header.sections[entries[i].run ? TB_PM_TILES : TB_PM_LEAVES].size;
        if (entries[i].offset > room || entries[i].size > room - entries[i].offset)
            return false;
    }
    return !cursor->failed;
}

static bool read_directory(const struct tb_pmtiles *archive, enum tb_pmtiles_section section,
                           uint64_t offset, size_t size, struct directory *directory,
                           struct tb_error *err)
{
    uint8_t *bytes = read_part(archive, section, offset, &size, err);
    if (!bytes)
        return false;
    struct cursor cursor = {bytes, bytes + size, false};
    uint64_t count = take_varint(&cursor);
    bool fits = count <= size / 4; /* an entry takes four bytes at the least */
    struct tb_pmtiles_entry *entries = tb_alloc(fits ? count + 1 : 1, sizeof *entries, err);
    bool ok = entries && ((fits && take_entries(archive, &cursor, entries, count)) ||
                          damaged(archive, "a directory is damaged", err));
    free(bytes);
    free(ok ? directory->entries : entries);
    if (ok)
        *directory = (struct directory){offset, count, entries};
    return ok;
}

static bool read_header(struct tb_pmtiles *archive, struct tb_error *err)
{
    struct tb_pmtiles_header *header = &archive->header;
    const struct tb_file *file = &archive->file;
    if (!tb_file_read(file, 0, header, TB_MIN(file->size, sizeof *header), err))
        return false;
    if (memcmp(header->magic, "PMTiles", sizeof header->magic) != 0 || header->version != 3)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: not a PMTiles archive of version 3; `pmtiles convert` makes one from "
                       "MBTiles",
                       file->path.text);
    for (int i = 0; i < TB_PM_SECTIONS; i++)
        if (file->size < sizeof *header || header->sections[i].offset > file->size ||
            header->sections[i].size > file->size - header->sections[i].offset)
            return damaged(archive, "truncated: the header promises more than the file holds", err);
    if (header->directory_compression != TB_PMTILES_PLAIN &&
        header->directory_compression != TB_PMTILES_GZIP)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: its directories use compression %d; only gzip and none are read",
                       file->path.text, header->directory_compression);
    archive->facts = (struct tb_pmtiles_facts){
        .min_zoom = header->min_zoom,
        .max_zoom = header->max_zoom,
        .bounds = {header->west / 1e7, header->south / 1e7, header->east / 1e7,
                   header->north / 1e7},
        .center_longitude = header->center_longitude / 1e7,
        .center_latitude = header->center_latitude / 1e7,
        .center_zoom = header->center_zoom,
    };
    return true;
}

static bool read_metadata(struct tb_pmtiles *archive, struct tb_error *err)
{
    size_t size = archive->header.sections[TB_PM_METADATA].size;
    if (size == 0)
        return true;
    uint8_t *text = read_part(archive, TB_PM_METADATA, 0, &size, err);
    if (!text)
        return false;
    archive->metadata = json_loadb((const char *)text, size, 0, NULL);
    free(text);
    return archive->metadata || damaged(archive, "its metadata is not JSON", err);
}

struct tb_pmtiles *tb_pmtiles_open(const char *path, struct tb_error *err)
{
    struct tb_pmtiles *archive = tb_alloc(1, sizeof *archive, err);
    if (archive && tb_file_open(&archive->file, path, err) && read_header(archive, err) &&
        read_directory(archive, TB_PM_ROOT, 0, archive->header.sections[TB_PM_ROOT].size,
                       &archive->root, err) &&
        read_metadata(archive, err))
        return archive;
    tb_pmtiles_close(archive);
    return NULL;
}

void tb_pmtiles_close(struct tb_pmtiles *archive)
{
    if (!archive)
        return;
    tb_file_close(&archive->file);
    json_decref(archive->metadata);
    free(archive->root.entries);
    for (int i = 0; i < KEPT_LEAVES; i++)
        free(archive->leaves[i].entries);
    free(archive);
}

const struct tb_pmtiles_facts *tb_pmtiles_facts(const struct tb_pmtiles *archive)
{
    return &archive->facts;
}

const json_t *tb_pmtiles_metadata(const struct tb_pmtiles *archive)
{
    return archive->metadata;
}

static const struct directory *leaf_at(struct tb_pmtiles *archive, struct tb_pmtiles_entry entry,
                                       struct tb_error *err)
{
    for (int i = 0; i < KEPT_LEAVES; i++)
        if (archive->leaves[i].entries && archive->leaves[i].offset == entry.offset)
            return &archive->leaves[i];
    struct directory *leaf = &archive->leaves[archive->leaves_read++ % KEPT_LEAVES];
    return read_directory(archive, TB_PM_LEAVES, entry.offset, entry.size, leaf, err) ? leaf : NULL;
}

/* The last entry that starts at or before id, or NULL. */
static const struct tb_pmtiles_entry *entry_for(const struct directory *directory, uint64_t id)
{
    size_t low = 0, high = directory->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (directory->entries[middle].id <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &directory->entries[low - 1] : NULL;
}

bool tb_pmtiles_tile_size(struct tb_pmtiles *archive, struct tb_web_tile tile, uint64_t *size,
                          struct tb_error *err)
{
    uint64_t id = tb_web_tile_id(tile);
    const struct directory *directory = &archive->root;
    for (int depth = 0; depth < DEEPEST; depth++) {
        const struct tb_pmtiles_entry *entry = entry_for(directory, id);
        if (!entry || entry->run > 0) {
            *size = entry && id - entry->id < entry->run ? entry->size : 0;
            return true;
        }
        directory = leaf_at(archive, *entry, err);
        if (!directory)
            return false;
    }
    return damaged(archive, "its directories nest more than four deep", err);
}

bool tb_pmtiles_peek(const struct tb_pmtiles *archive, void *data, size_t size,
                     struct tb_error *err)
{
    return tb_file_read(&archive->file, archive->header.sections[TB_PM_TILES].offset, data,
                        TB_MIN(size, archive->header.sections[TB_PM_TILES].size), err);
}
