#include "tools/affectlab/export/bids_session.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/export_rows.h"
#include "model/base/memory.h"
#include "model/signal/grid.h"
#include "tools/affectlab/export/file_labels.h"

#define CONTROLS_RATE_HZ 4
/* Lost samples take up rows too, so one wild time could fill a disk. */
#define SPAN_MOST_DAYS 31
#define FLUSH_MOST_S 4

struct files {
    sqlite3 *database;
    int64_t session;
    const char *folder, *stem, *task;
};

struct physio {
    struct table_writer writer;
    bool channels[CHANNEL_COUNT];
    int64_t next_index;
};

struct table_writer bids_open(const char *folder, const char *stem, const char *suffix,
                              struct problem *problem)
{
    char *name = text_format("%s%s", stem, suffix);
    FILE *file = output_open(folder, name, problem);
    free(name);
    return (struct table_writer){.file = file, .separator = '\t', .missing = "n/a"};
}

int bids_write_json(const char *folder, const char *stem, const char *suffix, json_t *value,
                    struct problem *problem)
{
    FILE *file = bids_open(folder, stem, suffix, problem).file;
    if (file) {
        json_dumpf(value, file, JSON_INDENT(2));
        fputc('\n', file);
    }
    json_decref(value);
    return output_close(file, 0, problem);
}

json_t *bids_column(const char *description, const char *units)
{
    return json_pack("{s:s, s:s*}", "Description", description, "Units", units);
}

static const struct {
    const char *name, *description, *units;
} channel_columns[CHANNEL_COUNT] = {
    {"cardiac", "Blood volume pulse, in the sensor's own scale", "arbitrary"},
    {"skin_conductance", "Skin conductance", "uS"},
    {"emg_smile", "Envelope of the EMG over zygomaticus major", "mV"},
    {"emg_frown", "Envelope of the EMG over corrugator supercilii", "mV"},
    {"beat_interval", "The interval between two heartbeats, at its end", "ms"},
    {"heart_rate", "Heart rate, as the sensor gave it", "bpm"},
};

static json_t *describe_recording(double rate_hz, double start_time)
{
    return json_pack("{s:f, s:f, s:[]}", "SamplingFrequency", rate_hz, "StartTime", start_time,
                     "Columns");
}

static void add_column(json_t *recording, const char *name, const char *description,
                       const char *units)
{
    json_array_append_new(json_object_get(recording, "Columns"), json_string(name));
    json_object_set_new(recording, name, bids_column(description, units));
}

static void put_grid_sample(void *context, int64_t index, const struct sample *sample)
{
    struct physio *physio = context;
    for (; physio->next_index <= index; physio->next_index++) {
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            if (physio->channels[channel])
                table_put_number(&physio->writer,
                                 physio->next_index == index ? sample->value[channel] : NAN);
        table_end_row(&physio->writer);
    }
}

static int check_span(double seconds, struct problem *problem)
{
    if (seconds > SPAN_MOST_DAYS * 86400.0)
        return problem_set(problem, "spans over %d days, the limit for BIDS", SPAN_MOST_DAYS);
    return 0;
}

static int put_samples(const struct files *files, struct physio *physio, struct grid *grid,
                       struct problem *problem)
{
    struct archive_samples *samples =
        archive_samples_open(files->database, files->session, problem);
    struct sample sample;
    int status = samples ? 1 : -1;
    while (status > 0 && (status = archive_samples_next(samples, &sample, problem)) > 0) {
        if (grid->started && check_span(sample.time - grid->start_time, problem) != 0)
            status = -1;
        else
            grid_push(grid, &sample, put_grid_sample, physio);
    }
    archive_samples_close(samples);
    /* The last intervals still wait for their rows, and an empty sample brings those on. */
    struct sample empty = sample_empty(grid->start_time + grid->newest_time);
    for (int i = 0; grid->rr.count + grid->hr.count > 0 && i < FLUSH_MOST_S * GRID_RATE_HZ; i++) {
        empty.time += 1.0 / GRID_RATE_HZ;
        grid_push(grid, &empty, put_grid_sample, physio);
    }
    return status;
}

static int write_physio(const struct files *files, struct problem *problem)
{
    struct physio physio = {0};
    if (archive_channels(files->database, files->session, physio.channels, problem) != 0)
        return -1;
    struct grid grid = {0};
    physio.writer = bids_open(files->folder, files->stem, "_physio.tsv.gz", problem);
    int result = physio.writer.file ? put_samples(files, &physio, &grid, problem) : -1;
    if (output_close(physio.writer.file, result, problem) != 0)
        return -1;
    json_t *recording = describe_recording(GRID_RATE_HZ, grid.start_time);
    json_object_set_new(recording, "PhysioType", json_string("generic"));
    json_object_set_new(recording, "TaskName", json_text(files->task));
    for (int i = 0; i < CHANNEL_COUNT; i++)
        if (physio.channels[i])
            add_column(recording, channel_columns[i].name, channel_columns[i].description,
                       channel_columns[i].units);
    return bids_write_json(files->folder, files->stem, "_physio.json", recording, problem);
}

