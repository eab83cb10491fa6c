/* What goes in and out through structs: schemas, errors, statistics and traces. */
#include <stdio.h>

#include "api/harness.h"

#define ROWS 100000

static int64_t text_bytes;

static int make_inputs(void **state)
{
    require(enter_scratch_folder(state) == 0);
    text_bytes = put_rows("in/a.csv", 0, ROWS) + put_rows("in/b.zst", ROWS, ROWS);
    put_text("bad.csv", "id,qty\n1,\"2\"\n\n2,a\tb\n");
    return 0;
}

static void keep_schema(struct ArrowSchema *schema)
{
    (void)schema;
}

static void arrow_schema_gives_the_types(void **state)
{
    (void)state;
    struct ArrowSchema fields[] = {{.format = "i", .name = "twice", .release = keep_schema},
                                   {.format = "g", .name = "id", .release = keep_schema},
                                   {.format = "z", .name = "name", .release = keep_schema}};
    struct ArrowSchema *children[] = {&fields[0], &fields[1], &fields[2]};
    struct ArrowSchema given = {
        .format = "+s", .n_children = 3, .children = children, .release = keep_schema};
    ringscan_options *options = options_of("");
    assert_int_equal(ringscan_options_set_schema(options, &given, NULL), 0);
    fields[0].format = "+l";
    ringscan_error error = {.size = sizeof error};
    assert_int_equal(ringscan_options_set_schema(options, &given, &error), RINGSCAN_BAD_USAGE);
    assert_contains(error.message, "twice");

    ringscan_scan *scan = open_with("in", options);
    struct ArrowSchema schema;
    struct ArrowArray batch;
    require(ringscan_schema(scan, PATIENCE_MS, &schema, NULL) == 0);
    require(ringscan_next(scan, PATIENCE_MS, &batch, NULL, NULL) == 0);
    assert_string_equal(schema.children[0]->format, "i");
    assert_string_equal(schema.children[2]->format, "z");
    assert_int_equal(((const int32_t *)batch.children[0]->buffers[1])[21], 42);
    assert_true(((const double *)batch.children[1]->buffers[1])[21] == 21.0);
    schema.release(&schema);
    batch.release(&batch);
    ringscan_close(scan);
}

static void error_has_its_place_in_fields(void **state)
{
    (void)state;
    outcome result = scan_all("bad.csv", "type=qty=int64");
    const ringscan_error *error = &result.error;
    assert_int_equal(result.rows, 1);
    assert_int_equal(error->status, RINGSCAN_BAD_INPUT);
    assert_int_equal(error->line, 4);
    assert_int_equal(error->record, 2);
    assert_in_range(error->byte_offset, 14, 16);
    assert_string_equal(error->file, "bad.csv");
    assert_string_equal(error->column, "qty");
    assert_contains(error->excerpt, "a\\tb");
    assert_contains(error->message, error->reason);
}

static void missing_file_fails_every_waiting_call(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("no\xff\nfile", "");
    struct ArrowSchema schema;
    assert_int_equal(ringscan_schema(scan, PATIENCE_MS, &schema, NULL), RINGSCAN_IO_FAILED);
    outcome result = drain_from(scan, 0);
    check_outcome(result, RINGSCAN_IO_FAILED, 0);
    assert_int_equal(result.error.os_errno, ENOENT);
    assert_int_equal(result.error.byte_offset, -1);
    assert_string_equal(result.error.file, "no\xff\nfile");
    assert_contains(result.error.message, "no\\xff\\nfile: ");
    ringscan_close(scan);
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    const char *paths[] = {"in", ""};
    ringscan_scan *scan;
    assert_int_equal(ringscan_open(paths, 0, NULL, &scan, NULL), RINGSCAN_BAD_USAGE);
    assert_int_equal(ringscan_open(paths, 2, NULL, &scan, NULL), RINGSCAN_BAD_USAGE);
    assert_null(scan);
    assert_int_equal(ringscan_open(paths, 1, NULL, NULL, NULL), RINGSCAN_BAD_USAGE);
    assert_int_equal(next_status(NULL, 0), RINGSCAN_BAD_USAGE);
    assert_int_equal(ringscan_ready_fd(NULL), -1);
    assert_int_equal(ringscan_close(NULL), 0);
}

/* As a program that was compiled against an older, shorter struct. */
#define SHORTENED(object, first_missing)                                                           \
    (memset(&(object), 0x55, sizeof(object)),                                                      \
     (object).size = (size_t)((char *)&(object).first_missing - (char *)&(object)), &(object))

