#include <stdlib.h>

#include "model/analysis/study/steps.h"
#include "model/base/memory.h"
#include "tests/support/unit.h"

static void check_one_cycle(const struct design *design)
{
    size_t count = design->conditions, participants = design_cycle(design);
    size_t *before = allocate(count * count, sizeof *before);
    size_t *placed = allocate(count * GAMES_MOST, sizeof *placed);
    for (size_t slot = 1; slot <= participants; slot++) {
        size_t games[GAMES_MOST];
        design_games(design, slot, games);
        for (size_t game = 0; game < 2 * design->pairs; game++) {
            assert_true(games[game] < count);
            placed[games[game] * GAMES_MOST + game]++;
            if (game % 2)
                before[games[game - 1] * count + games[game]]++;
            if (design->both_orders && game >= design->pairs)
                assert_int_equal(games[game], games[(game - design->pairs) ^ 1]);
        }
    }
    for (size_t one = 0; one < count; one++) {
        for (size_t other = 0; other < count; other++)
            assert_int_equal(before[one * count + other] * count * (count - 1),
                             one == other ? 0 : participants * design->pairs);
        for (size_t game = 0; game < 2 * design->pairs; game++)
            assert_int_equal(placed[one * GAMES_MOST + game] * count, participants);
    }
    free(before);
    free(placed);
}

static void every_design_is_balanced_at_its_cycle(void **state)
{
    (void)state;
    for (size_t conditions = 2; conditions <= 12; conditions++)
        for (size_t pairs = 1; pairs <= 10; pairs++) {
            check_one_cycle(&(struct design){conditions, pairs, false, pairs});
            check_one_cycle(&(struct design){conditions, 2 * pairs, true, pairs});
        }
    check_one_cycle(&(struct design){CONDITIONS_MOST, PAIRS_MOST, true, 1});
}

static void steps_come_in_order_whichever_are_left_out(void **state)
{
    (void)state;
    struct procedure procedure = {{5, 0, 30, 90}, 2, {3, 2, false, 1}};
    static const enum step_kind kinds[] = {STEP_CHECK,    STEP_TUTORIAL, STEP_PLAY, STEP_PLAY,
                                           STEP_QUESTION, STEP_QUESTION, STEP_PLAY, STEP_PLAY,
                                           STEP_QUESTION, STEP_QUESTION, STEP_DONE};
    assert_int_equal(procedure_step_count(&procedure), COUNT_OF(kinds) - 1);
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        struct step step = procedure_step(&procedure, index);
        assert_int_equal(step.kind, kinds[index]);
        if (step.kind == STEP_PLAY)
            assert_int_equal(procedure_game_step(&procedure, step.game), index);
    }
    assert_near(procedure_seconds(&procedure), 395, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_design_is_balanced_at_its_cycle),
        cmocka_unit_test(steps_come_in_order_whichever_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
