#include "tests/support/unit.h"

#include <string.h>

#include "model/base/memory.h"
#include "model/base/random.h"
#include "proto/files/recording.h"
#include "tests/data/memory_file.h"

static const char *text_file(const char *text)
{
    return memory_file(text, strlen(text));
}

/* Returns how many samples it read, or -1. */
static int read_recording(const char *path, struct sample samples[2], struct problem *problem)
{
    struct recording *recording = recording_open(path, NULL, problem);
    int count = 0, status = recording ? 1 : -1;
    struct recording_row row;
    while (status > 0 && (status = recording_next(recording, &row, problem)) > 0)
        samples[count++ % 2] = row.sample;
    recording_close(recording);
    return status < 0 ? -1 : count;
}

static void expect_refusal(const char *path, const char *words)
{
    struct sample samples[2];
    struct problem problem;
    assert_int_equal(read_recording(path, samples, &problem), -1);
    if (!strstr(problem.text, words))
        fail_msg("'%s' does not say '%s'", problem.text, words);
}

static void every_way_of_saving_reads_alike(void **state)
{
    (void)state;
    static const char *const files[] = {
        "time,bvp,sc\n0,-1.5,\n0.25,1200,2.5\n",
        "time,bvp,sc\r\n0,-1.5,NA\r\n0.25,1.2e3,2.5",
        "time,bvp,sc\r0,-1.5,nan\r.25,+1200,2.5\r",
        "\xef\xbb\xbfTime;BVP;Sc\r\n0;-1,5;\r\n0,25;1200;2,5\r\n",
        "time\tbvp\tsc\n0\t-1,5\t#N/A\n0,25\t1,2E+03\t2,5\n",
        "sep=;\nPlayer 7, \"rest\n\n;;\ntime;bvp;sc;;\n\n0;-1.5\n;;;\n0.25;1200;2.5;;\n;;\n",
        "\"\",sc,note,\"time\",bvp\n1,,\"a,\n\"\"b\",0,\"-1,5\"\n2,\"2,5\",,\"0,25\",1200\n",
        " time , bvp , sc \n 0 , -1.5 , \n\" 0.25 \",1200,2.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct sample samples[2] = {0};
        struct problem problem = {""};
        if (read_recording(text_file(files[i]), samples, &problem) != 2)
            fail_msg("file %zu: %s", i, problem.text);
        assert_true(samples[0].time == 0 && samples[0].value[CHANNEL_BVP] == -1.5);
        assert_true(isnan(samples[0].value[CHANNEL_SC]));
        assert_true(samples[1].time == 0.25 && samples[1].value[CHANNEL_BVP] == 1200);
        assert_true(samples[1].value[CHANNEL_SC] == 2.5);
    }
}

static void bad_files_name_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n\n", "the file is empty"},
        {"0,1,2\n", ":1: no column is named as a signal"},
        {"time,heat\n0,1\n", "the columns are 1 'time', 2 'heat'"},
        {"time,bvp,BVP\n", ":1: two columns are called"},
        {"time,bvp\n", "no samples"},
        {"time,bvp\n0,1\n\n1,x\n", ":4: 'x' in column 'bvp' is not a plain number"},
        {"time,bvp\n0,0x10\n", ":2: '0x10'"},
        {"time,bvp\n0,inf\n", ":2: 'inf'"},
        {"time,bvp\n0,1e999\n", "is too large"},
        {"time,bvp\n,1\n", ":2: column 'time' is empty"},
        {"time,bvp\n1,1\n1,2\n", "the time stays at 1 s"},
        {"time,bvp\n1,1\n0,2\n", ":3: time goes back from 1 to 0 s"},
        {"time,bvp\n30000000000,1\n", "name its unit"},
        {"time,bvp\n0,5,1\n", ":2: 3 cells, but the header has 2"},
        {"time,bvp\n0,\"1,234\"\n", "could have a decimal comma or a thousands separator"},
        {"time;bvp\n0,5;1.234\n", "line 2 has '.' as its decimal mark"},
        {"time;bvp\n0;998\n1;1.002\n", ":3: with semicolons, each point"},
        {"time;bvp\n0;1.234,5\n", "remove any thousands separators"},
        {"time,bvp\n0,1\n1,\"2\n2,3\n", ":3: a quote is never closed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(text_file(cases[i][0]), cases[i][1]);
    expect_refusal(memory_file("\xff\xfet\0i\0", 6), "save the file as 'CSV UTF-8'");
}

