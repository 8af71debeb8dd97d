/* Any bytes as a table with a header, as a bare log and as a recording. */
#include <math.h>
#include <stdint.h>

#include "proto/files/recording.h"
#include "tests/data/memory_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void read_table(struct table *table)
{
    struct problem problem;
    while (table && table_next(table, &problem) > 0) {
        for (int column = -1; column <= table_cell_count(table); column++) {
            double value;
            if (table_number(table, column, &value, &problem) == 0 && isinf(value))
                abort();
        }
    }
    table_close(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *path = memory_file(bytes, size);
    struct problem problem;
    read_table(table_open(path, "time", &problem));
    read_table(table_open_bare(path, ",;\t", &problem));

    struct recording *recording = recording_open(path, NULL, &problem);
    struct recording_row row;
    double previous = -INFINITY;
    while (recording && recording_next(recording, &row, &problem) > 0) {
        if (!(row.sample.time >= previous))
            abort();
        previous = row.sample.time;
    }
    recording_close(recording);
    return 0;
}
