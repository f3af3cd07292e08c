/* replay TARGET FILE...: runs a target without libFuzzer, printing a line for each file. */
#include "targets.h"

#include "base/os/files.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    const struct fuzz_target *target = fuzz_find(argv[1]);
    for (int i = 2; i < argc; i++) {
        struct tb_error err;
        size_t size;
        char *data = tb_load_file(argv[i], 1 << 24, &size, &err);
        if (!data) {
            fprintf(stderr, "%s\n", err.message);
            return err.status;
        }
        if (fuzz_run(target, (const uint8_t *)data, size, &err))
            puts("taken");
        else
            printf("refused: %s\n", err.message);
        free(data);
    }
    return 0;
}
