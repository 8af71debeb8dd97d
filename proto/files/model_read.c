#include <ctype.h>
#include <math.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/engine/setup.h"
#include "proto/files/model_file.h"
#include "proto/json/fields.h"
#include "proto/json/keys.h"

#define WEIGHT_MOST 1e9
#define VALUE_MOST 1e100
#define WARNINGS_MOST 64
#define WARNING_MOST_BYTES 1024

/* Remembers the last key looked at, which after a failure is the one at fault. */
struct reader {
    struct perceptron *model;
    enum model_use use;
    const struct controls *allowed; /* or NULL for any */
    struct controls controls;       /* those named so far; Low and High are NaN where unknown */
    const json_t *object;
    const char *key;
    struct problem *problem;
};

static const json_t *look_at(struct reader *reader, const char *key)
{
    reader->key = key;
    return field_find(reader->object, key);
}

static int require(struct reader *reader, const char *key)
{
    reader->key = key;
    return field_require(reader->object, key, reader->problem);
}

static int read_number(struct reader *reader, const char *key, double least, double most,
                       double *value)
{
    reader->key = key;
    return field_number(reader->object, key, least, most, value, reader->problem);
}

static int read_flag(struct reader *reader, const char *key, bool *value)
{
    reader->key = key;
    return field_flag(reader->object, key, value, reader->problem);
}

static int read_text(struct reader *reader, const char *key, size_t size, const char **value)
{
    reader->key = key;
    return field_text(reader->object, key, size - 1, value, reader->problem);
}

static int read_choice(struct reader *reader, const char *key, const char *what,
                       const char *const *names, size_t count, int *index)
{
    const char *text = NULL;
    if (read_text(reader, key, INPUT_NAME_SIZE, &text))
        return -1;
    if (!text)
        return 0;
    *index = name_choose(what, text, names, count, reader->problem);
    return *index < 0 ? -1 : 0;
}

/* Leaves `numbers` alone when the key is absent. */
static int read_rising(struct reader *reader, const char *key, double *numbers, size_t count)
{
    const json_t *list = look_at(reader, key);
    for (size_t i = 0; list && i < count; i++) {
        numbers[i] = json_measure_value(json_array_get(list, i));
        if (json_array_size(list) != count || !(fabs(numbers[i]) <= VALUE_MOST) ||
            (i > 0 && numbers[i] < numbers[i - 1]))
            return problem_set(reader->problem, "'%s' must be a list of %zu numbers, least first",
                               key, count);
    }
    return 0;
}

static int read_low_high(struct reader *reader, bool may_fall, double *low, double *high)
{
    if (require(reader, "low") || read_number(reader, "low", -VALUE_MOST, VALUE_MOST, low) ||
        require(reader, "high") || read_number(reader, "high", -VALUE_MOST, VALUE_MOST, high))
        return -1;
    if (*low == *high || (*low > *high && !may_fall))
        return problem_set(reader->problem, "'high' (%g) must %s 'low' (%g)", *high,
                           may_fall ? "differ from" : "be above", *low);
    return 0;
}

static void copy_in_lower_case(char name[INPUT_NAME_SIZE], const char *text)
{
    size_t i = 0;
    for (; text[i] && i + 1 < INPUT_NAME_SIZE; i++)
        name[i] = (char)tolower((unsigned char)text[i]);
    name[i] = '\0';
}

/* The control's index in any letter case, added if it is new; or -1. */
static int find_control(struct reader *reader, const char *text)
{
    char name[INPUT_NAME_SIZE];
    copy_in_lower_case(name, text);
    if (control_name_check(name, reader->problem))
        return -1;
    int index = controls_find(&reader->controls, name);
    if (index >= 0)
        return index;
    const char *allowed[CONTROLS_MOST];
    if (reader->allowed &&
        name_choose("control", name, allowed, controls_names(reader->allowed, allowed),
                    reader->problem) < 0)
        return problem_set(reader->problem, "%s (a station names its own with the key 'controls')",
                           reader->problem->text);
    struct control *control = controls_add(&reader->controls, name, NULL, reader->problem);
    if (control && name_find(name, axis_names, AXIS_COUNT) < 0)
        control->range.low = control->range.high = NAN;
    return control ? (int)reader->controls.count - 1 : -1;
}

static int enter(struct reader *reader, const json_t *object, const char *const *keys, size_t count)
{
    if (!json_is_object(object))
        return keys_check(object, keys, count, reader->problem);
    reader->object = object;
    reader->key = key_not_among(object, keys, count, reader->problem);
    return reader->key ? -1 : 0;
}

