#include "proto/files/study.h"

#include <stdlib.h>

const char *const arm_names[ARM_COUNT] = {"fixed", "adaptive", "sham", "partner"};
const char *const level_names[LEVEL_NUMBER] = {"home", "low", "high"};

const struct wording_key wording_keys[WORDING_COUNT] = {
    {"idle", "Please wait for the experimenter."},
    {"check", "Checking the sensors. Please keep that hand still."},
    {"rest", "Please sit still and relax."},
    {"tutorial", "First, a practice game. It does not count."},
    {"first", "Game A, the first of a pair."},
    {"second", "Game B. Afterwards you will compare it with game A."},
    {"done", "That was the last question. Thank you!"},
    {"again", "This step was interrupted, so it starts again."},
    {"no_signal", "There is no signal from the sensor."},
    {"no_pulse", "No pulse is seen. Please check that the sensor is on, and not too tight."},
    {"noisy_pulse", "The pulse is unclear. Please keep still."},
    {"no_skin", "The skin electrodes have no contact. Please put both on bare fingers."},
    {"noisy_skin", "The skin electrodes are slipping. Please tighten them."},
    {"language", ""},
    {"start", "Start"},
    {"back", "Change my previous answer"},
    {"choose", "Choose with ↑ ↓ and Enter, or press a number."},
    {"controls", ""},
    {"saving", "Saving…"},
    {"elsewhere", "This game is being played in another window."},
    {"offline", "The connection is lost. Please wait, or call the experimenter."},
    {"failed", "This cannot go on. Please call the experimenter."},
    {"progress", "Progress"},
    {"score", "Score"},
    {"time", "Time"},
    {"hit", "Ouch"},
};

void study_free(struct study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->procedure.design.conditions; i++) {
        free(study->conditions[i].goal);
        json_decref(study->conditions[i].settings);
    }
    for (size_t i = 0; i < study->procedure.questions; i++) {
        free(study->questions[i].text);
        for (int choice = 0; choice < CHOICE_COUNT; choice++)
            free(study->questions[i].choices[choice]);
    }
    for (int i = 0; i < WORDING_COUNT; i++)
        free(study->wording[i]);
    json_decref(study->settings);
    free(study->title);
    free(study->path);
    free(study->source);
    free(study);
}

const struct condition *study_arm(const struct study *study, enum arm arm)
{
    for (size_t i = 0; i < study->procedure.design.conditions; i++)
        if (study->conditions[i].arm == arm)
            return &study->conditions[i];
    return NULL;
}

const struct condition *study_condition(const struct study *study, size_t slot, size_t game)
{
    size_t games[GAMES_MOST];
    design_games(&study->procedure.design, slot == PILOT_SLOT ? 1 : slot, games);
    const struct condition *condition = &study->conditions[games[game]];
    bool donates = slot == PILOT_SLOT && study_arm(study, ARM_SHAM);
    return donates && (game == 0 || condition->arm == ARM_SHAM) ? study_arm(study, ARM_ADAPTIVE)
                                                                : condition;
}

const struct condition *study_camera(const struct study *study, size_t slot, size_t game)
{
    const struct condition *own = study_condition(study, slot, game);
    return own->arm == ARM_PARTNER ? study_condition(study, slot, game ^ 1) : own;
}

json_t *condition_fixed_camera(const struct condition *condition, const struct controls *controls)
{
    json_t *camera = json_object();
    for (size_t i = 0; i < controls->count; i++)
        json_object_set_new(camera, controls->items[i].name,
                            json_real(controls->items[i].range.home));
    for (size_t i = 0; condition && i < condition->level_count; i++) {
        const struct control_level *level = &condition->levels[i];
        int index = controls_find(controls, level->control);
        struct axis_range range = index < 0 ? (struct axis_range){0} : controls->items[index].range;
        const double values[] = {range.home, range.low, range.high, level->number};
        json_object_set_new(camera, level->control, json_real(values[level->level]));
    }
    return camera;
}
