#include "proto/files/columns.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "proto/files/table.h"

#define RATE_LEAST_HZ 0.01
#define RATE_MOST_HZ 100000
#define RR_IN_SECONDS_MOST 3
#define LIST_MOST_BYTES 240

/* How well a name fits a role. */
enum fit {
    FIT_NONE,
    FIT_LOOSE,
    FIT_USUAL,
    FIT_OWN,
};

#define RAW(names) "?(raw?(_))@(" names ")?(?(_)@(raw|signal|value|data))"
#define WORD(names) "?(*_)@(" names ")*([0-9])?(_*)"
/* What toolboxes compute from a signal, and name after it. */
#define DERIVED                                                                                    \
    "*@(rate|quality|peak|onset|tonic|phasic|range|amplitude|mean|time|valid|status|hr|ibi|sqi)*"

/* The patterns are for a name's stem. */
static const struct {
    const char *own, *option, *meaning, *usual, *loose;
} roles[ROLE_COUNT] = {
    [CHANNEL_BVP] = {"bvp", "--bvp", "the pulse",
                     RAW("bvp|ppg|plet?(h*([a-z]))|photopleth*([a-z])|cardiac|pulse?(?(_)wave)|"
                         "blood?(_)volume?(?(_)pulse)"),
                     WORD("bvp|ppg|pleth")},
    [CHANNEL_SC] = {"sc", "--sc", "skin conductance",
                    RAW("sc|scl|eda|gsr|?(@(skin|gsr)?(_))conductance|@(skin|gsr)?(_)resistance|"
                        "electrodermal?(?(_)activity)|galvanic?(_)skin?(_)response"),
                    WORD("eda|gsr|eda100?|gsr100?|conductance")},
    [CHANNEL_EMG_SMILE] = {"emg_smile", "--emg-smile", "the cheek's EMG", "?(emg_)zygomaticus*"},
    [CHANNEL_EMG_FROWN] = {"emg_frown", "--emg-frown", "the brow's EMG", "?(emg_)corrugator*"},
    [CHANNEL_RR] = {"rr", "--rr", "beat intervals",
                    "@(rri|ibi|nni|@(rr|r_r|nn|pp|?(inter?(_))beat)?(_)interval?(s))"},
    [CHANNEL_HR] = {"hr", "--hr", "heart rate", "@(bpm|@(heart|pulse)?(_)rate)"},
    [ROLE_TIME] = {"time", "--time", "the time",
                   "@(t|times|*time?(_)stamp*|@(date|unix|epoch|elapsed|local|rel)?(_)time|elapsed|"
                   "sec?(s|onds)|ms?(ec)|milli@(s|seconds)|micros|zeit|temps|tiempo)",
                   WORD("time|timer|date|ts|utc")},
    [ROLE_MARKER] = {"@(event|marker)", "--marker", "markers",
                     "@(events|markers|trigger?(s)|annotation?(s)|event?(_)@(code|marker|name))"},
};

/* Latin-1's micro sign is what Excel on Windows writes. */
#define MICRO "@(u|\u00b5|\u03bc|\xb5|micro?([ -]))"
#define SIEMENS "@(s|siemens|mho?(s))"
#define OHMS "@(ohm?(s)|\u03a9|\u2126)"
#define SECONDS "s?(ec?(ond)?(s))"

