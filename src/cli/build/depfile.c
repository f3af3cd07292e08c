#include "cli/build/depfile.h"

#include "base/os/files.h"
#include "store/lone_file.h"

#include <stdlib.h>
#include <string.h>

/* Neither tool has an escape for these that the other reads; Make would act on some of them. */
static const char unwritable[] = "\n\r\t;=|*?<>^`\"\\";

static bool add_name(struct tb_text *text, const char *name, const char *depfile,
                     struct tb_error *err)
{
    const char *fault = strpbrk(name, unwritable);
    if (fault)
        return tb_fail(err, TB_BAD_INPUT,
                       "%s: a depfile cannot hold the %s in %s; rename it, or drop --depfile",
                       depfile, *fault < ' ' ? "control character" : tb_phrase("%c", *fault).text,
                       name);
    for (; *name; name++)
        tb_text_add(text, "%s%c", *name == '$' ? "$" : strchr(" #:", *name) ? "\\" : "", *name);
    return true;
}

bool tb_may_write_depfile(const struct tb_run *run, const char *path, struct tb_error *err)
{
    if (run->overwrite || tb_ends_with(path, ".d") || tb_path_stamp(path).kind == TB_PATH_ABSENT)
        return true;
    struct tb_error ignored;
    size_t size;
    char *text = tb_load_file(path, 1 << 26, &size, &ignored);
    bool ours = text && (size == 0 || (strstr(text, "terrain.json:") && !strchr(text, '\t')));
    free(text);
    return ours ||
           tb_fail(err, TB_USAGE,
                   "%s: exists, and is no depfile; name another, or replace it with --overwrite",
                   path);
}

bool tb_write_depfile(struct tb_run *run, const char *path, const char *target,
                      struct tb_error *err)
{
    struct tb_text rule = {0}, empty_rules = {0};
    bool ok = add_name(&rule, target, path, err);
    tb_text_add(&rule, ":");
    const char *input;
    json_t *unused;
    json_object_foreach (run->inputs, input, unused) {
        if (tb_path_stamp(input).kind == TB_PATH_ABSENT)
            continue;
        tb_text_add(&rule, " \\\n  ");
        /* With a rule of its own, an input that is later removed makes Make rebuild, not stop. */
        ok = ok && add_name(&rule, input, path, err) && add_name(&empty_rules, input, path, err);
        tb_text_add(&empty_rules, ":\n");
    }
    tb_text_add(&rule, "\n%s", empty_rules.data ? empty_rules.data : "");
    if (rule.failed || empty_rules.failed)
        ok = tb_fail(err, TB_SYSTEM, "%s: out of memory", path);
    ok = ok && tb_write_lone_file(run, path, rule.data, rule.length, err);
    tb_text_free(&rule);
    tb_text_free(&empty_rules);
    return ok;
}
