/* read_stream FILE: what it takes to get one node of a stream through terrabake_stream.h. */
#include "format/stream_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TRIES = 500 };

struct counted_file {
    FILE *file;
    size_t bytes;
};

static bool read_range(void *user, uint64_t offset, size_t size, void *out)
{
    struct counted_file *counted = user;
    counted->bytes += size;
    return fseek(counted->file, (long)offset, SEEK_SET) == 0 &&
           fread(out, 1, size, counted->file) == size;
}

int main(int count, char **arguments)
{
    static float metres[TBS_MAX_SIDE * TBS_MAX_SIDE];
    static uint32_t words[TBS_MAX_SIDE * TBS_MAX_SIDE];
    struct counted_file counted = {count == 2 ? fopen(arguments[1], "rb") : NULL, 0};
    size_t most = 0;
    clock_t spent[2] = {0};
    bool ok = counted.file;
    for (int i = 0; ok && i < TRIES; i++) {
        counted.bytes = 0;
        struct tbs_file *file = tbs_open(read_range, &counted);
        if (!file)
            return 1;
        int level = i % 2 ? 0 : i / 2 % tbs_levels(file);
        struct tb_size nodes = tb_stream_nodes(tbs_describe(file), level);
        int x = 37 * i % nodes.width, y = 101 * i % nodes.height;
        ok = tbs_error(file, level, x, y) >= 0;
        clock_t start = clock();
        ok = ok && tbs_heights(file, level, x, y, metres);
        clock_t middle = clock();
        ok = ok && tbs_control(file, level, x, y, words);
        spent[0] += middle - start;
        spent[1] += clock() - middle;
        most = TB_MAX(most, counted.bytes);
        tbs_close(file);
    }
    double scale = 1e3 / CLOCKS_PER_SEC / TRIES;
    if (ok)
        printf("Opening and one node read at most %zu bytes; its heights take %.2f ms, and its "
               "words %.2f ms\n",
               most, (double)spent[0] * scale, (double)spent[1] * scale);
    return !ok;
}
