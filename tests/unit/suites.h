#ifndef TB_SUITES_H
#define TB_SUITES_H

#include <check.h>

void add_kernel_tests(Suite *suite);
void add_thread_tests(Suite *suite);

#endif
