#include "proto/messages/step_message.h"

#include <math.h>

#include "proto/json/fields.h"

struct step step_view_step(const struct step_view *view)
{
    if (!view->enrolled)
        return (struct step){.kind = view->study ? STEP_IDLE : STEP_OFF};
    return procedure_step(&view->study->procedure, view->index);
}

static const char *step_text(const struct study *study, struct step step)
{
    static const enum wording wording[STEP_KIND_COUNT] = {
        [STEP_CHECK] = WORDING_CHECK,       [STEP_REST] = WORDING_REST,
        [STEP_TUTORIAL] = WORDING_TUTORIAL, [STEP_DONE] = WORDING_DONE,
        [STEP_IDLE] = WORDING_IDLE,
    };
    if (step.kind == STEP_QUESTION)
        return study->questions[step.question].text;
    if (step.kind == STEP_PLAY)
        return study->wording[step.game % 2 ? WORDING_SECOND : WORDING_FIRST];
    return study->wording[wording[step.kind]];
}

static void describe_pair(json_t *message, const struct step_view *view, struct step step)
{
    json_object_set_new(message, "pair", json_integer((json_int_t)step.pair + 1));
    if (step.kind == STEP_PLAY) {
        json_object_set_new(message, "position", json_string(four_way_names[step.game % 2]));
        json_object_set(message, "settings",
                        study_condition(view->study, view->slot, step.game)->settings);
        return;
    }
    const struct question *question = &view->study->questions[step.question];
    json_object_set_new(message, "question", json_string(question->name));
    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        json_array_append_new(json_object_get(message, "choices"),
                              json_pack("{ss ss}", "choice", four_way_names[choice], "text",
                                        question->choices[choice]));
}

static json_t *describe_words(const struct study *study)
{
    json_t *words = json_object();
    for (int i = WORDING_LANGUAGE; study && i < WORDING_COUNT; i++)
        json_object_set_new(words, wording_keys[i].key, json_string(study->wording[i]));
    return words;
}

json_t *step_message(const struct step_view *view)
{
    const struct study *study = view->study;
    struct step step = step_view_step(view);
    json_int_t count = study ? (json_int_t)procedure_step_count(&study->procedure) : 0;
    json_int_t number = view->enrolled ? (json_int_t)view->index + 1 : 0;
    json_t *message = json_pack(
        "{ss ss sI sI ss ss ss? sb sb so so sn sI sn so sn s[] sb sb so}", "id",
        view->enrolled ? view->id : step_kind_names[step.kind], "kind", step_kind_names[step.kind],
        "number", number < count ? number : count, "count", count, "title",
        study ? study->title : "", "text", study ? step_text(study, step) : "", "notice",
        view->notice, "running", view->running, "timed", view->timed, "seconds",
        json_measure(study && step.kind <= STEP_PLAY ? study->procedure.seconds[step.kind] : NAN),
        "remaining", json_measure(view->remaining_s), "pair", "pairs",
        study ? (json_int_t)study->procedure.design.pairs : 0, "position", "settings",
        study ? json_incref(study->settings) : json_object(), "question", "choices", "back",
        view->back, "elsewhere", view->elsewhere, "words", describe_words(study));
    if (study && (step.kind == STEP_PLAY || step.kind == STEP_QUESTION))
        describe_pair(message, view, step);
    return message;
}
