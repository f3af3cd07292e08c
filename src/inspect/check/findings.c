#include "inspect/check/findings.h"

#include "base/json.h"

void tb_add_finding(struct tb_checker *checker, const char *id, const char *file,
                    const char *format, ...)
{
    struct tb_text message = {0};
    va_list arguments;
    va_start(arguments, format);
    tb_text_add_list(&message, format, arguments);
    va_end(arguments);
    json_array_append_new(checker->findings,
                          json_pack("{ss so so}", "id", id, "file", tb_json_string(file), "message",
                                    tb_json_string(message.failed ? id : message.data)));
    tb_text_free(&message);
}

bool tb_add_unreadable(struct tb_checker *checker, const char *file, const struct tb_error *failure)
{
    if (failure->status == TB_BAD_INPUT)
        tb_add_finding(checker, "unreadable", file, "%s", failure->message);
    return failure->status == TB_BAD_INPUT;
}

void tb_faults_add(struct tb_faults *faults, struct tb_faults more)
{
    bool earlier =
        faults->count == 0 || more.y < faults->y || (more.y == faults->y && more.x < faults->x);
    if (more.count > 0 && earlier)
        *faults = (struct tb_faults){faults->count, more.x, more.y};
    faults->count += more.count;
}

bool tb_names_missing_layer(const struct tb_checker *checker, uint32_t word)
{
    const struct tb_field *fields = checker->packing.layout.fields;
    return TB_MAX(tb_field_get(&fields[TB_BASE], word), tb_field_get(&fields[TB_OVERLAY], word)) >=
           (uint32_t)checker->folder->terrain.layer_count;
}
