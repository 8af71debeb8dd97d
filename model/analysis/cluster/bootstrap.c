#include "model/analysis/cluster/bootstrap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/analysis/learn/parallel.h"
#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "model/base/random.h"

#define SCALES_LEAST 3
#define SHARE_LEAST 0.001
#define SLOTS 4096 /* a power of two, well above PLAYERS_MOST */
#define FIRST_STREAM 1000

struct scales bootstrap_scales(size_t rows)
{
    struct scales scales = {0};
    for (int step = 0; step < SCALES_MOST; step++) {
        /* In floating point, so that the sizes round as R's do. */
        size_t size = floor(rows * fmin(0.5 + step * 0.1, 1.4));
        if (size && (!scales.count || size != scales.size[scales.count - 1])) {
            scales.size[scales.count] = size;
            scales.ratio[scales.count++] = (double)size / rows;
        }
    }
    return scales;
}

/* z = v sqrt(r) + c / sqrt(r), by weighted least squares. */
void bootstrap_fit(const struct scales *scales, size_t draws, struct support *support)
{
    support->au = support->bp = support->au_error = NAN;
    if (scales->count < SCALES_LEAST || !draws)
        return;
    double vv = 0, vc = 0, cc = 0, vz = 0, cz = 0, mean = 0;
    size_t usable = 0;
    for (size_t s = 0; s < scales->count; s++) {
        double share = (double)support->hits[s] / draws, ratio = scales->ratio[s];
        mean += share / scales->count;
        if (share <= SHARE_LEAST || share >= 1 - SHARE_LEAST)
            continue;
        double z = -normal_quantile(share), density = normal_density(z);
        double weight = draws * density * density / (share * (1 - share));
        vv += weight * ratio;
        vc += weight;
        cc += weight / ratio;
        vz += weight * z * sqrt(ratio);
        cz += weight * z / sqrt(ratio);
        usable++;
    }
    if (usable < SCALES_LEAST) {
        support->au = support->bp = mean < 0.5 ? 0 : 1;
        support->au_error = 0;
        return;
    }
    double determinant = vv * cc - vc * vc;
    double v = (cc * vz - vc * cz) / determinant, c = (vv * cz - vc * vz) / determinant;
    support->au = normal_cdf(c - v);
    support->bp = normal_cdf(-v - c);
    support->au_error = normal_density(v - c) * sqrt((cc + 2 * vc + vv) / determinant);
}

/* A set of players is known by the sum of their random keys. */
struct bootstrap {
    const struct distances *distances;
    enum linkage linkage;
    struct scales scales;
    size_t draws;
    uint64_t seed;
    uint64_t keys[2 * PLAYERS_MOST]; /* of the nodes of the observed tree */
    uint16_t slots[SLOTS];           /* its merged nodes, hashed by key; 0 is free */
    struct support *support;
};

static size_t slot_of(const struct bootstrap *job, uint64_t key)
{
    size_t slot = key % SLOTS;
    while (job->slots[slot] && job->keys[job->slots[slot]] != key)
        slot = (slot + 1) % SLOTS;
    return slot;
}

static void run_scale(void *context, size_t scale)
{
    const struct bootstrap *job = context;
    size_t players = job->distances->players, rows = job->distances->rows;
    struct random random = random_seeded(job->seed, FIRST_STREAM + 1 + scale);
    unsigned *times = allocate(rows, sizeof *times), hits[2 * PLAYERS_MOST] = {0};
    float *scratch = allocate(2 * job->distances->pairs, sizeof *scratch);
    float *matrix = allocate(players * players, sizeof *matrix);
    struct merge merges[PLAYERS_MOST];
    uint64_t keys[2 * PLAYERS_MOST];
    memcpy(keys, job->keys, sizeof keys);
    for (size_t draw = 0; draw < job->draws; draw++) {
        memset(times, 0, rows * sizeof *times);
        for (size_t i = 0; i < job->scales.size[scale]; i++)
            times[(random_bits(&random) >> 32) * rows >> 32]++;
        distances_combine(job->distances, times, scratch, matrix);
        tree_link(matrix, players, job->linkage, merges);
        for (size_t m = 0; m + 1 < players; m++) {
            keys[players + m] = keys[merges[m].left] + keys[merges[m].right];
            hits[job->slots[slot_of(job, keys[players + m])]]++;
        }
    }
    for (size_t m = 0; m + 1 < players; m++)
        job->support[m].hits[scale] = hits[players + m];
    free(times);
    free(scratch);
    free(matrix);
}

struct support *bootstrap_run(const struct distances *distances, const struct merge *merges,
                              enum linkage linkage, size_t draws, uint64_t seed, int threads)
{
    size_t players = distances->players;
    struct bootstrap job = {distances, linkage, bootstrap_scales(distances->rows),
                            draws,     seed,    .support = allocate(players, sizeof *job.support)};
    struct random random = random_seeded(seed, FIRST_STREAM);
    for (size_t i = 0; i < players; i++)
        job.keys[i] = random_bits(&random);
    for (size_t m = 0; m + 1 < players; m++) {
        job.keys[players + m] = job.keys[merges[m].left] + job.keys[merges[m].right];
        job.slots[slot_of(&job, job.keys[players + m])] = players + m;
    }
    if (players > 1)
        parallel_for(job.scales.count, threads, run_scale, &job);
    for (size_t m = 0; m + 1 < players; m++)
        bootstrap_fit(&job.scales, draws, &job.support[m]);
    return job.support;
}