static int out_of_memory(struct reader *reader)
{
    return problem_set(reader->problem, OUT_OF_MEMORY);
}

static int read_feature(struct reader *reader, const char *name, double weight)
{
    struct input *input = perceptron_add_input(reader->model, name, NO_AXIS, weight);
    if (!input)
        return out_of_memory(reader);
    bool of_game = game_input_name(input->name) != NULL;
    if (reader->use == MODEL_LIVE && !of_game &&
        read_choice(reader, "name", "feature", feature_names, FEATURE_COUNT, &input->feature))
        return -1;
    if (of_game && look_at(reader, "relation"))
        return problem_set(reader->problem, "a number from the game has no baseline to relate to");
    int relation = RELATION_ABSOLUTE;
    double seen[2] = {NAN, NAN};
    const char *times = NULL;
    if (read_text(reader, "times", INPUT_NAME_SIZE, &times) ||
        (times && (input->axis = find_control(reader, times)) < 0) ||
        read_choice(reader, "relation", "relation", relation_names, RELATION_COUNT, &relation) ||
        read_choice(reader, "baseline", "feature", feature_names, FEATURE_COUNT,
                    &input->baseline_feature))
        return -1;
    if (relation == RELATION_ABSOLUTE && look_at(reader, "baseline"))
        return problem_set(reader->problem, "'baseline' needs a 'relation': difference or ratio");
    bool scaled = !of_game || look_at(reader, "low") || look_at(reader, "high");
    if ((scaled && read_low_high(reader, false, &input->low, &input->high)) ||
        read_rising(reader, "seen", seen, 2) || read_flag(reader, "unbounded", &input->unbounded))
        return -1;
    input->relation = (enum relation)relation;
    input->seen_low = seen[0];
    input->seen_high = seen[1];
    return 0;
}

static int read_input(struct reader *reader, const json_t *object)
{
    static const char *const keys[] = {"name", "weight", "times", "relation", "baseline",
                                       "low",  "high",   "seen",  "unbounded"};
    const size_t axis_key_count = 2;
    const char *name = "";
    double weight = 0;
    if (enter(reader, object, keys, COUNT_OF(keys)) || require(reader, "name") ||
        read_text(reader, "name", INPUT_NAME_SIZE, &name) || require(reader, "weight") ||
        read_number(reader, "weight", -WEIGHT_MOST, WEIGHT_MOST, &weight))
        return -1;
    char lower[INPUT_NAME_SIZE];
    copy_in_lower_case(lower, name);
    bool scaled = look_at(reader, "low") || look_at(reader, "high");
    /* A table's column keeps its spelling. */
    if (game_input_name(lower) && (reader->use == MODEL_LIVE || !scaled))
        name = lower;
    bool is_control =
        name_find(name, axis_names, AXIS_COUNT) >= 0 ||
        (!scaled && !game_input_name(name) && name_find(name, feature_names, FEATURE_COUNT) < 0);
    if (!is_control)
        return read_feature(reader, name, weight);
    for (size_t i = axis_key_count; i < COUNT_OF(keys); i++)
        if (look_at(reader, keys[i]))
            return problem_set(
                reader->problem,
                "'%s' does not apply to the control %s: its range is under 'camera', and a "
                "product names the feature, with \"times\": \"%s\"",
                keys[i], name, name);
    reader->key = "name";
    int axis = find_control(reader, name);
    if (axis < 0)
        return -1;
    return perceptron_add_input(reader->model, NULL, axis, weight) ? 0 : out_of_memory(reader);
}

static int read_inputs(struct reader *reader)
{
    const json_t *inputs = look_at(reader, "inputs");
    size_t count = json_array_size(inputs);
    if (count == 0 || count > INPUTS_MOST)
        return problem_set(reader->problem, "'inputs' must be a list of 1 to %d inputs",
                           INPUTS_MOST);
    const json_t *root = reader->object;
    for (size_t i = 0; i < count; i++) {
        if (read_input(reader, json_array_get(inputs, i)))
            return problem_prefix(reader->problem, "input %zu: ", i + 1);
        reader->object = root;
        reader->key = "inputs";
    }
    return 0;
}

