#include <string.h>

#include "daemon/lib/store/batch.h"
#include "model/base/random.h"
#include "tests/support/unit.h"

#define SESSIONS 5
#define STATEMENTS 400

static const char *const series[] = {"INSERT OR REPLACE INTO a VALUES (?,?,?)",
                                     "INSERT OR IGNORE INTO b VALUES (?,?,?)"};

/* Times repeat, and a third table counts the rows so far, so any wrong order shows. */
static struct batch random_batch(uint64_t seed)
{
    struct random random = random_seeded(seed, 0);
    struct batch batch = {0};
    for (int i = 0; i < STATEMENTS; i++) {
        uint64_t bits = random_bits(&random) >> 8;
        if (bits % 37 == 0) {
            batch_begin(&batch, "INSERT INTO c SELECT total(value), count(*) FROM a");
            continue;
        }
        batch_begin_series(&batch, series[bits / 37 % 2], (int64_t)(bits / 100 % SESSIONS),
                           (double)(bits / 1000 % 20));
        if (i % 3)
            batch_integer(&batch, i);
        else
            batch_text(&batch, "a text, which makes the row longer");
    }
    return batch;
}

static int add_row(void *text, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        sqlite3_str_appendf(text, "%s,", values[i]);
    return 0;
}

static char *tables_after(const struct batch *batch)
{
    sqlite3 *database;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database,
                 "CREATE TABLE a (session, time, value, PRIMARY KEY (session, time));"
                 "CREATE TABLE b (session, time, value, PRIMARY KEY (session, time));"
                 "CREATE TABLE c (total, count)",
                 NULL, NULL, NULL);
    struct batch_runner *runner = batch_runner_create(database);
    assert_int_equal(batch_run(runner, batch, &(size_t){0}), SQLITE_OK);
    batch_runner_destroy(runner);
    sqlite3_str *text = sqlite3_str_new(NULL);
    sqlite3_exec(database,
                 "SELECT * FROM a ORDER BY 1, 2; SELECT * FROM b ORDER BY 1, 2; SELECT * FROM c",
                 add_row, text, NULL);
    sqlite3_close(database);
    return sqlite3_str_finish(text);
}

static void grouping_moves_rows_and_stores_the_same(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        struct batch given = random_batch(seed), grouped = random_batch(seed);
        batch_group(&grouped);
        assert_int_equal(grouped.size, given.size);
        assert_memory_not_equal(grouped.bytes, given.bytes, given.size);
        char *expected = tables_after(&given), *got = tables_after(&grouped);
        assert_true(strlen(expected) > STATEMENTS);
        assert_string_equal(got, expected);
        sqlite3_free(expected);
        sqlite3_free(got);
        batch_free(&given);
        batch_free(&grouped);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(grouping_moves_rows_and_stores_the_same)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
