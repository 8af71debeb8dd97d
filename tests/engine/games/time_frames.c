/* Plays rows of time, pulse and skin at 60 frames a second, and prints the mean and the worst
 * frame in seconds, and an engine's bytes.
 *
 * A frame does the same work in each pass, so its least time is its cost without interruptions. */
#include <affect_engine.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROWS_MOST 200000
#define FRAMES_A_ROW 2
#define FRAME_S (1.0 / 60)
#define PASSES 5

static double rows[ROWS_MOST][3], least_s[FRAMES_A_ROW * ROWS_MOST];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static size_t heap_bytes(void)
{
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

static size_t play(struct affect_engine *engine, size_t row_count, bool first)
{
    size_t frame = 0;
    for (size_t row = 0; row < row_count; frame++) {
        double start = now();
        for (; row < row_count && rows[row][0] <= (double)frame * FRAME_S; row++) {
            affect_engine_push(engine, AFFECT_ENGINE_BVP, rows[row][0], rows[row][1]);
            affect_engine_push(engine, AFFECT_ENGINE_SC, rows[row][0], rows[row][2]);
        }
        affect_engine_update(engine, FRAME_S);
        affect_engine_eased(engine, "height");
        affect_engine_tension(engine);
        double took = now() - start;
        least_s[frame] = first ? took : fmin(least_s[frame], took);
    }
    return frame;
}

int main(void)
{
    size_t row_count = 0, frames = 0, bytes = 0;
    char line[256];
    for (; row_count < ROWS_MOST && fgets(line, sizeof line, stdin); row_count++) {
        char *rest = line;
        for (int column = 0; column < 3; column++)
            rows[row_count][column] = strtod(rest, &rest);
    }
    for (int pass = 0; pass < PASSES; pass++) {
        size_t before = heap_bytes();
        struct affect_engine *engine = affect_engine_create();
        if (affect_engine_learn(engine, true))
            return EXIT_FAILURE;
        frames = play(engine, row_count, pass == 0);
        bytes = heap_bytes() - before;
        affect_engine_destroy(engine);
    }
    double total = 0, worst = 0;
    for (size_t frame = 0; frame < frames; frame++) {
        total += least_s[frame];
        worst = fmax(worst, least_s[frame]);
    }
    printf("%g %g %zu\n", total / (double)frames, worst, bytes);
}
