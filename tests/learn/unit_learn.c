#include <stdlib.h>

#include "model/analysis/learn/evolve_kernel.h"
#include "model/analysis/learn/groups.h"
#include "model/analysis/learn/pairwise.h"
#include "model/analysis/learn/validation.h"
#include "model/base/memory.h"
#include "tests/support/unit.h"

enum {
    PAIRS = 60,
    OBJECTS = 2 * PAIRS,
    PAIRS_EACH = 4,
    FEATURES = 5
};

struct fixture {
    struct pair pairs[PAIRS];
    double values[FEATURES][OBJECTS];
    struct candidate candidates[FEATURES];
    struct preferences data;
};

static int set_up(void **state)
{
    struct fixture *fixture = *state = allocate(1, sizeof *fixture);
    struct random random = random_seeded(1, 0);
    for (size_t i = 0; i < PAIRS; i++)
        fixture->pairs[i] = (struct pair){2 * i, 2 * i + 1, i / PAIRS_EACH};
    pairs_link(fixture->pairs, PAIRS, OBJECTS);
    for (int feature = 0; feature < FEATURES; feature++) {
        for (int i = 0; i < OBJECTS; i++)
            fixture->values[feature][i] = random_normal(&random) + (feature == 0 && i % 2 == 0);
        fixture->candidates[feature] =
            (struct candidate){{.name = "f", .axis = NO_AXIS}, fixture->values[feature]};
    }
    fixture->data =
        (struct preferences){fixture->candidates, FEATURES, 0, fixture->pairs, PAIRS, OBJECTS};
    return 0;
}

static int tear_down(void **state)
{
    free(*state);
    return 0;
}

/* Expected values are SciPy's, and R's p.adjust by hand. */
static void statistics_match_references(void **state)
{
    (void)state;
    assert_near(normal_quantile(0.975), 1.959963984540054, 1e-12);
    assert_near(student_quantile(0.975, 5), 2.570581835636314, 1e-8);
    assert_near(sign_test(9, 1), 11.0 / 1024, 1e-14);
    const double p[] = {0.01, 0.04, NAN, 0.03};
    double holm[4], discovery[4];
    adjust_holm(p, 4, holm);
    adjust_false_discovery(p, 4, discovery);
    assert_true(isnan(holm[2]));
    assert_near(holm[0], 0.03, 1e-15);
    assert_near(holm[1], 0.06, 1e-15);
    assert_near(discovery[3], 0.04, 1e-15);
}

static void folds_keep_participants_whole(void **state)
{
    const struct fixture *fixture = *state;
    struct random random = random_seeded(2, 0);
    size_t fold_of[PAIRS], sizes[3] = {0};
    assert_int_equal(folds_deal(&fixture->data, BY_PARTICIPANT, 3, &random, fold_of), 3);
    for (size_t i = 0; i < PAIRS; i++) {
        assert_int_equal(fold_of[i], fold_of[i - i % PAIRS_EACH]);
        sizes[fold_of[i]]++;
    }
    assert_true(sizes[0] == PAIRS / 3 && sizes[1] == PAIRS / 3);
}

static void held_out_pairs_do_not_touch_scaling(void **state)
{
    struct fixture *fixture = *state;
    struct design_matrix before = design_matrix_create(&fixture->data, PAIRS - 1);
    fixture->values[1][OBJECTS - 1] = 1000;
    struct design_matrix after = design_matrix_create(&fixture->data, PAIRS - 1);
    assert_memory_equal(before.scales, after.scales, FEATURES * sizeof *after.scales);
    assert_memory_equal(before.spreads, after.spreads, FEATURES * sizeof *after.spreads);
    design_matrix_release(&before);
    design_matrix_release(&after);
}

/* If a held-out answer reached its own model in any way, reversing it could change that model. */
static void an_answer_cannot_sway_its_own_prediction(void **state)
{
    struct fixture *fixture = *state;
    const struct method method = {LEARNER_LOGISTIC, SELECT_SFS, CRITERION_ACCURACY, 3, 1};
    const struct effort effort = {3, 2};
    double *before = nested_credits(&fixture->data, &method, &effort);
    for (size_t first = 0; first < PAIRS; first += PAIRS_EACH) {
        struct pair pairs[PAIRS];
        for (size_t i = 0; i < PAIRS; i++) {
            bool reversed = i / PAIRS_EACH == first / PAIRS_EACH;
            pairs[i] = fixture->pairs[i];
            pairs[i].preferred += reversed;
            pairs[i].other -= reversed;
        }
        struct preferences changed = preferences_of_pairs(&fixture->data, pairs, PAIRS);
        double *after = nested_credits(&changed, &method, &effort);
        for (size_t i = first; i < first + PAIRS_EACH; i++)
            assert_near(after[i], 1 - before[i], 0);
        free(after);
    }
    free(before);
}

