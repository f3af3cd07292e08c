#include "base/appender.h"

#include "base/grid.h"

bool tb_appender_flush(struct tb_appender *appender, struct tb_error *err)
{
    size_t held = appender->held;
    appender->held = 0;
    return tb_file_write(appender->file, appender->file->size - held, appender->bytes.data, held,
                         err);
}

static size_t room_in(const struct tb_appender *appender)
{
    return TB_APPENDER_SIZE - appender->file->size % TB_APPENDER_SIZE;
}

static bool count_in(struct tb_appender *appender, size_t size, struct tb_error *err)
{
    appender->file->size += size;
    return room_in(appender) < TB_APPENDER_SIZE || tb_appender_flush(appender, err);
}

bool tb_appender_add(struct tb_appender *appender, const void *data, size_t size,
                     struct tb_error *err)
{
    for (size_t done = 0, part; done < size; done += part) {
        const char *rest = (const char *)data + done;
        part = TB_MIN(size - done, room_in(appender));
        if (part == TB_APPENDER_SIZE
                ? !tb_file_append(appender->file, rest, part, err)
                : !tb_append(&appender->bytes, &appender->held, rest, part, err) ||
                      !count_in(appender, part, err))
            return false;
    }
    return true;
}

bool tb_appender_add_from(struct tb_appender *appender, const struct tb_file *source,
                          uint64_t offset, uint64_t size, struct tb_error *err)
{
    for (uint64_t done = 0, part; done < size; done += part) {
        part = TB_MIN(size - done, room_in(appender));
        char *bytes = tb_reserve(&appender->bytes, appender->held + part, err);
        if (!bytes || !tb_file_read(source, offset + done, bytes + appender->held, part, err))
            return false;
        appender->held += part;
        if (!count_in(appender, part, err))
            return false;
    }
    return true;
}