static void assert_rest_untouched(const void *object, size_t whole_size)
{
    size_t size = *(const size_t *)object;
    assert_true(size < whole_size);
    for (size_t i = size; i < whole_size; i++) {
        assert_int_equal(((const uint8_t *)object)[i], 0x55);
    }
}

static void short_structs_get_only_what_fits(void **state)
{
    (void)state;
    ringscan_scan *scan = open_scan("bad.csv", "type=qty=int64 threads=3");
    struct ArrowArray batch;
    ringscan_batch_info info;
    require(ringscan_next(scan, PATIENCE_MS, &batch, SHORTENED(info, first_record), NULL) == 0);
    assert_int_equal(info.file_index, 0);
    assert_rest_untouched(&info, sizeof info);
    batch.release(&batch);

    ringscan_error error;
    assert_int_equal(ringscan_next(scan, PATIENCE_MS, &batch, NULL, SHORTENED(error, record)),
                     RINGSCAN_BAD_INPUT);
    assert_int_equal(error.line, 4);
    assert_rest_untouched(&error, sizeof error);

    ringscan_stats stats;
    ringscan_get_stats(scan, SHORTENED(stats, block_bytes));
    assert_int_equal(stats.threads, 3);
    assert_rest_untouched(&stats, sizeof stats);
    ringscan_close(scan);
}

static void assert_consistent(ringscan_stats now, ringscan_stats before)
{
    int64_t held = now.held_setup_bytes + now.held_read_bytes + now.held_decode_bytes +
                   now.held_parse_bytes + now.held_queued_bytes + now.held_lent_bytes +
                   now.held_spare_bytes;
    assert_in_range(now.peak_bytes, held, now.budget_bytes);
    assert_in_range(now.steps_running, 0, now.threads);
    double waited = now.wait_disk_seconds + now.wait_credit_seconds + now.wait_cpu_seconds +
                    now.wait_consumer_seconds;
    assert_true(waited > now.seconds - 1e-6 && waited < now.seconds + 1e-6);
    assert_true(now.seconds >= before.seconds && now.steps >= before.steps &&
                now.bytes_read >= before.bytes_read && now.bytes_decoded >= before.bytes_decoded);
}

static void count_step(void *context, const ringscan_step_info *step)
{
    bool is_plausible = step->stage[0] != '\0' && step->worker >= 0 && step->worker < 3 &&
                        step->file_index >= 0 && step->file_index < 2 && step->seconds >= 0;
    *(atomic_long *)context += is_plausible;
}

static void statistics_add_up(void **state)
{
    atomic_long traced_count = 0;
    ringscan_options *options = options_of("memory=8M threads=3");
    ringscan_options_set_tracer(options, count_step, &traced_count);
    ringscan_scan *scan = open_with("in", options);
    ringscan_stats stats = stats_of(scan);
    int64_t batches = 0;
    for (; next_status(scan, PATIENCE_MS) == 0; batches++) {
        ringscan_stats before = stats;
        stats = stats_of(scan);
        assert_consistent(stats, before);
    }
    ringscan_stats last = stats_at_rest(scan);
    assert_consistent(last, stats);
    assert_string_equal(last.io, *state);
    assert_string_equal(last.io_note, "");
    assert_int_equal(last.rows, 2 * ROWS);
    assert_int_equal(last.batches, batches);
    assert_int_equal(last.steps, traced_count);
    assert_true(last.files == 2 && last.files_done == 2);
    assert_int_equal(last.bytes_read, last.bytes_total);
    assert_int_equal(last.bytes_decoded, text_bytes);
    assert_true(last.first_batch_seconds > 0 && last.first_batch_seconds <= last.seconds);
    assert_true(last.cpu_decode_seconds > 0 && last.cpu_parse_seconds > 0);
    assert_true(last.cpu_callback_seconds == 0);
    nap_ms(2);
    assert_true(stats_of(scan).seconds == last.seconds);
    ringscan_close(scan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_ANY_BACKEND(arrow_schema_gives_the_types),
        ON_ANY_BACKEND(error_has_its_place_in_fields),
        ON_ANY_BACKEND(missing_file_fails_every_waiting_call),
        ON_ANY_BACKEND(wrong_arguments_are_refused),
        ON_ANY_BACKEND(short_structs_get_only_what_fits),
        ON_BOTH_BACKENDS(statistics_add_up),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
