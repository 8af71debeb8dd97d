#include "daemon/lib/study/file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "daemon/lib/ini/section.h"
#include "daemon/lib/os/places.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"
#include "proto/json/file.h"

#define STEP_LONGEST_S 3600.0
#define LEVEL_MOST 1e9

enum part {
    PART_STUDY,
    PART_TEXT,
    PART_CONDITION,
    PART_QUESTION,
    PART_COUNT
};

static const char *const part_names[PART_COUNT] = {"study", "text", "condition", "question"};

static const char *const condition_keys[] = {"camera", "goal", "game"};

struct reading {
    struct study *study;
    struct section *single[PART_CONDITION]; /* [study] and [text] */
    struct section *conditions[CONDITIONS_MOST];
    struct problem *problem;
};

static int refuse(struct reading *reading, const struct section *section, const char *key,
                  const char *cause)
{
    problem_set(reading->problem, "%s", cause);
    return section_blame(section, key, reading->problem);
}

static int refuse_header(struct reading *reading, const struct section *section)
{
    return problem_prefix(reading->problem, "%s:%d: ", section->path, section->line);
}

/* `fallback` NULL makes the key required. */
static int read_text(struct reading *reading, struct section *section, const char *key,
                     const char *fallback, char **text)
{
    const char *value = section ? section_verbatim(section, key) : NULL;
    if (value && !*value)
        return refuse(reading, section, key, "is empty");
    if (value && section_commented(section, key))
        return refuse(reading, section, key,
                      "a ';' or '#' after a space would cut these words short; take out the "
                      "space, or put a comment on a line of its own");
    if (!value && !fallback)
        return refuse(reading, section, key, "is missing");
    *text = text_copy(value ? value : fallback);
    return 0;
}

static int copy_name(const char *text, char name[NAME_SIZE], struct problem *problem)
{
    size_t length = strnlen(text, NAME_SIZE - 1);
    for (size_t i = 0; i < length; i++)
        name[i] = (char)tolower((unsigned char)text[i]);
    name[length] = '\0';
    if (text[length] || !name_is_plain(name))
        return problem_set(problem, "the name '%s' must be 1 to 32 letters, digits, - or _", text);
    return 0;
}

static int read_settings(struct reading *reading, struct section *section, json_t **settings)
{
    const char *text = section_verbatim(section, "game");
    json_error_t error;
    *settings = json_loads(text ? text : "{}", JSON_REJECT_DUPLICATES, &error);
    if (json_is_object(*settings))
        return 0;
    problem_set(reading->problem, "must be a JSON object, such as {\"walls\": \"low\"}%s%s",
                *settings ? "" : ": ", *settings ? "" : error.text);
    return section_blame(section, "game", reading->problem);
}

static int read_durations(struct reading *reading, struct section *section, double *seconds)
{
    static const double usual[] = {5, 60, 30, 90};
    for (int kind = 0; kind <= STEP_PLAY; kind++) {
        seconds[kind] = usual[kind];
        if (section_number(section, step_kind_names[kind], kind == STEP_PLAY,
                           kind == STEP_REST ? WINDOW_LONGEST_S : STEP_LONGEST_S, &seconds[kind],
                           reading->problem))
            return -1;
    }
    if (seconds[STEP_REST] > 0 && seconds[STEP_REST] < WINDOW_SHORTEST_S)
        return refuse(reading, section, "rest", "a baseline needs 10 s or more; 0 leaves it out");
    return 0;
}

static int read_study(struct reading *reading, struct section *section)
{
    struct study *study = reading->study;
    struct design *design = &study->procedure.design;
    struct problem *problem = reading->problem;
    long participants = 0, pairs = 0, seed = 1;
    const char *name = section_text(section, "name");
    if (name && copy_name(name, study->name, problem))
        return section_blame(section, "name", problem);
    if (read_text(reading, section, "title", name ? name : "", &study->title) ||
        section_integer(section, "participants", 1, PARTICIPANTS_MOST, &participants, problem) ||
        section_integer(section, "pairs", 1, PAIRS_MOST, &pairs, problem) ||
        section_integer(section, "seed", 0, INT32_MAX, &seed, problem) ||
        section_flag(section, "both_orders", &design->both_orders, problem) ||
        section_flag(section, "blinded", &study->blinded, problem) ||
        read_durations(reading, section, study->procedure.seconds) ||
        read_settings(reading, section, &study->settings) ||
        section_refuse_unknown(section, problem))
        return -1;
    if (!name || !participants || !pairs)
        return refuse(reading, section,
                      !name   ? "name"
                      : pairs ? "participants"
                              : "pairs",
                      "is missing");
    if (design->both_orders && pairs % 2)
        return refuse(reading, section, "pairs", "must be even with both_orders = yes");
    study->participants = (size_t)participants;
    design->pairs = (size_t)pairs;
    design->seed = (uint64_t)seed;
    return 0;
}

