/* dialect.h: from the small part of GLSL that the decoder is written in to the other languages.
 *
 * That part has one declaration a line, braces round every body, no ?: and no implicit conversion.
 * It never assigns to a parameter, and uses vectors only through .x, .y, .z and .w. */
#ifndef TB_DIALECT_H
#define TB_DIALECT_H

#include "compute/shader/shader.h"

struct tb_dialect {
    struct tb_text *out;
    enum tb_language language;
    const char *const *members; /* names that are reached through tb_uniforms, or NULL */
    bool in_struct;
};

/* Adds one line, given without its line end. */
void tb_dialect_line(struct tb_dialect *dialect, const char *format, ...) TB_PRINTF(2, 3);

#endif
