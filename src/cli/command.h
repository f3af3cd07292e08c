/* command.h: what a command declares, and what it is handed. Each has a file in commands/. */
#ifndef TB_COMMAND_H
#define TB_COMMAND_H

#include "base/run.h"
#include "cli/option.h"

struct tb_device;
struct tb_call;

enum { TB_MAX_GROUPS = 24, TB_MAX_COMMON = 12, TB_ANY_NUMBER = INT_MAX };

struct tb_command {
    const char *name;
    const char *operands; /* as --help shows them: "DEM..." */
    int min_operands, max_operands;
    const char *summary;     /* one line, with no full stop */
    const char *description; /* paragraphs, with an empty line between */
    const char *example;     /* what follows "terrabake " */
    bool everyday;           /* `terrabake -h` describes it */
    /* The options that -h shows; with none, it shows all of its own. */
    const char *common[TB_MAX_COMMON];
    bool takes_recipes; /* an operand that ends in .json stands for operands and options */
    bool computes;      /* takes --jobs, --device and their kin */
    const struct tb_option_group *groups[TB_MAX_GROUPS];
    /* Reports through call->run and never prints. Fail with TB_FOUND for exit code 1. */
    bool (*run)(struct tb_call *call, struct tb_error *err);
};

/* One option as it was given. */
struct tb_argument {
    const char *name;
    const char *text;
};

struct tb_call {
    const struct tb_command *command;
    struct tb_run *run;
    struct tb_device *device; /* for commands that compute */
    struct tb_list operands;
    const char *recipe; /* that the operands and arguments came from, or NULL */
    struct tb_argument *arguments;
    int argument_count;
    int restarts;           /* for run->start_again */
    struct tb_owned *owned; /* memory that lasts as long as the call */
};

/* Fills the struct that a group's offsets describe. Strings and lists belong to the call. */
bool tb_call_options(struct tb_call *call, const struct tb_option_group *group, void *values,
                     struct tb_error *err);

/* The same for a per_target group: TARGET=VALUE overrides a plain value, for that target alone. */
bool tb_call_target_options(struct tb_call *call, const struct tb_option_group *group,
                            const char *target, void *values, struct tb_error *err);

bool tb_call_has(const struct tb_call *call, const char *option_name);

/* Whether --target names the TARGET that `text` starts with, as in TARGET=VALUE. */
bool tb_call_has_target(const struct tb_call *call, const char *text);

/* The group's options that were given, as an object for a manifest. Paths lose their folders. */
json_t *tb_call_record(const struct tb_call *call, const struct tb_option_group *group);

/* Zeroed memory that is freed with the call. */
void *tb_call_alloc(struct tb_call *call, size_t count, size_t size, struct tb_error *err);
char *tb_call_text(struct tb_call *call, struct tb_error *err, const char *format, ...)
    TB_PRINTF(3, 4);
void tb_call_free(struct tb_call *call);

extern const struct tb_command *const tb_commands[]; /* ends with NULL */

/* A command's own groups, then those that it shares with the others. NULL after the last. */
const struct tb_option_group *tb_command_group(const struct tb_command *command, int index);

/* NULL when the command has no such option. */
const struct tb_option *tb_command_option(const struct tb_command *command, const char *name,
                                          const struct tb_option_group **group);

/* "; did you mean PREFIXname?", for a name that is not one of the command's options. */
struct tb_phrase tb_command_suggestion(const struct tb_command *command, const char *typed,
                                       const char *prefix);

#endif
