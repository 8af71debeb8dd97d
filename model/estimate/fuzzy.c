#include "model/estimate/fuzzy.h"

#include <math.h>

#include "model/base/memory.h"

struct trapezoid {
    double left_foot, left_top, right_top, right_foot;
};

enum {
    LOW,
    MID,
    HIGH
};
enum {
    FOUR_LOW,
    FOUR_MID_LOW,
    FOUR_MID_HIGH,
    FOUR_HIGH
};
enum {
    FIVE_VERY_LOW,
    FIVE_LOW,
    FIVE_NEUTRAL,
    FIVE_HIGH,
    FIVE_VERY_HIGH
};
#define ANY (-1)

/* The article prints no numbers; these follow its Figures 4 to 7. */
static const struct trapezoid heart_sets[] = {{0, 0, 0, 40}, {25, 56, 56, 88}, {72, 100, 100, 100}};
static const struct trapezoid skin_sets[] = {
    {0, 0, 0, 33}, {22, 43, 43, 64}, {43, 64, 64, 85}, {64, 85, 100, 100}};
static const struct trapezoid smile_sets[] = {{0, 0, 5, 9}, {0, 9, 9, 35}, {9, 35, 100, 100}};
static const struct trapezoid frown_sets[] = {{0, 0, 5, 7.5}, {0, 11, 11, 22}, {11, 22, 100, 100}};

static const struct {
    int skin, heart, arousal;
} arousal_rules[] = {
    {FOUR_HIGH, ANY, FOUR_HIGH},         /* 1 */
    {FOUR_MID_HIGH, ANY, FOUR_MID_HIGH}, /* 2 */
    {FOUR_MID_LOW, ANY, FOUR_MID_LOW},   /* 3 */
    {FOUR_LOW, ANY, FOUR_LOW},           /* 4 */
    {ANY, LOW, FOUR_LOW},                /* 5 */
    {ANY, HIGH, FOUR_HIGH},              /* 6 */
    {FOUR_LOW, HIGH, FOUR_MID_LOW},      /* 7 */
    {FOUR_HIGH, LOW, FOUR_MID_HIGH},     /* 8 */
    {FOUR_HIGH, MID, FOUR_HIGH},         /* 20 */
    {FOUR_MID_HIGH, MID, FOUR_MID_HIGH}, /* 21 */
    {FOUR_MID_LOW, MID, FOUR_MID_LOW},   /* 22 */
};

static const struct {
    int smile, frown, heart, valence;
} valence_rules[] = {
    {ANY, HIGH, ANY, FIVE_VERY_LOW},  /* 9 */
    {ANY, MID, ANY, FIVE_LOW},        /* 10 */
    {MID, ANY, ANY, FIVE_HIGH},       /* 11 */
    {HIGH, ANY, ANY, FIVE_VERY_HIGH}, /* 12 */
    {LOW, LOW, ANY, FIVE_NEUTRAL},    /* 13 */
    {HIGH, LOW, ANY, FIVE_VERY_HIGH}, /* 14 */
    {HIGH, MID, ANY, FIVE_HIGH},      /* 15 */
    {LOW, HIGH, ANY, FIVE_VERY_LOW},  /* 16 */
    {MID, HIGH, ANY, FIVE_LOW},       /* 17 */
    {LOW, LOW, LOW, FIVE_LOW},        /* 18 */
    {LOW, LOW, HIGH, FIVE_HIGH},      /* 19 */
};

static double degree(const struct trapezoid *sets, int index, double x)
{
    if (index == ANY)
        return 1;
    const struct trapezoid *set = &sets[index];
    if (!(x >= set->left_foot && x <= set->right_foot))
        return 0;
    if (x < set->left_top)
        return (x - set->left_foot) / (set->left_top - set->left_foot);
    return x <= set->right_top ? 1 : (set->right_foot - x) / (set->right_foot - set->right_top);
}

/* Between two peaks only a falling and a rising side overlap. Their union is their sum less their
 * intersection, which is a symmetric trapezoid. */
static double centroid(const double *strength, int count)
{
    double area = 0, moment = 0;
    for (int left = 0; left + 1 < count; left++) {
        double falling = strength[left], rising = strength[left + 1];
        double both = fmin(fmin(falling, rising), 0.5);
        double falling_area = falling - falling * falling / 2;
        double rising_area = rising - rising * rising / 2;
        double both_area = both - both * both;
        double falling_moment = (1 - (1 - falling) * (1 - falling) * (1 - falling)) / 6;
        double rising_moment = rising / 2 - rising * rising * rising / 6;
        double union_area = falling_area + rising_area - both_area;
        area += union_area;
        moment += left * union_area + falling_moment + rising_moment - both_area / 2;
    }
    return area > 1e-12 ? 100 * moment / area / (count - 1) : NAN;
}

double fuzzy_arousal(double skin, double heart)
{
    double strength[FOUR_HIGH + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(arousal_rules); i++) {
        double *set = &strength[arousal_rules[i].arousal];
        *set = fmax(*set, fmin(degree(skin_sets, arousal_rules[i].skin, skin),
                               degree(heart_sets, arousal_rules[i].heart, heart)));
    }
    return centroid(strength, COUNT_OF(strength));
}

double fuzzy_valence(double smile, double frown, double heart)
{
    double strength[FIVE_VERY_HIGH + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(valence_rules); i++) {
        double face = fmin(degree(smile_sets, valence_rules[i].smile, smile),
                           degree(frown_sets, valence_rules[i].frown, frown));
        double *set = &strength[valence_rules[i].valence];
        *set = fmax(*set, fmin(face, degree(heart_sets, valence_rules[i].heart, heart)));
    }
    return centroid(strength, COUNT_OF(strength));
}