static void shuffling_keeps_the_shape_of_linked_pairs(void **state)
{
    (void)state;
    struct pair pairs[] = {{0, 1}, {0, 2}, {3, 4}}, permuted[3];
    pairs_link(pairs, 3, 5);
    const struct preferences data = {.pairs = pairs, .pair_count = 3, .object_count = 5};
    struct random random = random_seeded(4, 0);
    int wins[5] = {0};
    for (int draw = 0; draw < 3000; draw++) {
        pairs_permute(&data, BY_CLUSTER, &random, permuted);
        assert_int_equal(permuted[0].preferred, permuted[1].preferred);
        assert_int_equal(permuted[0].preferred + permuted[0].other + permuted[1].other, 3);
        wins[permuted[0].preferred]++;
        wins[permuted[2].preferred]++;
    }
    for (int object = 0; object < 5; object++)
        assert_near(wins[object], object < 3 ? 1000 : 1500, 100);
}

static void newton_converges_from_a_bad_guess(void **state)
{
    const struct fixture *fixture = *state;
    struct design_matrix design_matrix = design_matrix_create(&fixture->data, PAIRS);
    const size_t inputs[] = {0, 1, 2};
    double cold[3] = {0}, warm[] = {-300, 200, 50};
    pairwise_fit(&design_matrix, inputs, 3, 0, cold);
    pairwise_fit(&design_matrix, inputs, 3, 0, warm);
    assert_true(cold[0] > 1);
    for (int i = 0; i < 3; i++)
        assert_near(warm[i], cold[i], 1e-3);
    design_matrix_release(&design_matrix);
}

enum {
    SIZE = 32000,
    GENE_STEP = 1 << WEIGHT_BITS
};

/* Breeds parents whose two genes both hold `gene_of(i)`, and whose fitness rises with i. */
static union twins *bred(int16_t (*gene_of)(int))
{
    struct population parents = {SIZE, 1, SIZE, allocate(SIZE, sizeof(union twins)),
                                 allocate(SIZE, sizeof(float))};
    struct population children = parents;
    children.weights = allocate(SIZE, sizeof(union twins));
    for (int i = 0; i < SIZE; i++) {
        parents.weights[i] = (union twins){{gene_of(i), gene_of(i)}};
        parents.fitness[i] = (float)i;
    }
    uint32_t *scratch = allocate(BREEDING_ROWS * SIZE, sizeof *scratch);
    evolve_kernel_plain.breed(&parents, &children, 7, scratch);
    free(scratch);
    free(parents.weights);
    free(parents.fitness);
    return children.weights;
}

static int16_t zero(int rank)
{
    (void)rank;
    return 0;
}

static int16_t quarter_of(int rank)
{
    return (int16_t)(rank / (SIZE / 4));
}

static void one_weight_in_twenty_gets_gaussian_noise(void **state)
{
    (void)state;
    union twins *children = bred(zero);
    double mutated = 0, squares = 0, within_one = 0;
    for (int i = 0; i < 2 * SIZE; i++) {
        int16_t gene = children[i / 2].gene[i % 2];
        double step = (double)gene / GENE_STEP;
        mutated += step != 0;
        within_one += step != 0 && fabs(step) < 1;
        squares += step * step;
    }
    assert_near(mutated / (2 * SIZE), 0.05, 0.002);
    assert_near(sqrt(squares / mutated), 1, 0.05);
    assert_near(within_one / mutated, 0.683, 0.03);
    free(children);
}

/* Under linear ranking, the quarters from worst to best parent 1, 3, 5 and 7 sixteenths. Two
 * parents differ in quarter with chance 1 - 84/256, and crossover mixes them half the time. */
static void parents_go_by_rank_and_cross_uniformly(void **state)
{
    (void)state;
    union twins *children = bred(quarter_of);
    double counts[4] = {0}, unmutated = 0, mixed = 0;
    for (int i = 0; i < SIZE; i++) {
        uint16_t first = children[i].gene[0], second = children[i].gene[1];
        if (first < 4 && second < 4) {
            unmutated++;
            counts[first]++;
            mixed += first != second;
        }
    }
    for (int quarter = 0; quarter < 4; quarter++)
        assert_near(counts[quarter] / unmutated, (2 * quarter + 1) / 16.0, 0.01);
    assert_near(mixed / unmutated, (1 - 84.0 / 256) / 2, 0.015);
    free(children);
}

#define WITH_DATA(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

static void median_is_the_middle_of_the_sorted_values(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    for (size_t count = 1; count <= 40; count++) {
        double values[40];
        for (size_t i = 0; i < count; i++)
            values[i] = (double)random_below(&random, 12);
        double median = sample_median(values, count);
        sample_sort(values, count);
        assert_true(median == sorted_quantile(values, count, 0.5));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(median_is_the_middle_of_the_sorted_values),
        cmocka_unit_test(statistics_match_references),
        WITH_DATA(folds_keep_participants_whole),
        WITH_DATA(held_out_pairs_do_not_touch_scaling),
        WITH_DATA(an_answer_cannot_sway_its_own_prediction),
        cmocka_unit_test(shuffling_keeps_the_shape_of_linked_pairs),
        WITH_DATA(newton_converges_from_a_bad_guess),
        cmocka_unit_test(one_weight_in_twenty_gets_gaussian_noise),
        cmocka_unit_test(parents_go_by_rank_and_cross_uniformly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