static void limits_are_refused(void **state)
{
    (void)state;
    size_t size = 2 * (size_t)TABLE_ROW_MOST_BYTES;
    char *text = allocate(size + 1, 1);
    expect_refusal(text_file(memset(text, 'x', size)), "over the limit of 1048576 bytes");
    memset(text, '\n', size);
    text[snprintf(text, size, "time,bvp\n0,\"")] = 'x';
    expect_refusal(text_file(text), "is a quote left open?");
    memset(text, ',', TABLE_COLUMNS_MOST);
    snprintf(text + TABLE_COLUMNS_MOST, 16, "time,bvp\n");
    expect_refusal(text_file(text), "over the limit of 10000 columns");
    free(text);
}

static void a_log_has_ragged_rows_and_comments(void **state)
{
    (void)state;
    struct problem problem;
    struct table *table = table_open_bare(text_file("# a, \"b\n1;2,5\n3,4,5\n"), ",;", &problem);
    double value;
    assert_int_equal(table_next(table, &problem), 1);
    assert_string_equal(table_text(table, 0), "# a, \"b");
    assert_int_equal(table_next(table, &problem), 1);
    assert_int_equal(table_number(table, 1, &value, &problem), 0);
    assert_true(value == 2.5);
    assert_int_equal(table_next(table, &problem), 1);
    assert_int_equal(table_cell_count(table), 3);
    assert_int_equal(table_line(table), 3);
    assert_int_equal(table_next(table, &problem), 0);
    table_close(table);
}

static void expect_written(char separator, const char *text, const char *expected)
{
    char bytes[64] = "";
    struct table_writer writer = {fmemopen(bytes, sizeof bytes, "w"), separator};
    table_put_text(&writer, text);
    fclose(writer.file);
    assert_string_equal(bytes, expected);
}

static void text_stays_text(void **state)
{
    (void)state;
    expect_written(0, "=1+1", "'=1+1");
    expect_written(0, "-2", "'-2");
    expect_written(0, "\t@x", "\"'\t@x\"");
    expect_written(0, "a;=1", "\"a;=1\"");
    expect_written(0, "say \"hi\"\n", "\"say \"\"hi\"\"\n\"");
    expect_written('\t', "+a\tb,\n\"c", "'+a b, 'c");
}

static void any_number_reads_back_exactly(void **state)
{
    (void)state;
    enum {
        COUNT = 5000,
        MOST_BYTES = 32
    };
    static double values[COUNT];
    static char text[COUNT * MOST_BYTES];
    struct random random = random_seeded(1, 0);
    struct table_writer writer = {.file = fmemopen(text, sizeof text, "w")};
    for (int i = 0; i < COUNT; i++) {
        values[i] = random_normal(&random) * pow(10, random_between(&random, -300, 300));
        table_put_number(&writer, values[i]);
        table_end_row(&writer);
    }
    fclose(writer.file);
    struct problem problem;
    struct table *table = table_open_bare(text_file(text), ",", &problem);
    for (int i = 0; i < COUNT; i++) {
        double value = NAN;
        assert_int_equal(table_next(table, &problem), 1);
        assert_int_equal(table_number(table, 0, &value, &problem), 0);
        assert_true(value == values[i]);
    }
    table_close(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_reads_alike),
        cmocka_unit_test(bad_files_name_line_and_cause),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(a_log_has_ragged_rows_and_comments),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(any_number_reads_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