static const struct {
    int role;
    const char *pattern;
    struct unit unit;
} units[] = {
    {ROLE_TIME, SECONDS, {1}},
    {ROLE_TIME, "@(m|milli)" SECONDS, {1e3}},
    {ROLE_TIME, MICRO SECONDS, {1e6}},
    {ROLE_TIME, "@(n|nano)" SECONDS, {1e9}},
    {ROLE_TIME, "min?(ute)?(s)", {1 / 60.0}},
    {ROLE_TIME, "day?(s)", {1 / 86400.0}},
    {CHANNEL_SC, MICRO SIEMENS, {1}},
    {CHANNEL_SC, SIEMENS, {1e-6}},
    {CHANNEL_SC, "@(m|milli)" SIEMENS, {1e-3}},
    {CHANNEL_SC, "@(n|nano)" SIEMENS, {1e3}},
    {CHANNEL_SC, OHMS, {1e6, true}},
    {CHANNEL_SC, "k?(il?(o))?( )" OHMS, {1e3, true}},
    {CHANNEL_SC, "m?(eg?(a))?( )" OHMS, {1, true}},
    {CHANNEL_RR, "@(m|milli)" SECONDS, {1}},
    {CHANNEL_RR, SECONDS, {1e-3}},
    {CHANNEL_HR, "@(bpm|?(1|beats)/min?(ute)|beats per minute)", {1}},
    {CHANNEL_HR, "hz", {1 / 60.0}},
    {CHANNEL_EMG_SMILE, "@(m|milli)v?(olt?(s))", {1}},
    {CHANNEL_EMG_SMILE, MICRO "v?(olt?(s))", {1e3}},
    {CHANNEL_EMG_SMILE, "v?(olt?(s))", {1e-3}},
};

/* No factor turns these into seconds or microsiemens. */
#define UNCALIBRATED                                                                               \
    "@(?([mu])v?(olt?(s))|count?(s)|adc*|a?(.)u?(.)|bit?(s)|z|sample?(s)|frame?(s))"

/* Role -1 is any. */
static const struct unit *find_unit(int role, const char *text)
{
    if (role == CHANNEL_EMG_FROWN)
        role = CHANNEL_EMG_SMILE;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if ((role < 0 || units[i].role == role) && text_matches(text, units[i].pattern))
            return &units[i].unit;
    return NULL;
}

const char *role_option(int role)
{
    return roles[role].option;
}

bool recording_declines(const struct recording_options *options, int role)
{
    return options->chosen[role] && strcasecmp(options->chosen[role], "none") == 0;
}

void recording_warn(const struct recording_options *options, const char *format, ...)
{
    struct problem warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    if (options->warn)
        options->warn(options->context, warning.text);
}

int recording_options_check(const struct recording_options *options, struct problem *problem)
{
    if (options->time_unit && !find_unit(ROLE_TIME, options->time_unit))
        return problem_set(problem, "--time-unit takes s, ms, us, ns, min or days");
    if (options->sc_unit && !find_unit(CHANNEL_SC, options->sc_unit))
        return problem_set(problem, "--sc-unit takes uS, nS, mS, S, ohm, kohm or Mohm");
    if (options->rate_hz != 0 &&
        !(options->rate_hz >= RATE_LEAST_HZ && options->rate_hz <= RATE_MOST_HZ))
        return problem_set(problem, "--rate must be from %g to %d", RATE_LEAST_HZ, RATE_MOST_HZ);
    if (options->rate_hz != 0 && options->time_unit)
        return problem_set(problem, "--rate takes the place of the times, so give no --time-unit");
    return 0;
}

struct column_name column_split(const char *name)
{
    struct column_name split = {0};
    size_t length = strnlen(name, COLUMN_NAME_SIZE), used = 0;
    if (length == COLUMN_NAME_SIZE)
        return split;
    if (length > 0 && strchr(")]", name[length - 1])) {
        const char *bracket = strrchr(name, name[length - 1] == ')' ? '(' : '[');
        if (bracket) {
            memcpy(split.unit, bracket + 1, (size_t)(name + length - bracket) - 2);
            length = (size_t)(bracket - name);
        }
    }
    for (size_t i = 0; i < length; i++) {
        if (isalnum((unsigned char)name[i]) || name[i] & 0x80)
            split.stem[used++] = name[i];
        else if (used > 0 && split.stem[used - 1] != '_')
            split.stem[used++] = '_';
    }
    if (used > 0 && split.stem[used - 1] == '_')
        split.stem[used - 1] = '\0';
    char *last = strrchr(split.stem, '_');
    if (!*split.unit && last && find_unit(-1, last + 1)) {
        snprintf(split.unit, sizeof split.unit, "%s", last + 1);
        *(last - split.stem > 3 && strncasecmp(last - 3, "_in", 3) == 0 ? last - 3 : last) = '\0';
    }
    return split;
}

