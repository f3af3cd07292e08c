/* archive.h: zip, tar and gzip files, read in place. An archive is a folder:
 * "all.zip/n45.zip/a.tif" is a path. */
#ifndef TB_ARCHIVE_H
#define TB_ARCHIVE_H

#include "source/raster.h"

/* A file, on the disk or in an archive. */
struct tb_located {
    struct tb_path name; /* by which GDAL opens it */
    struct tb_path file; /* the outermost, on the disk */
    bool packed;
    uint64_t length;
    size_t head_size;
    uint8_t head[TB_HEAD_SIZE + 1]; /* ends with a NUL */
};

/* Finds a path's bytes, inflated if they are gzipped. Refuses an archive that is cut short. */
bool tb_locate(struct tb_sources *sources, const char *path, struct tb_located *located,
               struct tb_error *err);

bool tb_is_archive(const struct tb_located *located);

/* GDAL's name for an archive as a folder. */
struct tb_path tb_archive_root(const struct tb_located *archive);

/* Appends the paths of the rasters in an archive, and in the archives in it, in byte order. */
bool tb_list_archive(struct tb_sources *sources, const char *path, enum tb_role role, json_t *paths,
                     struct tb_error *err);

/* Fails, saying what an archive with no raster holds instead. */
bool tb_refuse_archive(const char *path, const struct tb_located *archive, struct tb_error *err);

#endif