static int read_wording(struct reading *reading, struct section *section)
{
    for (int i = 0; i < WORDING_COUNT; i++)
        if (read_text(reading, section, wording_keys[i].key, wording_keys[i].text,
                      &reading->study->wording[i]))
            return -1;
    return section ? section_refuse_unknown(section, reading->problem) : 0;
}

/* Any key that a condition does not have itself names a control. */
static int read_level(struct reading *reading, struct section *section, struct condition *condition,
                      const struct setting *setting)
{
    const char *key = setting->key, *text = setting->value;
    int level = name_find(text, level_names, LEVEL_NUMBER);
    bool is_level = level >= 0 || (*text && strchr("+-.0123456789", *text));
    if (section_knows(section, key) ||
        (!is_level && name_nearest(key, condition_keys, COUNT_OF(condition_keys))))
        return 0;
    if (condition->arm != ARM_FIXED)
        return refuse(reading, section, key, "only a fixed camera sets controls");
    if (!is_level)
        return refuse(reading, section, key, "a control must be low, high, home or a number");
    if (condition->level_count == CONTROLS_MOST)
        return refuse(reading, section, key, "a station has at most 16 controls");
    struct control_level *added = &condition->levels[condition->level_count++];
    added->level = level < 0 ? LEVEL_NUMBER : (enum level)level;
    added->line = setting->line;
    section_text(section, key);
    if (copy_name(key, added->control, reading->problem) ||
        control_name_check(added->control, reading->problem))
        return section_blame(section, key, reading->problem);
    return level >= 0 ? 0
                      : section_number(section, key, -LEVEL_MOST, LEVEL_MOST, &added->number,
                                       reading->problem);
}

static int read_condition(struct reading *reading, struct section *section, const char *name)
{
    struct study *study = reading->study;
    size_t *count = &study->procedure.design.conditions;
    struct condition *condition = &study->conditions[*count];
    reading->conditions[(*count)++] = section;
    memcpy(condition->name, name, NAME_SIZE);
    int arm = ARM_FIXED;
    if (section_choice(section, "camera", arm_names, ARM_COUNT, &arm, reading->problem))
        return -1;
    condition->arm = (enum arm)arm;
    condition->goal = text_copy(section_text(section, "goal"));
    if (condition->goal && arm != ARM_ADAPTIVE)
        return refuse(reading, section, "goal", "needs camera = adaptive");
    if (read_settings(reading, section, &condition->settings))
        return -1;
    for (size_t i = 0; i < section->count; i++)
        if (read_level(reading, section, condition, &section->settings[i]))
            return -1;
    return 0;
}

static int read_question(struct reading *reading, struct section *section, const char *name)
{
    static const char *const usual[CHOICE_COUNT] = {"Game A", "Game B", "Both equally", "Neither"};
    struct study *study = reading->study;
    struct question *question = &study->questions[study->procedure.questions++];
    memcpy(question->name, name, NAME_SIZE);
    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        if (read_text(reading, section, four_way_names[choice], usual[choice],
                      &question->choices[choice]))
            return -1;
    /* A misspelt `text` is better reported as that than as missing. */
    section_text(section, "text");
    if (section_refuse_unknown(section, reading->problem))
        return -1;
    return read_text(reading, section, "text", NULL, &question->text);
}

static int check_room(const struct study *study, enum part part, const char *name,
                      struct problem *problem)
{
    bool question = part == PART_QUESTION;
    size_t count = question ? study->procedure.questions : study->procedure.design.conditions;
    if (count == (question ? QUESTIONS_MOST : CONDITIONS_MOST))
        return problem_set(problem, "more than %zu %ss", count, part_names[part]);
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, question ? study->questions[i].name : study->conditions[i].name) == 0)
            return problem_set(problem, "there is already a %s '%s'", part_names[part], name);
    return 0;
}

static int read_section(struct reading *reading, struct section *section)
{
    struct problem *problem = reading->problem;
    size_t length = strcspn(section->name, " \t");
    const char *rest = section->name + length + strspn(section->name + length, " \t");
    char *word = text_format("%.*s", (int)length, section->name);
    int part = name_choose("section", word, part_names, PART_COUNT, problem);
    free(word);
    if (part < 0)
        return refuse_header(reading, section);
    if (part < PART_CONDITION) {
        if (!*rest && !reading->single[part]) {
            reading->single[part] = section;
            return 0;
        }
        problem_set(problem, "[%s] comes once, with no name in the brackets", part_names[part]);
        return refuse_header(reading, section);
    }
    char name[NAME_SIZE] = "";
    if (copy_name(rest, name, problem) ||
        check_room(reading->study, (enum part)part, name, problem))
        return refuse_header(reading, section);
    if (part == PART_QUESTION)
        return read_question(reading, section, name);
    return read_condition(reading, section, name) || section_refuse_unknown(section, problem);
}

