/* The text plumbing: numbers, names and paths. */
#include "base/text.h"
#include "base/os/files.h"

#include "suites.h"
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

START_TEST(a_number_reads_back_from_its_text)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        double digits = next_random(&seed, INT32_MAX) - INT32_MAX / 2.0, back;
        double value = ldexp(digits, (int)next_random(&seed, 200) - 130) / 7;
        ck_assert(tb_parse_numbers(tb_number_text(value).text, ",", 1, &back));
        ck_assert_double_eq(back, value);
    }
    ck_assert_str_eq(tb_number_text(0.1).text, "0.1");
}
END_TEST

START_TEST(a_list_has_exactly_its_finite_numbers)
{
    static const char *const wrong[] = {"",    "1",    "1:2:3", "1:",   ":2",
                                        "1;2", "1:2m", "1:nan", "inf:2"};
    double values[2];
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        ck_assert_msg(!tb_parse_numbers(wrong[i], ":x", 2, values), "took %s", wrong[i]);
    ck_assert(tb_parse_numbers("-1.5e2x+3", ":x", 2, values));
    ck_assert(values[0] == -150 && values[1] == 3);
}
END_TEST

START_TEST(names_match_in_any_case_and_near_ones_are_suggested)
{
    static const char *const names[] = {"height", "weights", "normal", NULL};
    ck_assert_int_eq(tb_name_index(names, "WEIGHTS"), 1);
    ck_assert_int_eq(tb_name_index(names, "weight"), -1);
    ck_assert_str_eq(tb_nearest_name(names, "nromal"), "normal");
    ck_assert_ptr_null(tb_nearest_name(names, "voxels"));
    ck_assert_str_eq(tb_names_phrase(names).text, "height, weights or normal");
    ck_assert(tb_ends_with("A.TIF", ".tif") && !tb_ends_with("if", ".tif"));
}
END_TEST

START_TEST(text_grows_and_a_phrase_is_cut)
{
    struct tb_text text = {0};
    for (int i = 0; i < 1000; i++)
        tb_text_add(&text, "%03d", i);
    ck_assert_uint_eq(text.length, 3000);
    ck_assert_str_eq(text.data + 2994, "998999");
    ck_assert_uint_eq(strlen(tb_phrase("%s", text.data).text), sizeof(struct tb_phrase) - 1);
    tb_text_free(&text);
    ck_assert_str_eq(tb_trimmed(" \ta b\r\nc", 7).text, "a b");
    ck_assert_uint_eq(tb_byte_order_mark("\xEF\xBB\xBFx"), 3);
    ck_assert_uint_eq(tb_byte_order_mark("\xEF"), 0);
}
END_TEST

START_TEST(paths_split_and_join)
{
    ck_assert_str_eq(tb_path_folder("dem.tif").text, ".");
    ck_assert_str_eq(tb_path_join("a", "/b").text, "/b");
    ck_assert_str_eq(tb_path_with_ending("v1.2/dem.tar.gz", "prj").text, "v1.2/dem.tar.prj");
    ck_assert_str_eq(tb_path_with_ending("v1.2/dem", "prj").text, "v1.2/dem.prj");
    ck_assert(tb_path_stays_inside("a/..b"));
    ck_assert(!tb_path_stays_inside("a/../b") && !tb_path_stays_inside("/a"));
}
END_TEST

void add_text_tests(Suite *suite)
{
    TCase *tests = tcase_create("text");
    tcase_add_test(tests, a_number_reads_back_from_its_text);
    tcase_add_test(tests, a_list_has_exactly_its_finite_numbers);
    tcase_add_test(tests, names_match_in_any_case_and_near_ones_are_suggested);
    tcase_add_test(tests, text_grows_and_a_phrase_is_cut);
    tcase_add_test(tests, paths_split_and_join);
    suite_add_tcase(suite, tests);
}