static int read_camera(struct reader *reader)
{
    static const char *const keys[] = {"low", "high"};
    const json_t *camera = look_at(reader, "camera");
    if (camera && !json_is_object(camera))
        return problem_set(reader->problem, "'camera' must be an object of ranges by control");
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)camera, name, value) {
        reader->object = camera;
        reader->key = name;
        int index = controls_find(&reader->controls, name);
        const char *near = index < 0 ? name_nearest(name, axis_names, AXIS_COUNT) : NULL;
        if (near && strcmp(near, name) != 0 && !field_find(camera, near) &&
            controls_find(&reader->controls, near) >= 0)
            return problem_set(reader->problem,
                               "camera: no input names '%.64s'; did you mean '%s'?", name, near);
        struct axis_range unused,
            *range = index < 0 ? &unused : &reader->controls.items[index].range;
        if (!json_is_null(value) && (enter(reader, value, keys, COUNT_OF(keys)) ||
                                     read_low_high(reader, true, &range->low, &range->high)))
            return problem_prefix(reader->problem, "camera: %.64s: ", name);
    }
    return 0;
}

static int read_warnings(struct reader *reader)
{
    const json_t *warnings = look_at(reader, "warnings");
    bool valid =
        !warnings || (json_is_array(warnings) && json_array_size(warnings) <= WARNINGS_MOST);
    for (size_t i = 0; valid && i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        valid = json_is_string(warning) && json_string_length(warning) <= WARNING_MOST_BYTES;
        if (valid && !perceptron_add_warning(reader->model, json_string_value(warning)))
            return out_of_memory(reader);
    }
    if (!valid)
        return problem_set(reader->problem,
                           "'warnings' must be a list of up to %d texts, each of up to %d bytes",
                           WARNINGS_MOST, WARNING_MOST_BYTES);
    return 0;
}

/* Before the other keys, since a newer format may have more of them. */
static int read_version(struct reader *reader)
{
    double version = json_measure_value(look_at(reader, "version"));
    if (isnan(version))
        return problem_set(reader->problem,
                           "not a model file: expected an object with "
                           "\"version\": %d, 'state' and 'inputs'",
                           MODEL_FORMAT_VERSION);
    if (version != MODEL_FORMAT_VERSION)
        return problem_set(reader->problem, "format version %g; this affectd reads version %d",
                           version, MODEL_FORMAT_VERSION);
    return 0;
}

static int read_model(struct reader *reader)
{
    static const char *const keys[] = {"version", "state",  "window", "bias",     "clamp",
                                       "inputs",  "camera", "spread", "warnings", "provenance"};
    const char *state = "";
    if (read_version(reader) || enter(reader, reader->object, keys, COUNT_OF(keys)) ||
        require(reader, "state") || read_text(reader, "state", NAME_SIZE, &state))
        return -1;
    if (!name_is_plain(state))
        return problem_set(reader->problem, "'state' may hold only a-z, 0-9, _ and -");
    struct perceptron *model = reader->model = perceptron_create(state);
    if (!model)
        return out_of_memory(reader);
    model->has_spread = look_at(reader, "spread") != NULL;
    if (read_flag(reader, "clamp", &model->clamp) ||
        read_number(reader, "window", WINDOW_SHORTEST_S, WINDOW_LONGEST_S, &model->window_s) ||
        read_number(reader, "bias", -WEIGHT_MOST, WEIGHT_MOST, &model->bias) ||
        read_rising(reader, "spread", model->spread, SPREAD_POINTS) || read_warnings(reader) ||
        read_inputs(reader) || read_camera(reader)) {
        perceptron_destroy(model);
        return -1;
    }
    model->control_count = reader->controls.count;
    for (size_t i = 0; i < model->control_count; i++) {
        memcpy(model->control_names[i], reader->controls.items[i].name, NAME_SIZE);
        model->camera_low[i] = reader->controls.items[i].range.low;
        model->camera_high[i] = reader->controls.items[i].range.high;
    }
    /* In the paper's order, where those are all that it names. */
    struct controls camera = paper_controls();
    perceptron_use_controls(model, &camera);
    return 0;
}

struct perceptron *model_from_json(const json_t *value, enum model_use use, struct problem *problem)
{
    struct reader reader = {.use = use, .object = value, .problem = problem};
    return read_model(&reader) ? NULL : reader.model;
}

struct perceptron *model_from_parsed(const char *path, const char *text, const json_t *value,
                                     enum model_use use, const struct controls *allowed,
                                     struct problem *problem)
{
    struct reader reader = {.use = use, .allowed = allowed, .object = value, .problem = problem};
    if (read_model(&reader) == 0)
        return reader.model;
    problem_prefix(problem, "%s:%d: ", path, key_line(text, value, reader.object, reader.key));
    return NULL;
}