static int check_conditions(struct reading *reading)
{
    struct study *study = reading->study;
    const struct condition *adaptive = study_arm(study, ARM_ADAPTIVE);
    for (size_t i = 0; i < study->procedure.design.conditions; i++) {
        const struct condition *condition = &study->conditions[i];
        const struct section *section = reading->conditions[i];
        json_object_update_missing(condition->settings, study->settings);
        if (condition->arm == ARM_SHAM && !adaptive)
            return refuse(reading, section, "camera", "a sham needs an adaptive condition to copy");
        if (condition->arm == ARM_PARTNER && condition != study_arm(study, ARM_PARTNER))
            return refuse(reading, section, "camera", "only one condition can take its partner's");
        if (adaptive && condition->arm == ARM_ADAPTIVE && !condition->goal != !adaptive->goal)
            return refuse(reading, section, "goal", "give every adaptive condition one, or none");
        if (study->blinded && !json_equal(condition->settings, study->settings))
            return refuse(reading, section, "game",
                          "would give the condition away in a blinded study; put it in [study]");
    }
    return 0;
}

static int read_sections(struct reading *reading, const char *path, struct sections *sections)
{
    const struct procedure *procedure = &reading->study->procedure;
    for (size_t i = 0; i < sections->count; i++)
        if (read_section(reading, &sections->items[i]))
            return -1;
    if (!reading->single[PART_STUDY])
        return problem_set(reading->problem, "%s: there is no [study] section", path);
    if (read_study(reading, reading->single[PART_STUDY]) ||
        read_wording(reading, reading->single[PART_TEXT]))
        return -1;
    if (procedure->design.conditions < 2)
        return problem_set(reading->problem, "%s: a study needs two [condition NAME] sections",
                           path);
    if (procedure->questions == 0)
        return problem_set(reading->problem, "%s: a study needs a [question NAME] section", path);
    return check_conditions(reading);
}

static int check_encoding(const char *path, const char *text, struct problem *problem)
{
    for (int line = 1; *text; line++) {
        size_t length = strcspn(text, "\n");
        json_t *checked = json_stringn(text, length);
        if (!checked)
            return problem_set(problem, "%s:%d: this is not UTF-8; save the file so", path, line);
        json_decref(checked);
        text += length + (text[length] != '\0');
    }
    return 0;
}

struct study *study_parse(const char *path, const char *text, struct problem *problem)
{
    struct reading reading = {.study = allocate(1, sizeof(struct study)), .problem = problem};
    struct sections sections = {0};
    reading.study->path = text_copy(path);
    reading.study->source = text_copy(text);
    bool failed = check_encoding(path, text, problem) ||
                  sections_parse(path, text, &sections, problem) ||
                  read_sections(&reading, path, &sections);
    sections_free(&sections);
    if (!failed)
        return reading.study;
    study_free(reading.study);
    return NULL;
}

struct study *study_load(const char *name, struct problem *problem)
{
    bool shipped = !strpbrk(name, "/.");
    char *folder = place_path(PLACE_STUDIES);
    char *path = shipped ? text_format("%s/%s.study", folder, name) : text_copy(name);
    char *text = NULL;
    size_t size = 0;
    if (shipped && access(path, F_OK) != 0)
        problem_set(problem, "there is no study '%s' in %s; a file of your own is ./%s", name,
                    folder, name);
    else
        text = file_read(path, STUDY_FILE_MOST_BYTES, &size, problem);
    struct study *study = NULL;
    if (text && strlen(text) != size)
        problem_set(problem, "%s: this is not UTF-8; save the file so", path);
    else if (text)
        study = study_parse(path, text, problem);
    free(text);
    free(path);
    free(folder);
    return study;
}

static int check_level(const struct study *study, const struct control_level *level,
                       const struct controls *controls, json_t *warnings, struct problem *problem)
{
    if (controls_find(controls, level->control) >= 0)
        return 0;
    const char *names[CONTROLS_MOST + COUNT_OF(condition_keys)];
    size_t count = controls_names(controls, names);
    memcpy((void *)(names + count), (const void *)condition_keys, sizeof condition_keys);
    const char *nearest = name_nearest(level->control, names, count + COUNT_OF(condition_keys));
    if (nearest)
        return problem_set(problem, "%s:%d: unknown key '%s'; did you mean '%s'?", study->path,
                           level->line, level->control, nearest);
    problem_set(problem, "%s:%d: '%s' is not among the station's controls%s", study->path,
                level->line, level->control, warnings ? ", so the game must declare it" : "");
    return warnings ? json_array_append_new(warnings, json_text(problem->text)) : -1;
}

int study_check(const struct study *study, const json_t *setup, json_t *warnings,
                struct problem *problem)
{
    struct engine *engine = engine_create();
    int status = change_apply(engine, "setup", setup, problem);
    for (size_t i = 0; !status && i < study->procedure.design.conditions; i++) {
        const struct condition *condition = &study->conditions[i];
        json_t *goal = json_string(condition->goal);
        if (goal && change_apply(engine, "goal", goal, problem))
            status = problem_prefix(problem, "[condition %s]: ", condition->name);
        json_decref(goal);
        for (size_t k = 0; !status && k < condition->level_count; k++)
            status = check_level(study, &condition->levels[k], &engine_setup(engine)->controls,
                                 warnings, problem);
    }
    engine_destroy(engine);
    return status;
}
