/* process.h: this process's clock, terminal and libraries. */
#ifndef TB_PROCESS_H
#define TB_PROCESS_H

#include <stdbool.h>

/* Call first. A limit on file size is then an error like a full disk, and ends nothing. */
void tb_process_start(void);

bool tb_stderr_is_terminal(void);

double tb_seconds(void); /* since some fixed moment */
void tb_pause(double seconds);

/* A shared library, which stays loaded, and a function in one. After NULL, the third says why. */
void *tb_library_open(const char *name);
void *tb_library_function(void *library, const char *name);
const char *tb_library_failure(void);

/* The file that holds a loaded function; NULL for NULL. */
const char *tb_library_path(const void *function);

#endif
