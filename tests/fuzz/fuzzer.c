/* What libFuzzer calls. The variable FUZZ_TARGET names the target. */
#include "targets.h"

#include "base/grid.h"
#include "format/stream_file.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct fuzz_target *target;
    if (!target)
        target = fuzz_find(getenv("FUZZ_TARGET"));
    struct tb_error err;
    fuzz_run(target, data, size, &err);
    return 0;
}

/* A member of an object or an item of an array. */
struct place {
    json_t *parent, *value;
    const char *key;
    size_t index;
};

/* Some place under `value`; its `value` is NULL when there is none. */
static struct place pick(json_t *value, unsigned *seed)
{
    size_t count = json_array_size(value) + json_object_size(value);
    struct place place = {value, .index = count ? rand_r(seed) % count : 0};
    void *member = json_object_iter(value);
    for (size_t i = 0; member && i < place.index; i++)
        member = json_object_iter_next(value, member);
    place.key = json_object_iter_key(member);
    place.value = member ? json_object_iter_value(member) : json_array_get(value, place.index);
    struct place deeper = place.value && rand_r(seed) % 8 ? pick(place.value, seed) : place;
    return deeper.value ? deeper : place;
}

/* Removes a value, or replaces it with an awkward one or with another from the same document. */
static void mutate_json(json_t *document, unsigned seed)
{
    static const char *const awkward[] = {
        "0",          "1",     "-1",     "2",          "3",
        "16",         "31",    "32",     "33",         "255",
        "2048",       "65536", "262144", "2147483647", "-2147483648",
        "4294967297", "0.5",   "1e-300", "1e38",       "1e308",
        "-1e308",     "null",  "true",   "\"\"",       "\"../%s\\n\"",
        "\"1e30%\"",  "[]",    "{}"};
    struct place place = pick(document, &seed);
    int kind = rand_r(&seed) % 8;
    json_t *value =
        kind == 0   ? NULL
        : kind <= 2 ? json_deep_copy(pick(document, &seed).value)
                    : json_loads(awkward[rand_r(&seed) % TB_COUNT(awkward)], JSON_DECODE_ANY, NULL);
    if (place.key && value)
        json_object_set(place.parent, place.key, value);
    else if (place.key)
        json_object_del(place.parent, place.key);
    else if (value)
        json_array_set(place.parent, place.index, value);
    else
        json_array_remove(place.parent, place.index);
    json_decref(value);
}

/* A stream's reader goes no further than a head whose checksum is wrong. */
static void mend_stream_heads(uint8_t *data, size_t size)
{
    for (size_t at = 0; at + TBS_HEAD_SIZE <= size; at++) {
        if (memcmp(data + at, "TBN1", 4) != 0)
            continue;
        uint32_t sum = tbs_checksum(data + at);
        memcpy(data + at + TBS_HEAD_SIZE - sizeof sum, &sum, sizeof sum);
    }
}

/* Changing bytes at random nearly always breaks JSON's syntax, which is jansson's business. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    json_t *document = seed % 4 ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    if (document)
        mutate_json(document, seed);
    size_t length = json_dumpb(document, NULL, 0, JSON_COMPACT);
    bool fits = length > 0 && length <= room;
    if (fits)
        json_dumpb(document, (char *)data, room, JSON_COMPACT);
    json_decref(document);
    length = fits ? length : LLVMFuzzerMutate(data, size, room);
    mend_stream_heads(data, length);
    return length;
}