static enum fit name_fit(const char *name, int *role)
{
    struct column_name split = column_split(name ? name : "");
    enum fit best = FIT_NONE;
    for (int i = 0; i < ROLE_COUNT && *split.stem; i++) {
        enum fit fit = FIT_NONE;
        if (text_matches(split.stem, roles[i].own))
            fit = FIT_OWN;
        else if (text_matches(split.stem, roles[i].usual))
            fit = FIT_USUAL;
        else if (roles[i].loose && text_matches(split.stem, roles[i].loose) &&
                 (i == ROLE_TIME || !text_matches(split.stem, DERIVED)))
            fit = FIT_LOOSE;
        if (fit > best) {
            best = fit;
            *role = i;
        }
    }
    return best;
}

static enum fit column_fit(const struct column *column, int *role)
{
    enum fit fit = name_fit(column->name, role);
    if (!fit && (name_fit(column->type, role) || name_fit(column->stream, role)))
        return FIT_LOOSE;
    return fit;
}

/* The user may give NAME, STREAM/NAME or STREAM, or the name without its unit. */
static enum fit choice_fit(const struct column *column, const char *chosen)
{
    size_t length = column->stream ? strlen(column->stream) : 0;
    bool in_stream = length > 0 && strncasecmp(chosen, column->stream, length) == 0;
    if (*column->name && strcasecmp(chosen, column->name) == 0)
        return FIT_OWN;
    if (in_stream && chosen[length] == '/' && strcasecmp(chosen + length + 1, column->name) == 0)
        return FIT_OWN;
    struct column_name wanted = column_split(chosen);
    if (*wanted.stem && strcasecmp(wanted.stem, column_split(column->name).stem) == 0)
        return FIT_USUAL;
    return in_stream && !chosen[length] ? FIT_LOOSE : FIT_NONE;
}

int column_role(const char *name, const struct recording_options *options)
{
    int role = -1;
    for (int i = 0; i < ROLE_COUNT; i++)
        if (options->chosen[i] && !text_matches(options->chosen[i], "+([0-9])") &&
            choice_fit(&(struct column){name}, options->chosen[i]))
            return i;
    name_fit(name, &role);
    return role;
}

/* Those that are `listed`, or all. */
static void append_columns(const struct column *columns, int count, const bool *listed, char *text,
                           size_t size)
{
    size_t start = strlen(text), used = start;
    for (int i = 0; i < count && used < size; i++) {
        const struct column *column = &columns[i];
        if (listed && !listed[i])
            continue;
        if (used - start > LIST_MOST_BYTES) {
            snprintf(text + used, size - used, " and more");
            return;
        }
        used += (size_t)snprintf(
            text + used, size - used, "%s%d '%.40s%s%.40s'", used > start ? ", " : "", i + 1,
            column->stream ? column->stream : "", column->stream ? "/" : "", column->name);
    }
}

int columns_list(const struct column *columns, int count, struct problem *problem)
{
    bool named = false;
    for (int i = 0; i < count; i++)
        named |= *columns[i].name;
    struct problem cause = *problem;
    if (!named)
        return problem_set(problem, "%s; columns count from 1, and this file has %d with no names",
                           cause.text, count);
    problem_set(problem, "%s; the columns are ", cause.text);
    append_columns(columns, count, NULL, problem->text, sizeof problem->text);
    return -1;
}

struct assignment {
    const struct column *columns;
    int count;
    const struct recording_options *options;
    bool *unused, *best; /* by column */
    enum fit *fits;
};

/* Marks the columns that fit best. Returns how many they are; `*first` is one, or -1. */
static int mark_best(struct assignment *assignment, int *first)
{
    enum fit most = FIT_LOOSE;
    int ties = 0;
    for (int i = 0; i < assignment->count; i++)
        most = assignment->fits[i] > most ? assignment->fits[i] : most;
    *first = -1;
    for (int i = assignment->count - 1; i >= 0; i--) {
        assignment->best[i] = assignment->fits[i] == most;
        if (assignment->best[i]) {
            *first = i;
            ties++;
        }
    }
    return ties;
}

