/* EDF, EDF+, BDF and BDF+, through EDFlib. */
#include <edflib.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/memory.h"
#include "tools/affectlab/input/reader.h"

#define BLOCK_SAMPLES 4096
#define TRIGGER_BITS 0xffff /* the rest of BioSemi's Status channel is the amplifier's state */

/* The fixed header, by the specification. Another block of its size follows for each signal. */
#define HEADER_BYTES 256
#define RECORDS_AT 236
#define SIGNALS_AT 252
#define BYTES_BEFORE_COUNTS 216 /* of each signal's block */

static long read_field(int descriptor, off_t at, size_t size)
{
    char text[9] = "";
    return pread(descriptor, text, size, at) == (ssize_t)size ? strtol(text, NULL, 10) : 0;
}

/* A recorder that crashes leaves the wrong number of records in the header, and EDFlib refuses
 * that. Gives a scratch copy that has the right number, or -1 if this is not the fault. */
static int mend_length(int original, struct problem *problem)
{
    struct stat status;
    unsigned char first;
    long signals = read_field(original, SIGNALS_AT, 4), record_bytes = 0;
    if (fstat(original, &status) != 0 || pread(original, &first, 1, 0) != 1)
        return -1;
    for (long i = 0; i < signals; i++)
        record_bytes +=
            (first == 0xff ? 3 : 2) *
            read_field(original, HEADER_BYTES + signals * BYTES_BEFORE_COUNTS + 8 * i, 8);
    off_t start = HEADER_BYTES * (signals + 1), copied = 0;
    long records = record_bytes > 0 ? (status.st_size - start) / record_bytes : 0;
    int copy = records > 0 && records <= 99999999 ? scratch_open(problem) : -1;
    off_t size = start + records * record_bytes;
    while (copy >= 0 && copied < size)
        if (sendfile(copy, original, &copied, (size_t)(size - copied)) <= 0)
            break;
    char text[24];
    snprintf(text, sizeof text, "%-8ld", records);
    if (copy >= 0 && (copied < size || pwrite(copy, text, 8, RECORDS_AT) != 8)) {
        scratch_fail(problem);
        close(copy);
        return -1;
    }
    return copy;
}

static int open_edf(const char *path, struct edf_hdr_struct *header, struct input_file *input,
                    struct problem *problem)
{
    if (edfopen_file_readonly(path, header, EDFLIB_READ_ALL_ANNOTATIONS) == 0)
        return 0;
    if (header->filetype == EDFLIB_FILE_IS_DISCONTINUOUS)
        return problem_set(problem, "a discontinuous recording (EDF+D); EDFbrowser can split it "
                                    "into continuous ones");
    int original = open(path, O_RDONLY | O_CLOEXEC);
    if (original < 0)
        return problem_set(problem, "%s", strerror(errno));
    problem_set(problem,
                "not a valid EDF or BDF file; EDFbrowser can say why, and mend its header");
    int copy = mend_length(original, problem);
    close(original);
    if (copy < 0)
        return -1;
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    int result = edfopen_file_readonly(name, header, EDFLIB_READ_ALL_ANNOTATIONS);
    close(copy);
    if (result == 0)
        recording_warn(&input->options,
                       "the file is cut short, or its header has the wrong length; "
                       "its %lld whole records were read",
                       header->datarecords_in_file);
    return result;
}

static double seconds(long long ticks)
{
    return (double)ticks / EDFLIB_TIME_DIMENSION;
}

static double sample_time(const struct edf_hdr_struct *header, int signal, long long index)
{
    return (double)index * seconds(header->datarecord_duration) /
           header->signalparam[signal].smp_in_datarecord;
}

static int add_signal(const struct edf_hdr_struct *header, int signal, enum channel channel,
                      struct unit *unit, struct input_file *input, struct problem *problem)
{
    double values[BLOCK_SAMPLES];
    long long index = 0;
    for (int count;
         (count = edfread_physical_samples(header->handle, signal, BLOCK_SAMPLES, values));) {
        if (count < 0)
            return problem_set(problem, "could not read the signal '%s'",
                               header->signalparam[signal].label);
        for (int i = 0; i < count; i++) {
            struct spooled_sample next = spooled_blank(sample_time(header, signal, index++));
            next.sample.value[channel] = values[i];
            unit_convert(unit, channel, &input->options, &next.sample.value[channel],
                         &next.raw[channel]);
            if (input_add(input, &next, NULL, problem) != 0)
                return -1;
        }
    }
    return 0;
}

