#include "suites.h"

int main(void)
{
    Suite *suite = suite_create("terrabake");
    add_format_tests(suite);
    add_graph_tests(suite);
    add_kernel_tests(suite);
    add_gzip_tests(suite);
    add_text_tests(suite);
    add_thread_tests(suite);
    add_zstd_tests(suite);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK); /* one Vulkan device serves every trial */
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed > 0;
}
