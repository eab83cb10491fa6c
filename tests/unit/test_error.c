/* From a fault to the message that users see. */
#include <stdio.h>

#include "core/error.h"
#include "core/text.h"
#include "support/testing.h"

static void message_has_the_fields_that_apply(void **state)
{
    (void)state;
    rs_fault fault;
    ringscan_error error = {.size = sizeof error};
    rs_fail(&fault, RINGSCAN_BAD_INPUT, "cause; cure");
    assert_int_equal(rs_report(&error, &fault), RINGSCAN_BAD_INPUT);
    assert_string_equal(error.message, "cause; cure");

    rs_fail_at(&fault, RINGSCAN_BAD_INPUT, 0, "cause; cure");
    rs_error_start(&error, &fault, "-");
    rs_error_compose(&error);
    assert_string_equal(error.message, "standard input: byte offset 0: cause; cure");

    rs_error_start(&error, &fault, "a.csv");
    error.line = 3;
    error.record = 2;
    snprintf(error.column, sizeof error.column, "qty");
    snprintf(error.excerpt, sizeof error.excerpt, "1,x");
    rs_error_compose(&error);
    assert_string_equal(
        error.message,
        "a.csv: line 3, record 2, byte offset 0, column \"qty\": cause; cure (in: 1,x)");
}

static void fill(char *text, size_t capacity, char filler, const char *end)
{
    memset(text, filler, capacity);
    memcpy(text + capacity - strlen(end) - 1, end, strlen(end) + 1);
}

static void longest_fields_all_fit(void **state)
{
    (void)state;
    ringscan_error error = {.line = INT64_MAX, .record = INT64_MAX, .byte_offset = INT64_MAX};
    const char fillers[] = {'f', '\xff'};
    for (size_t i = 0; i < sizeof fillers; i++) {
        fill(error.file, sizeof error.file, fillers[i], "/last.csv");
        fill(error.reason, sizeof error.reason, 'r', "cure");
        fill(error.column, sizeof error.column, 'c', "");
        fill(error.excerpt, sizeof error.excerpt, 'e', "end");
        rs_error_compose(&error);
        assert_contains(error.message, "/last.csv: line");
        assert_contains(error.message, "cure (in: ");
        assert_contains(error.message, "end)");
        assert_true(rs_is_utf8(rs_bytes_of(error.message)));
    }
}

static void reason_is_printable_and_may_quote_itself(void **state)
{
    (void)state;
    rs_fault fault;
    rs_fail_at(&fault, RINGSCAN_BAD_INPUT, 9, "a%sb", "\n");
    rs_fail(&fault, RINGSCAN_BAD_USAGE, "before %s", fault.reason);
    assert_string_equal(fault.reason, "before a\\nb");
    assert_int_equal(fault.offset, -1);
}

static void system_errors_keep_their_number_and_get_a_cure(void **state)
{
    (void)state;
    rs_fault fault;
    assert_int_equal(rs_fail_os(&fault, EMFILE, "cannot open"), RINGSCAN_IO_FAILED);
    assert_int_equal(fault.os_errno, EMFILE);
    assert_contains(fault.reason, "ulimit -n");
    assert_int_equal(rs_fail_os(&fault, ENOMEM, "cannot map"), RINGSCAN_NO_MEMORY);
}

static void sized_copy_serves_shorter_and_longer_structs(void **state)
{
    (void)state;
    const size_t whole[] = {99, 1, 2};
    size_t shorter[] = {2 * sizeof(size_t), 7, 7};
    size_t longer[] = {4 * sizeof(size_t), 7, 7, 7};
    size_t unset[] = {0, 7};
    rs_copy_sized(shorter, whole, sizeof whole);
    rs_copy_sized(longer, whole, sizeof whole);
    rs_copy_sized(unset, whole, sizeof whole);
    rs_copy_sized(NULL, whole, sizeof whole);
    assert_true(shorter[0] == 2 * sizeof(size_t) && shorter[1] == 1 && shorter[2] == 7);
    assert_true(longer[0] == sizeof longer && longer[2] == 2 && longer[3] == 7);
    assert_true(unset[0] == 0 && unset[1] == 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(message_has_the_fields_that_apply),
        cmocka_unit_test(longest_fields_all_fit),
        cmocka_unit_test(reason_is_printable_and_may_quote_itself),
        cmocka_unit_test(system_errors_keep_their_number_and_get_a_cure),
        cmocka_unit_test(sized_copy_serves_shorter_and_longer_structs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