/* Each change to a code other than 0 is a marker, named by the code. */
static int add_triggers(const struct edf_hdr_struct *header, int signal, bool is_status,
                        struct input_file *input, struct problem *problem)
{
    int codes[BLOCK_SAMPLES];
    double values[BLOCK_SAMPLES], held = 0;
    long long index = 0;
    edfrewind(header->handle, signal);
    for (int count;
         (count = is_status ? edfread_digital_samples(header->handle, signal, BLOCK_SAMPLES, codes)
                            : edfread_physical_samples(header->handle, signal, BLOCK_SAMPLES,
                                                       values)) > 0;) {
        for (int i = 0; i < count; i++, index++) {
            double code = is_status ? codes[i] & TRIGGER_BITS : round(values[i]);
            char name[32];
            if (code == held)
                continue;
            held = code;
            snprintf(name, sizeof name, "%.15g", code);
            if (code != 0 && input_mark(input, sample_time(header, signal, index), name, NAN, NULL,
                                        problem) != 0)
                return -1;
        }
    }
    return 0;
}

static int add_annotations(const struct edf_hdr_struct *header, struct input_file *input,
                           struct problem *problem)
{
    struct edf_annotation_struct note;
    for (int i = 0;
         i < header->annotations_in_file && edf_get_annotation(header->handle, i, &note) == 0; i++)
        if (input_mark_bytes(input, seconds(note.onset), note.annotation, sizeof note.annotation,
                             *note.duration ? strtod(note.duration, NULL) : NAN, problem) != 0)
            return -1;
    return 0;
}

static const char *trimmed(char *text)
{
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

static int read_opened(struct edf_hdr_struct *header, struct input_file *input,
                       struct problem *problem)
{
    struct column columns[EDFLIB_MAXSIGNALS];
    int assigned[ROLE_COUNT], status = -1;
    for (int i = 0; i < header->edfsignals; i++) {
        struct edf_param_struct *signal = &header->signalparam[i];
        columns[i] = (struct column){trimmed(signal->label), trimmed(signal->physdimension)};
        if (text_matches(signal->label, "status"))
            status = i;
    }
    struct recording_options options = input->options;
    options.chosen[ROLE_TIME] = "none";
    if (columns_assign(columns, header->edfsignals, &options, assigned, problem) != 0)
        return -1;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        struct unit unit;
        int signal = assigned[channel];
        if (signal < 0)
            continue;
        input_describe(input, channel, columns[signal].name);
        if (column_unit(&columns[signal], channel, &options, &unit, problem) != 0 ||
            add_signal(header, signal, channel, &unit, input, problem) != 0)
            return -1;
    }
    int trigger =
        assigned[ROLE_MARKER] >= 0 || options.chosen[ROLE_MARKER] ? assigned[ROLE_MARKER] : status;
    if (trigger >= 0 && add_triggers(header, trigger, trigger == status, input, problem) != 0)
        return -1;
    char start[80];
    snprintf(start, sizeof start, "%d-%d-%d %d:%d:%d", header->startdate_year,
             header->startdate_month, header->startdate_day, header->starttime_hour,
             header->starttime_minute, header->starttime_second);
    input->unix_time_at_zero = date_parse(start, DATE_LOCAL) + seconds(header->starttime_subsecond);
    return add_annotations(header, input, problem);
}

int edf_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct edf_hdr_struct *header = allocate(1, sizeof *header);
    int result = open_edf(path, header, input, problem);
    if (result == 0) {
        result = read_opened(header, input, problem);
        edfclose_file(header->handle);
    }
    free(header);
    return result == 0 ? 0 : problem_prefix(problem, "%s: ", path);
}
