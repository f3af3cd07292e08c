#include "source/rules/rules.h"

#include "base/files.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

static const unsigned char temperate[] = {
#include "source/rules/temperate.json.h"
    0};
static const unsigned char alpine[] = {
#include "source/rules/alpine.json.h"
    0};
static const unsigned char desert[] = {
#include "source/rules/desert.json.h"
    0};

const char *const tb_rules_presets[] = {"temperate", "alpine", "desert", NULL};

json_t *tb_rules_document(const char *source, struct tb_error *err)
{
    static const unsigned char *const texts[] = {temperate, alpine, desert};
    int preset = source ? tb_name_index(tb_rules_presets, source) : 0;
    if (preset >= 0)
        return tb_json_load_document((const char *)texts[preset], err);
    if (!strpbrk(source, "{[./") && tb_path_stamp(source).kind == TB_PATH_ABSENT) {
        tb_error_set(err, TB_USAGE, "--rules: \"%s\" is not %s, nor a file%s", source,
                     tb_names_phrase(tb_rules_presets).text,
                     tb_suggestion(tb_rules_presets, source, "").text);
        return NULL;
    }
    return tb_json_load_document(source, err);
}

struct tb_rules *tb_rules_load(const char *source, struct tb_error *err)
{
    json_t *document = tb_rules_document(source, err);
    struct tb_rules *rules =
        document ? tb_rules_parse(document, (struct tb_list){0}, "rules", err) : NULL;
    json_decref(document);
    return rules;
}
