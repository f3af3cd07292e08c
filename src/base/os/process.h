/* process.h: this process's clock, terminal and libraries. */
#ifndef TB_PROCESS_H
#define TB_PROCESS_H

#include <stdbool.h>
#include <stdio.h>

/* Call first, with main's arguments, which it makes UTF-8. A limit on file size is then an error
 * like a full disk, and ends nothing. */
void tb_process_start(int *count, char ***words);

/* Writes UTF-8 to stdout or stderr: as it is to a pipe or a file, and so that a console shows it.
 */
void tb_print(FILE *stream, const char *text);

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
