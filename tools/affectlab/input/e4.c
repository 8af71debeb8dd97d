/* An Empatica E4 folder, which may be zipped. BVP.csv and EDA.csv hold a start time, a rate and
 * then one value a line; tags.csv holds the times of button presses. */
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "model/base/memory.h"
#include "tools/affectlab/input/reader.h"

#define RATE_MOST_HZ 10000
#define STARTS_APART_MOST_S 3600.0
#define UNZIPPED_MOST_BYTES (1L << 30)
/* With one column, a comma can only be a decimal mark. */
#define SEPARATORS ";\t"

struct folder {
    const char *path;
    zip_t *zip;   /* or NULL */
    char **names; /* of its files; in a zip, with their folders */
    size_t count, capacity;
};

static void add_name(struct folder *folder, const char *name)
{
    folder->names = reserve(folder->names, &folder->capacity, folder->count + 1, sizeof name);
    folder->names[folder->count++] = text_copy(name ? name : "");
}

static int list_folder(struct folder *folder, struct problem *problem)
{
    DIR *listing = opendir(folder->path);
    if (listing) {
        for (struct dirent *entry; (entry = readdir(listing));)
            add_name(folder, entry->d_name);
        return closedir(listing);
    }
    if (errno != ENOTDIR)
        return problem_set(problem, "%s: %s", folder->path, strerror(errno));
    int error;
    folder->zip = zip_open(folder->path, ZIP_RDONLY, &error);
    if (!folder->zip)
        return problem_set(problem, "%s: not a whole zip file; download it again", folder->path);
    if (zip_name_locate(folder->zip, "[Content_Types].xml", 0) >= 0 ||
        zip_name_locate(folder->zip, "content.xml", 0) >= 0)
        return problem_set(problem, "%s: a workbook; save the sheet as CSV", folder->path);
    for (zip_int64_t i = 0; i < zip_get_num_entries(folder->zip, 0); i++)
        add_name(folder, zip_get_name(folder->zip, (zip_uint64_t)i, 0));
    return 0;
}

/* `*name` stays NULL if no file matches. */
static int find_file(const struct folder *folder, const char *pattern, const char **name,
                     struct problem *problem)
{
    for (size_t i = 0; i < folder->count; i++) {
        const char *base = basename(folder->names[i]);
        if (*base == '.' || !text_matches(base, pattern))
            continue;
        if (*name)
            return problem_set(problem, "%s: both %s and %s are there; keep one recording's",
                               folder->path, *name, folder->names[i]);
        *name = folder->names[i];
    }
    return 0;
}

static int unzip(zip_t *zip, const char *name, int descriptor, struct problem *problem)
{
    zip_file_t *file = zip_fopen(zip, name, 0);
    if (!file)
        return problem_set(problem, "%s", zip_strerror(zip));
    char block[65536];
    zip_int64_t size, total = 0;
    int result = 0;
    while (result == 0 && (size = zip_fread(file, block, sizeof block)) != 0) {
        if (size < 0)
            result = problem_set(problem, "%s", zip_file_strerror(file));
        else if (total + size > UNZIPPED_MOST_BYTES)
            result = problem_set(problem, "over the limit of %ld bytes", UNZIPPED_MOST_BYTES);
        else if (pwrite(descriptor, block, (size_t)size, total) != size)
            result = scratch_fail(problem);
        total += size;
    }
    zip_fclose(file);
    return result;
}

static struct table *open_file(const struct folder *folder, const char *name,
                               struct problem *problem)
{
    char *path = text_format("%s/%s", folder->path, name);
    struct table *table = folder->zip ? NULL : table_open_bare(path, SEPARATORS, problem);
    int descriptor = folder->zip ? scratch_open(problem) : -1;
    if (descriptor >= 0 && unzip(folder->zip, name, descriptor, problem) == 0) {
        table = table_adopt(descriptor, path, SEPARATORS);
    } else if (descriptor >= 0) {
        problem_prefix(problem, "%s: ", path);
        close(descriptor);
    }
    free(path);
    return table;
}

/* Moves to the first row that starts with a digit, past any title: 1, 0 or -1. */
static int skip_title(struct table *table, struct problem *problem)
{
    int status;
    while ((status = table_next(table, problem)) > 0 &&
           !text_matches(table_text(table, 0), "?(-)[0-9]*"))
        if (table_line(table) > TABLE_TITLE_MOST_LINES)
            return table_fail(table, problem, "no start time in the first %d lines",
                              TABLE_TITLE_MOST_LINES);
    return status;
}

