#include "model/base/distributions.h"

#include <math.h>

double normal_density(double z)
{
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

double normal_cdf(double z)
{
    return erfc(-z / M_SQRT2) / 2;
}

double normal_quantile(double probability)
{
    if (probability <= 0 || probability >= 1)
        return probability <= 0 ? -INFINITY : INFINITY;
    /* Abramowitz and Stegun 26.2.23, refined by Halley's method. */
    double tail = fmin(probability, 1 - probability), t = sqrt(-2 * log(tail));
    double z = (2.515517 + t * (0.802853 + t * 0.010328)) /
                   (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
               t;
    for (int step = 0; step < 2; step++) {
        double error = (normal_cdf(z) - tail) / normal_density(z);
        z -= error / (1 + z * error / 2);
    }
    return probability < 0.5 ? z : -z;
}

/* lgamma itself writes a global. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static double away_from_zero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The regularised incomplete beta function: DLMF 8.17.22, by Lentz's method. */
static double incomplete_beta(double x, double a, double b)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(1 - x, b, a);
    double fraction = 1, upper = 1, lower = 0;
    for (int term = 1; term < 20000; term++) {
        int m = term / 2;
        double numerator = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        numerator *= x / ((a + term - 1) * (a + term));
        lower = 1 / away_from_zero(1 + numerator * lower);
        upper = away_from_zero(1 + numerator / upper);
        fraction *= upper * lower;
        if (!(fabs(upper * lower - 1) > 1e-15))
            break;
    }
    double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
    return exp(a * log(x) + b * log1p(-x) - log_beta) / (a * fraction);
}

double student_cdf(double t, double degrees)
{
    double tail = incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5) / 2;
    return t < 0 ? tail : 1 - tail;
}

double student_test(double t, double degrees)
{
    return 2 * student_cdf(-fabs(t), degrees);
}

double student_quantile(double probability, double degrees)
{
    if (!(degrees > 0))
        return NAN;
    /* Bisecting the angle covers the whole line. */
    double low = -M_PI_2, high = M_PI_2;
    for (int step = 0; step < 56; step++) {
        double middle = (low + high) / 2;
        *(student_cdf(tan(middle), degrees) < probability ? &low : &high) = middle;
    }
    return tan(low);
}

double binomial_at_least(size_t successes, size_t trials, double chance)
{
    if (successes == 0 || successes > trials)
        return successes == 0;
    return incomplete_beta(chance, (double)successes, (double)(trials - successes + 1));
}