/* Each stored row holds until the next. `rows` is on the first. */
static int put_controls(sqlite3_stmt *rows, struct table_writer *writer, struct problem *problem)
{
    size_t count = (size_t)sqlite3_column_count(rows) - 1;
    double start = database_number(rows, 0), *held = allocate(count, sizeof *held);
    int status = 1;
    for (int64_t index = 0; status > 0; index++) {
        /* Rows are stored on the grid, up to one of its periods after they fall due. */
        double due = start + (double)index / CONTROLS_RATE_HZ + 1.0 / GRID_RATE_HZ;
        if (check_span(due - start, problem) != 0)
            status = -1;
        while (status > 0 && database_number(rows, 0) < due) {
            for (size_t i = 0; i < count; i++)
                held[i] = database_number(rows, 1 + (int)i);
            status = database_step(rows, problem);
        }
        table_put_numbers(writer, held, count);
        table_end_row(writer);
    }
    free(held);
    return status;
}

static int write_controls(const struct files *files, struct problem *problem)
{
    sqlite3_stmt *rows = export_rows_controls(files->database, files->session, problem);
    int status = !rows ? -1 : sqlite3_column_count(rows) > 1 ? database_step(rows, problem) : 0;
    if (status > 0) {
        json_t *recording = describe_recording(CONTROLS_RATE_HZ, database_number(rows, 0));
        for (int i = 1; i < sqlite3_column_count(rows); i++)
            add_column(recording, sqlite3_column_name(rows, i),
                       "A control as it was steered, in the game's units", "arbitrary");
        status = bids_write_json(files->folder, files->stem, "_stim.json", recording, problem);
        struct table_writer writer = {0};
        if (status == 0)
            writer = bids_open(files->folder, files->stem, "_stim.tsv.gz", problem);
        status = output_close(writer.file, writer.file ? put_controls(rows, &writer, problem) : -1,
                              problem);
    }
    sqlite3_finalize(rows);
    return status;
}

struct listing {
    const char *table_suffix, *description_suffix;
    sqlite3_stmt *(*select)(sqlite3 *database, int64_t session, struct problem *problem);
    const char *descriptions[8]; /* of the query's columns; NULL for those that BIDS defines */
    bool names_task;
};

static const struct listing listings[] = {
    {"_events.tsv",
     "_events.json",
     export_rows_timeline,
     {NULL, NULL,
      "An event's name, game_NAME for a number from the game, 'trial', or 'gap' for lost signal",
      "An event's value, the game's number, or how many samples a gap lost", "The trial's number",
      "The trial's variant or arm", "complete, spoiled or open"}},
    {"_beh.tsv",
     "_beh.json",
     export_rows_answers,
     {"Seconds since the session began; of two answers about the same trials, the later counts",
      "What was asked", "first, second, both or neither", "A rating of the second trial",
      "The first trial's session", "The first trial's number", "The second trial's session",
      "The second trial's number"},
     true},
};

static int describe_listing(const struct files *files, const struct listing *listing,
                            sqlite3_stmt *rows, struct problem *problem)
{
    json_t *description = json_object();
    if (listing->names_task)
        json_object_set_new(description, "TaskName", json_text(files->task));
    for (int i = 0; i < sqlite3_column_count(rows); i++)
        if (listing->descriptions[i])
            json_object_set_new(description, sqlite3_column_name(rows, i),
                                bids_column(listing->descriptions[i], NULL));
    return bids_write_json(files->folder, files->stem, listing->description_suffix, description,
                           problem);
}

/* Writes nothing where there are no rows. */
static int write_listing(const struct files *files, const struct listing *listing,
                         struct problem *problem)
{
    sqlite3_stmt *rows = listing->select(files->database, files->session, problem);
    int status = rows ? database_step(rows, problem) : -1;
    if (status > 0 && describe_listing(files, listing, rows, problem) != 0)
        status = -1;
    if (status > 0) {
        struct table_writer writer =
            bids_open(files->folder, files->stem, listing->table_suffix, problem);
        if (writer.file) {
            export_put_names(&writer, rows, 0);
            table_end_row(&writer);
        }
        for (; writer.file && status > 0; status = database_step(rows, problem)) {
            export_put_row(&writer, rows, 0);
            table_end_row(&writer);
        }
        status = output_close(writer.file, status, problem);
    }
    sqlite3_finalize(rows);
    return status;
}

int bids_write_session(sqlite3 *database, const json_t *session, const char *folder,
                       const char *stem, const char *task, struct problem *problem)
{
    struct files files = {database, row_integer(session, "session"), folder, stem, task};
    if (write_physio(&files, problem) != 0 || write_controls(&files, problem) != 0)
        return -1;
    for (size_t i = 0; i < COUNT_OF(listings); i++)
        if (write_listing(&files, &listings[i], problem) != 0)
            return -1;
    return 0;
}
