/* option.h: options are declared once, in groups. Parsing, recipes, --help, man pages and the
 * recipe schema all walk these tables. A name means the same in every group that has it. */
#ifndef TB_OPTION_H
#define TB_OPTION_H

#include "base/error.h"
#include "base/grid.h"

/* With the type that each is stored as, and its value when it is not given and has no fallback. */
enum tb_option_kind {
    TB_OPT_FLAG,    /* bool: false */
    TB_OPT_INT,     /* int: TB_UNSET */
    TB_OPT_NUMBER,  /* double: NAN */
    TB_OPT_CHOICE,  /* int or enum, the position in `choices`: TB_UNSET */
    TB_OPT_RANGE,   /* struct tb_range, from MIN:MAX: not `given` */
    TB_OPT_SIZE,    /* struct tb_size, from WxH, or from one number with height 0: 0 x 0 */
    TB_OPT_NUMBERS, /* double[count], from A,B,...: NANs. A LAT,LON takes N, S, E, W too */
    TB_OPT_TEXT,    /* const char *: NULL */
    TB_OPT_LIST,    /* struct tb_list, an item each time that the option is given: empty */
};

/* What a text or a list item names. Recipes resolve paths against their own folder. */
enum tb_option_path {
    TB_NO_PATH,
    TB_PATH,          /* a file or folder */
    TB_NAMED_PATH,    /* PATH or NAME=PATH */
    TB_DOCUMENT_PATH, /* one of `choices`, a JSON file, or JSON in place */
};

struct tb_option {
    const char *name; /* NULL ends a table */
    enum tb_option_kind kind;
    enum tb_option_path path;
    size_t at;                  /* the offset in the group's struct */
    const char *const *choices; /* ends with NULL */
    double min, max;            /* for numbers and sizes; no limit when both are 0 */
    int count;                  /* of TB_OPT_NUMBERS */
    char letter;
    bool required;
    const char *fallback; /* parsed like a given value */
    const char *value;    /* its name in --help, such as "FILE"; choices name themselves */
    const char *help;
    const char *brief; /* stands for a long `help` in -h */
    /* For an option that may have no effect: why it had none. A call that gives it ends with that
     * as a note, unless the code that acts on it has called tb_run_used. */
    const char *idle;
};

struct tb_option_group {
    const char *title;
    const char *topic; /* `terrabake help TOPIC` prints the groups that have it */
    const struct tb_option *options;
    bool per_target; /* values may be given for one target alone: --fit unity=pad */
};

bool tb_group_has(const struct tb_option_group *group, const char *name);

/* Parses text into the option's field of `values`. NULL text stores the unset value. */
bool tb_option_store(const struct tb_option *option, const char *text, void *values,
                     struct tb_error *err);

/* Where the path starts in any value, or NULL when it names none. */
const char *tb_option_path_in(const struct tb_option *option, const char *text);

/* The length of the "unity=" in a per-target value, or 0. */
size_t tb_target_prefix(const char *text);

/* Each of the two is TARGET or TARGET=VALUE. */
bool tb_same_target(const char *a, const char *b);

#endif