static int fail_tie(const struct assignment *assignment, int role, struct problem *problem)
{
    problem_set(problem, "several columns could be %s; choose one with %s: ", roles[role].meaning,
                roles[role].option);
    append_columns(assignment->columns, assignment->count, assignment->best, problem->text,
                   sizeof problem->text);
    return -1;
}

static int assign_chosen(struct assignment *assignment, int role, int *column,
                         struct problem *problem)
{
    const char *chosen = assignment->options->chosen[role];
    long number = text_matches(chosen, "+([0-9])") ? strtol(chosen, NULL, 10) : 0;
    for (int i = 0; i < assignment->count; i++)
        assignment->fits[i] = number ? (i + 1 == number ? FIT_OWN : FIT_NONE)
                                     : choice_fit(&assignment->columns[i], chosen);
    int ties = mark_best(assignment, column);
    if (ties > 1)
        return fail_tie(assignment, role, problem);
    if (ties == 1 && assignment->unused[*column])
        return 0;
    problem_set(problem,
                ties ? "%s '%.64s': another option names that column too"
                     : "%s '%.64s': no such column",
                roles[role].option, chosen);
    return columns_list(assignment->columns, assignment->count, problem);
}

static int assign_by_name(struct assignment *assignment, int role, const int *column_roles,
                          const enum fit *column_fits, int *column, struct problem *problem)
{
    for (int i = 0; i < assignment->count; i++)
        assignment->fits[i] =
            assignment->unused[i] && column_roles[i] == role ? column_fits[i] : FIT_NONE;
    if (mark_best(assignment, column) > 1 && role != ROLE_MARKER) {
        fail_tie(assignment, role, problem);
        if (role == CHANNEL_BVP || role == CHANNEL_SC || role == ROLE_TIME)
            return -1;
        recording_warn(assignment->options, "%s", problem->text);
        *column = -1;
    }
    if (*column >= 0 && column_fits[*column] == FIT_LOOSE)
        recording_warn(assignment->options, "took column %d '%.64s' for %s; %s chooses another",
                       *column + 1, assignment->columns[*column].name, roles[role].meaning,
                       roles[role].option);
    return 0;
}

static int assign_roles(struct assignment *assignment, int assigned[ROLE_COUNT],
                        struct problem *problem)
{
    const struct recording_options *options = assignment->options;
    int *column_roles = allocate((size_t)assignment->count + 1, sizeof *column_roles), result = 0;
    enum fit *column_fits = allocate((size_t)assignment->count + 1, sizeof *column_fits);
    for (int i = 0; i < assignment->count; i++) {
        column_fits[i] = column_fit(&assignment->columns[i], &column_roles[i]);
        assignment->unused[i] = true;
    }
    /* What the user chose is claimed first. */
    for (int step = 0; step < 2 * ROLE_COUNT && result == 0; step++) {
        int role = step % ROLE_COUNT, *column = &assigned[role];
        if (recording_declines(options, role) || (step < ROLE_COUNT) != !!options->chosen[role])
            continue;
        result = options->chosen[role]
                     ? assign_chosen(assignment, role, column, problem)
                     : assign_by_name(assignment, role, column_roles, column_fits, column, problem);
        if (*column >= 0)
            assignment->unused[*column] = false;
    }
    for (int i = 0; i < assignment->count; i++)
        assignment->unused[i] &=
            *assignment->columns[i].name && !column_fits[i] &&
            !(options->game && text_matches(assignment->columns[i].name, "game_*"));
    free(column_roles);
    free(column_fits);
    return result;
}

