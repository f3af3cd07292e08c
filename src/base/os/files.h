/* files.h: every call to the file system. Failures name the path. */
#ifndef TB_FILES_H
#define TB_FILES_H

#include "base/text.h"

#include <stdint.h>

/* A path held by value, in UTF-8 and with / between its parts on every system. It outruns Linux's
 * limit, so one that was cut never opens. */
struct tb_path {
    char text[4352];
};

struct tb_path tb_path(const char *format, ...) TB_PRINTF(1, 2);
struct tb_path tb_path_join(const char *folder, const char *name); /* an absolute name stands */
struct tb_path tb_path_folder(const char *path);                   /* "." when it names none */
const char *tb_path_name(const char *path);
struct tb_path tb_path_with_ending(const char *path, const char *ending); /* a.tif to a.ENDING */

/* The length of the "/", or on Windows also the "C:/" or "//server/share/", that it starts with. */
size_t tb_path_root_length(const char *path);

/* A path from a user or a library, with the backslashes of Windows turned. */
struct tb_path tb_path_with_slashes(const char *path);

/* Names that the system takes for the same, as Windows does whatever their case, come out equal. */
struct tb_path tb_path_folded(const char *path);

struct tb_path tb_temporary_folder(void);

/* True for a relative path with no "." or ".." part: it cannot name anything above its folder. */
bool tb_path_stays_inside(const char *path);

enum tb_path_kind { TB_PATH_ABSENT, TB_PATH_FILE, TB_PATH_FOLDER, TB_PATH_OTHER };

/* What changes whenever a file's bytes do. */
struct tb_stamp {
    enum tb_path_kind kind;
    uint64_t size, device, inode;
    int64_t modified_ns, changed_ns;
};

struct tb_stamp tb_path_stamp(const char *path); /* follows links */
bool tb_path_is_link(const char *path);
struct tb_phrase tb_stamp_text(struct tb_stamp stamp);
int64_t tb_file_clock(void); /* now, to compare with a stamp's times */

/* False while the file is so new that another write could leave its times as they are. */
bool tb_stamp_is_settled(struct tb_stamp stamp);

struct tb_file {
    bool open; /* so that {0} is a closed file */
    tb_os_file descriptor;
    uint64_t size; /* as opened, plus what tb_file_append added */
    struct tb_path path;
};

/* A missing file or a folder is bad input; other failures are the system's. */
bool tb_file_open(struct tb_file *file, const char *path, struct tb_error *err);
bool tb_file_create(struct tb_file *file, const char *path, struct tb_error *err);

/* Opens a file that this process has written, to add to it. */
bool tb_file_reopen(struct tb_file *file, const char *path, struct tb_error *err);

/* Makes a file's time of modification now, where that is allowed. It follows no link. */
void tb_touch_file(const char *path);

/* TIFFOpen, for any path. */
struct tiff *tb_file_open_tiff(const char *path, const char *mode);

/* A nameless file on the disk of `folder`, which goes away when closed. */
bool tb_file_scratch(struct tb_file *file, const char *folder, struct tb_error *err);

/* Reads all size bytes or reports the file as truncated. Safe from many threads. */
bool tb_file_read(const struct tb_file *file, uint64_t offset, void *data, size_t size,
                  struct tb_error *err);

/* Safe from many threads on distinct ranges. */
bool tb_file_write(const struct tb_file *file, uint64_t offset, const void *data, size_t size,
                   struct tb_error *err);
bool tb_file_append(struct tb_file *file, const void *data, size_t size, struct tb_error *err);
bool tb_file_append_from(struct tb_file *file, const struct tb_file *source, uint64_t offset,
                         uint64_t size, struct tb_error *err);

/* Closes a written file; some disks report being full only now. */
bool tb_file_finish(struct tb_file *file, struct tb_error *err);
void tb_file_close(struct tb_file *file); /* harmless when already closed */

/* The whole file and a final NUL, to be freed. One of more than limit bytes is bad input. */
char *tb_load_file(const char *path, size_t limit, size_t *size, struct tb_error *err);
bool tb_save_file(const char *path, const void *data, size_t size, struct tb_error *err);

bool tb_file_holds(const char *path, const void *data, size_t size);

/* Whether a file is empty or all zeros, as a power cut leaves one that had not reached the disk. */
bool tb_file_is_blank(const char *path);

/* Waits until a file's bytes are on the disk. */
bool tb_sync_file(const char *path, struct tb_error *err);

/* Text that differs each time that the system starts; empty where that is not known. */
struct tb_phrase tb_boot_id(void);

/* A hidden name beside path. Write there, then tb_rename, and path is never half-written. */
struct tb_path tb_path_draft(const char *path);

/* tb_save_file by way of a draft. A file that already holds these bytes is not touched. */
bool tb_replace_file(const char *path, const void *data, size_t size, struct tb_error *err);

/* The same, for a file that a power cut must leave as it was or whole. */
bool tb_replace_file_durably(const char *path, const void *data, size_t size, struct tb_error *err);

/* Windows cannot replace or remove a file while some programs have it open. This waits a few
 * seconds for them, as the next two do, so that a change to many files need not stop halfway. */
bool tb_may_replace(const char *path, struct tb_error *err);

bool tb_rename(const char *from, const char *to, struct tb_error *err);
bool tb_remove_file(const char *path, struct tb_error *err); /* an absent one is no failure */
bool tb_make_folders(const char *path, struct tb_error *err);
void tb_remove_empty_folder(const char *path);
void tb_remove_tree(const char *path); /* follows no links */

/* Visits a folder's entries in byte order until visit returns false, having set err. */
bool tb_list_folder(const char *path,
                    bool (*visit)(void *context, const char *name, struct tb_error *err),
                    void *context, struct tb_error *err);

/* Waits for a folder's lock, which lasts until `lock` is closed or the process ends. */
bool tb_lock_folder(struct tb_file *lock, const char *path, bool exclusive, struct tb_error *err);
bool tb_file_is_at_its_path(const struct tb_file *lock); /* the folder may have gone meanwhile */

#endif