/* Newer exports write a date in UTC for each Unix time. */
static int read_moment(struct table *table, double *unix_time, struct problem *problem)
{
    *unix_time = date_parse(table_text(table, 0), DATE_UTC);
    if (isnan(*unix_time) && table_require_number(table, 0, unix_time, problem) != 0)
        return -1;
    if (*unix_time < UNIX_TIME_LEAST_S || *unix_time > 100 * UNIX_TIME_LEAST_S)
        return table_fail(table, problem, "'%.40s' should be a time in seconds since 1970",
                          table_text(table, 0));
    if (text_matches(table_text(table, 0), "?[.,]?(?)?(?)?(?)?(?)?(?)?(?)?(?)?(?)e+*"))
        return table_fail(table, problem, "a spreadsheet has rounded the time to '%.40s'",
                          table_text(table, 0));
    return 0;
}

static int read_heading(struct table *table, struct input_file *input, double *offset_s,
                        double *rate_hz, struct problem *problem)
{
    double start;
    int status = skip_title(table, problem);
    if (status > 0 && read_moment(table, &start, problem) != 0)
        return -1;
    if (status <= 0 || (status = table_next(table, problem)) <= 0)
        return status < 0 ? -1 : table_fail(table, problem, "ends before its start time and rate");
    if (table_require_number(table, 0, rate_hz, problem) != 0)
        return -1;
    if (*rate_hz < 1 || *rate_hz > RATE_MOST_HZ)
        return table_fail(table, problem, "'%.40s' should be the rate, from 1 to %d Hz",
                          table_text(table, 0), RATE_MOST_HZ);
    if (isnan(input->unix_time_at_zero))
        input->unix_time_at_zero = start;
    *offset_s = start - input->unix_time_at_zero;
    if (fabs(*offset_s) > STARTS_APART_MOST_S)
        return table_fail(table, problem, "starts %g s from BVP.csv; is it another recording's?",
                          *offset_s);
    return 0;
}

static int read_signal(struct table *table, enum channel channel, struct input_file *input,
                       struct problem *problem)
{
    double offset_s = 0, rate_hz = 1;
    if (read_heading(table, input, &offset_s, &rate_hz, problem) != 0)
        return -1;
    int status;
    for (size_t index = 0; (status = table_next(table, problem)) > 0; index++) {
        struct spooled_sample next = spooled_blank(offset_s + (double)index / rate_hz);
        if (table_cell_count(table) > 1)
            return table_fail(table, problem, "more than one value on the line");
        if (table_number(table, 0, &next.sample.value[channel], problem) != 0)
            return input_forgive_cut(input, table);
        if (input_add(input, &next, table, problem) != 0)
            return -1;
    }
    return status;
}

static int read_tags(struct table *table, struct input_file *input, struct problem *problem)
{
    int status = skip_title(table, problem);
    /* With no header, a spoiled first tag looks just like a title. */
    if (status >= 0 && table_line(table) > 1)
        recording_warn(&input->options, "the tags file has no time before line %zu",
                       table_line(table));
    for (; status > 0; status = table_next(table, problem)) {
        double time;
        if (read_moment(table, &time, problem) != 0 ||
            input_mark(input, time - input->unix_time_at_zero, "tag", NAN, table, problem) != 0)
            return -1;
    }
    return status;
}

/* CHANNEL_COUNT stands for the tags. A file that is absent is no fault. */
static int read_part(const struct folder *folder, const char *pattern, enum channel channel,
                     struct input_file *input, struct problem *problem)
{
    if (channel < CHANNEL_COUNT && recording_declines(&input->options, channel))
        return 0;
    const char *name = NULL;
    if (find_file(folder, pattern, &name, problem) != 0)
        return -1;
    if (!name)
        return 0;
    struct table *table = open_file(folder, name, problem);
    if (!table)
        return -1;
    if (channel < CHANNEL_COUNT)
        input_describe(input, channel, basename(name));
    int result = channel < CHANNEL_COUNT ? read_signal(table, channel, input, problem)
                                         : read_tags(table, input, problem);
    table_close(table);
    return result;
}

static int read_folder(struct folder *folder, struct input_file *input, struct problem *problem)
{
    if (list_folder(folder, problem) != 0 ||
        read_part(folder, "?(*[-_ ])bvp?([-_ ]*).csv", CHANNEL_BVP, input, problem) != 0 ||
        read_part(folder, "?(*[-_ ])eda?([-_ ]*).csv", CHANNEL_SC, input, problem) != 0)
        return -1;
    if (json_object_size(input->channels) == 0)
        return problem_set(problem,
                           "%s: no BVP.csv or EDA.csv; a folder or a zip file must be one Empatica "
                           "E4 recording",
                           folder->path);
    return read_part(folder, "?(*[-_ ])tags?([-_ ]*).csv", CHANNEL_COUNT, input, problem);
}

int e4_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct folder folder = {path};
    int result = read_folder(&folder, input, problem);
    for (size_t i = 0; i < folder.count; i++)
        free(folder.names[i]);
    free(folder.names);
    if (folder.zip)
        zip_discard(folder.zip);
    return result;
}