static void warn_of_absence(const struct assignment *assignment, int role)
{
    char names[2 * LIST_MOST_BYTES] = "";
    append_columns(assignment->columns, assignment->count, assignment->unused, names, sizeof names);
    if (*names && !recording_declines(assignment->options, role))
        recording_warn(assignment->options,
                       "no column is named as %s; %s can choose one of those "
                       "left unused: %s",
                       roles[role].meaning, roles[role].option, names);
}

int columns_assign(const struct column *columns, int count, const struct recording_options *options,
                   int assigned[ROLE_COUNT], struct problem *problem)
{
    size_t size = (size_t)count + 1;
    struct assignment assignment = {columns,
                                    count,
                                    options,
                                    allocate(size, sizeof(bool)),
                                    allocate(size, sizeof(bool)),
                                    allocate(size, sizeof(enum fit))};
    for (int role = 0; role < ROLE_COUNT; role++)
        assigned[role] = -1;
    int result = assign_roles(&assignment, assigned, problem), signals = 0;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        signals += assigned[channel] >= 0;
    if (result == 0 && signals == 0) {
        bool timed = assigned[ROLE_TIME] >= 0 || recording_declines(options, ROLE_TIME);
        problem_set(problem,
                    "no column is named as a signal; choose with --bvp, --sc, --rr or --hr%s",
                    timed ? "" : ", and give --time or --rate");
        result = columns_list(columns, count, problem);
    }
    if (result == 0 && assigned[CHANNEL_BVP] < 0 && assigned[CHANNEL_RR] < 0 &&
        assigned[CHANNEL_HR] < 0)
        warn_of_absence(&assignment, CHANNEL_BVP);
    if (result == 0 && assigned[CHANNEL_SC] < 0)
        warn_of_absence(&assignment, CHANNEL_SC);
    free(assignment.unused);
    free(assignment.best);
    free(assignment.fits);
    return result;
}

int column_unit(const struct column *column, int role, const struct recording_options *options,
                struct unit *unit, struct problem *problem)
{
    struct column_name split = column_split(column->name);
    const char *text = role == ROLE_TIME    ? options->time_unit
                       : role == CHANNEL_SC ? options->sc_unit
                                            : NULL;
    if (!text)
        text = column->unit && *column->unit ? column->unit : split.unit;
    const struct unit *found = find_unit(role, *text || role != ROLE_TIME ? text : split.stem);
    *unit = found ? *found : (struct unit){0};
    if (found || role == CHANNEL_BVP)
        return 0;
    if (role == ROLE_TIME && text_matches(text, UNCALIBRATED))
        return problem_set(problem, "the time is in '%.32s'; give their --rate", text);
    if (role == CHANNEL_SC && text_matches(text, UNCALIBRATED))
        return problem_set(problem,
                           "'%.64s' is in '%.32s', which only its sensor's formula can turn into "
                           "microsiemens; convert it, correct the unit with --sc-unit, or leave it "
                           "out with --sc none",
                           column->name, text);
    if (role == CHANNEL_SC && text_matches(split.stem, "*resistance*"))
        return problem_set(problem, "'%.64s' has no known unit; give --sc-unit ohm or kohm",
                           column->name);
    if (role == CHANNEL_SC && *text)
        recording_warn(options,
                       "'%.32s' is no known unit, so '%.64s' is taken as microsiemens; "
                       "--sc-unit corrects that",
                       text, column->name);
    return 0;
}

void unit_convert(struct unit *unit, enum channel channel, const struct recording_options *options,
                  double *value, double *raw)
{
    if (channel == CHANNEL_RR && unit->scale == 0 && *value > 0) {
        unit->scale = *value < RR_IN_SECONDS_MOST ? 1e-3 : 1;
        if (unit->scale != 1)
            recording_warn(options,
                           "a beat interval of %g can only be in seconds, so all are read "
                           "as such",
                           *value);
    }
    if (!unit->reciprocal && (unit->scale == 0 || unit->scale == 1))
        return;
    *raw = *value;
    if (unit->reciprocal)
        *value = *value > 0 ? unit->scale / *value : NAN;
    else
        *value = unit->scale < 1 ? *value * round(1 / unit->scale) : *value / unit->scale;
}
