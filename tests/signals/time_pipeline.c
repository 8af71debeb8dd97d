/* usage: time_engine REC.csv MODEL.json...
 * Prints the processor time of one sample through a whole engine, and of one set of features. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/files/model_file.h"
#include "tools/affectlab/input/input.h"
#include "tools/command/command.h"

#define PASSES 20
#define RECOMPUTATIONS 2000

static double cpu_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void check(bool worked, const struct problem *problem)
{
    if (worked)
        return;
    fprintf(stderr, "%s\n", problem->text);
    exit(EXIT_FAILURE);
}

static struct sample *load(const char *path, size_t *count)
{
    struct problem problem;
    struct input_file *input = input_open(path, &problem);
    check(input, &problem);
    struct sample *samples = NULL;
    size_t capacity = 0;
    for (*count = 0;; ++*count) {
        samples = reserve(samples, &capacity, *count + 1, sizeof *samples);
        int status = input_next(input, &samples[*count], &problem);
        check(status >= 0, &problem);
        if (status == 0)
            break;
    }
    input_close(input);
    return samples;
}

static struct engine *set_up(char **model_paths)
{
    struct problem problem;
    json_t *models = json_array();
    for (; *model_paths; model_paths++)
        check(json_array_append_new(models, model_file_read(*model_paths, MODEL_LIVE, &problem)) ==
                  0,
              &problem);
    json_t *setup = json_pack("{soss}", "models", models, "goal", "fun hold 0.7");
    struct engine *engine = engine_create();
    check(change_apply(engine, "setup", setup, &problem) == 0, &problem);
    json_decref(setup);
    return engine;
}

static void count_adapting(void *adapting, const struct update *update)
{
    *(double *)adapting += update->state == CAMERA_ADAPTING;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_MISUSED;
    size_t count;
    struct sample *samples = load(argv[1], &count);
    struct engine *engine = set_up(argv + 2);

    double adapting = 0, pushed = (double)count * PASSES, start_s = cpu_s();
    for (size_t i = 0; i < count * PASSES; i++) {
        samples[i % count].time = (double)i / GRID_RATE_HZ;
        engine_push(engine, &samples[i % count], count_adapting, &adapting);
    }
    double middle_s = cpu_s();
    struct feature_set features;
    for (int i = 0; i < RECOMPUTATIONS; i++)
        body_features(engine_body(engine), WINDOW_DEFAULT_S, &features);
    command_print_json(json_pack("{sfsfsfsi}", "sample_s", (middle_s - start_s) / pushed,
                                 "features_s", (cpu_s() - middle_s) / RECOMPUTATIONS, "adapting",
                                 adapting / pushed, "models",
                                 (int)engine_latest(engine)->estimate_count));
    engine_destroy(engine);
    free(samples);
    return 0;
}
