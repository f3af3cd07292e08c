#ifndef TB_SUITES_H
#define TB_SUITES_H

#include <check.h>

void add_format_tests(Suite *suite);
void add_graph_tests(Suite *suite);
void add_kernel_tests(Suite *suite);
void add_gzip_tests(Suite *suite);
void add_text_tests(Suite *suite);
void add_thread_tests(Suite *suite);
void add_zstd_tests(Suite *suite);

#endif
