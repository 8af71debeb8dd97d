#include "tools/affectlab/input/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/memory.h"

#define BLOCK_ENTRIES 2048
/* Holds the samples that have no value at all. */
#define EMPTY_LANE CHANNEL_COUNT

struct entry {
    double time, value, raw, arrival;
};

/* A short recording never leaves its block. */
struct lane {
    struct entry *block;
    size_t next, count;
    FILE *file;
};

struct spool {
    struct lane lanes[CHANNEL_COUNT + 1];
    bool reading;
};

struct spooled_sample spooled_blank(double time)
{
    struct spooled_sample blank = {sample_empty(time), .arrival = NAN};
    memcpy(blank.raw, blank.sample.value, sizeof blank.raw);
    return blank;
}

int scratch_fail(struct problem *problem)
{
    return problem_set(problem, "scratch file (TMPDIR sets its folder): %s", strerror(errno));
}

int scratch_open(struct problem *problem)
{
    const char *folder = getenv("TMPDIR");
    char *path = text_format("%s/affectlab-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        scratch_fail(problem);
    else
        unlink(path);
    free(path);
    return descriptor;
}

struct spool *spool_create(void)
{
    return allocate(1, sizeof(struct spool));
}

void spool_destroy(struct spool *spool)
{
    for (size_t i = 0; i < COUNT_OF(spool->lanes); i++) {
        if (spool->lanes[i].file)
            fclose(spool->lanes[i].file);
        free(spool->lanes[i].block);
    }
    free(spool);
}

static int write_block(struct lane *lane, struct problem *problem)
{
    if (!lane->file) {
        int descriptor = scratch_open(problem);
        if (descriptor < 0)
            return -1;
        lane->file = required(fdopen(descriptor, "w+"));
    }
    size_t count = lane->count;
    lane->count = 0;
    return fwrite(lane->block, sizeof *lane->block, count, lane->file) == count
               ? 0
               : scratch_fail(problem);
}

static int add_entry(struct lane *lane, struct entry entry, struct problem *problem)
{
    if (!lane->block)
        lane->block = allocate(BLOCK_ENTRIES, sizeof entry);
    if (lane->count == BLOCK_ENTRIES && write_block(lane, problem) != 0)
        return -1;
    lane->block[lane->count++] = entry;
    return 0;
}

int spool_add(struct spool *spool, const struct spooled_sample *sample, struct problem *problem)
{
    bool empty = true;
    struct entry entry = {sample->sample.time, .arrival = sample->arrival};
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        entry.value = sample->sample.value[i];
        entry.raw = sample->raw[i];
        if (isnan(entry.value) && isnan(entry.raw))
            continue;
        empty = false;
        if (add_entry(&spool->lanes[i], entry, problem) != 0)
            return -1;
    }
    return empty ? add_entry(&spool->lanes[EMPTY_LANE], entry, problem) : 0;
}

int spool_rewind(struct spool *spool, struct problem *problem)
{
    for (size_t i = 0; i < COUNT_OF(spool->lanes); i++) {
        struct lane *lane = &spool->lanes[i];
        lane->next = 0;
        if (!lane->file)
            continue;
        if (!spool->reading && write_block(lane, problem) != 0)
            return -1;
        lane->count = 0;
        if (fseek(lane->file, 0, SEEK_SET) != 0)
            return scratch_fail(problem);
    }
    spool->reading = true;
    return 0;
}

int spool_next(struct spool *spool, struct spooled_sample *sample, struct problem *problem)
{
    double time = INFINITY;
    for (size_t i = 0; i < COUNT_OF(spool->lanes); i++) {
        struct lane *lane = &spool->lanes[i];
        if (lane->next == lane->count && lane->file && !feof(lane->file)) {
            lane->next = 0;
            lane->count = fread(lane->block, sizeof *lane->block, BLOCK_ENTRIES, lane->file);
            if (ferror(lane->file))
                return scratch_fail(problem);
        }
        if (lane->next < lane->count && lane->block[lane->next].time < time)
            time = lane->block[lane->next].time;
    }
    if (isinf(time))
        return 0;
    *sample = spooled_blank(time);
    for (size_t i = 0; i < COUNT_OF(spool->lanes); i++) {
        struct lane *lane = &spool->lanes[i];
        if (lane->next == lane->count || lane->block[lane->next].time != time)
            continue;
        const struct entry *entry = &lane->block[lane->next++];
        sample->arrival = fmin(sample->arrival, entry->arrival);
        if (i != EMPTY_LANE && !isnan(entry->value))
            sample->sample.value[i] = entry->value;
        if (i != EMPTY_LANE)
            sample->raw[i] = entry->raw;
    }
    return 1;
}
