#include "daemon/lib/ini/section.h"

#include <ctype.h>
#include <ini.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/os/places.h"
#include "model/base/memory.h"
#include "model/base/names.h"

#define LINE_MOST_BYTES 4096
#define SECTIONS_MOST 2048
#define SETTINGS_MOST 256
#define COMMENT_MARKS ";#"

struct parse {
    const char *path, *rest;
    char text[LINE_MOST_BYTES + 1]; /* the line being read, less its comment */
    bool commented; /* whether the line being read has a comment after something else */
    int line;
    struct sections *sections;
    struct problem *problem;
    bool failed;
};

/* The bytes of a space, or of what a word processor makes look like one or like nothing; or 0. */
static size_t blank_length(const char *text)
{
    static const char *const blanks[] = {
        " ",      "\t",     "\u00a0", "\u2007", "\u2009", "\u200b",
        "\u200e", "\u200f", "\u202f", "\u2060", "\u3000", "\ufeff",
    };
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (text[0] == blanks[i][0] && strncmp(text, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    return 0;
}

static const char *skip_blanks(const char *text)
{
    while (blank_length(text))
        text += blank_length(text);
    return text;
}

/* Replaces each blank by one plain space. */
static char *plain_copy(const char *text)
{
    char *copy = text_copy(text), *to = copy;
    while (*text) {
        size_t length = *text == '\t' ? 0 : blank_length(text);
        *to++ = (char)(length ? ' ' : *text);
        text += length ? length : 1;
    }
    *to = '\0';
    return copy;
}

/* Makes plain spaces of a line's blanks, but for those inside a value. */
static void clear_blanks(char *line)
{
    const char *equals = line + strcspn(line, "=:");
    const char *value = *equals ? skip_blanks(equals + 1) : equals;
    for (char *at = line; *at;) {
        size_t length = (size_t)(skip_blanks(at) - at);
        if (at < value || !at[length])
            memset(at, ' ', length);
        at += length ? length : 1;
    }
}

static const struct setting *find(const struct section *section, const char *key)
{
    for (size_t i = 0; i < section->count; i++)
        if (strcasecmp(section->settings[i].key, key) == 0)
            return &section->settings[i];
    return NULL;
}

static void refuse(struct parse *parse, const char *cause)
{
    problem_set(parse->problem, "%s:%d: %s", parse->path, parse->line, cause);
    parse->failed = true;
}

/* inih reports neither a header's line nor an empty section, so they are noted as lines pass. */
static void begin_section(struct parse *parse, const char *header)
{
    struct sections *sections = parse->sections;
    if (sections->count == SECTIONS_MOST) {
        refuse(parse, "more than 2048 sections");
        return;
    }
    header += 1 + strspn(header + 1, " \t");
    int length = (int)strcspn(header, "]");
    while (length > 0 && isspace((unsigned char)header[length - 1]))
        length--;
    sections->items = reallocate(sections->items, sections->count + 1, sizeof *sections->items);
    sections->items[sections->count++] = (struct section){
        .path = text_copy(parse->path),
        .name = text_format("%.*s", length, header),
        .line = parse->line,
    };
}

/* How long a line may be, and what begins a comment after a value, are fixed when inih is built. So
 * it gets only the start of a line, and no such comment. */
static char *next_line(char *start_of_line, int size, void *context)
{
    struct parse *parse = context;
    char *line = parse->text;
    if (parse->failed || !*parse->rest)
        return NULL;
    parse->line++;
    const char *start = skip_blanks(parse->rest);
    size_t length = strcspn(start, "\r\n");
    const char *end = start + length;
    parse->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    if (length > LINE_MOST_BYTES) {
        refuse(parse, "the line is longer than 4096 bytes");
        return NULL;
    }
    memcpy(line, start, length);
    line[length] = '\0';
    clear_blanks(line);
    parse->commented = false;
    for (size_t i = 1; i < length && !parse->commented; i++) {
        parse->commented = strchr(COMMENT_MARKS, line[i]) && isspace((unsigned char)line[i - 1]);
        length = parse->commented ? i : length;
    }
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    line[length] = '\0';
    if (line[0] == '[')
        begin_section(parse, line);
    snprintf(start_of_line, (size_t)size - 2, "%s", line);
    return start_of_line;
}

static int take_setting(void *context, const char *section_name, const char *key, const char *value)
{
    (void)section_name;
    struct parse *parse = context;
    value = parse->text + strcspn(parse->text, "=:") + 1;
    value += strspn(value, " \t\v\f");
    if (parse->sections->count == 0) {
        refuse(parse, "a setting needs a [section] above it");
        return 1;
    }
    struct section *section = &parse->sections->items[parse->sections->count - 1];
    const struct setting *earlier = find(section, key);
    if (earlier) {
        struct problem cause;
        problem_set(&cause, "'%s' is already set on line %d", key, earlier->line);
        refuse(parse, cause.text);
    } else if (section->count == SETTINGS_MOST) {
        refuse(parse, "more than 256 settings in one section");
    } else {
        size_t length = strlen(value);
        bool quoted = length >= 2 && value[0] == '"' && value[length - 1] == '"';
        section->settings =
            reallocate(section->settings, section->count + 1, sizeof *section->settings);
        char *verbatim =
            quoted ? text_format("%.*s", (int)length - 2, value + 1) : text_copy(value);
        section->settings[section->count++] = (struct setting){
            text_copy(key), plain_copy(verbatim), parse->line, parse->commented, verbatim,
        };
    }
    return 1;
}

bool section_commented(const struct section *section, const char *key)
{
    const struct setting *setting = find(section, key);
    return setting && setting->commented;
}

int sections_parse(const char *path, const char *text, struct sections *sections,
                   struct problem *problem)
{
    *sections = (struct sections){0};
    struct parse parse = {.path = path, .rest = text, .sections = sections, .problem = problem};
    int bad_line = ini_parse_stream(next_line, &parse, take_setting, &parse);
    if (bad_line)
        return problem_set(problem, "%s:%d: expected '[section]' or 'key = value'", path, bad_line);
    return parse.failed ? -1 : 0;
}

void sections_free(struct sections *sections)
{
    for (size_t i = 0; i < sections->count; i++) {
        struct section *section = &sections->items[i];
        for (size_t k = 0; k < section->count; k++) {
            free(section->settings[k].key);
            free(section->settings[k].value);
            free(section->settings[k].verbatim);
        }
        for (size_t k = 0; k < section->known_count; k++)
            free(section->known_keys[k]);
        free(section->known_keys);
        free(section->settings);
        free(section->name);
        free(section->path);
    }
    free(sections->items);
    *sections = (struct sections){0};
}

bool section_knows(const struct section *section, const char *key)
{
    return name_find(key, (const char *const *)section->known_keys, section->known_count) >= 0;
}

const char *section_text(struct section *section, const char *key)
{
    if (!section_knows(section, key)) {
        section->known_keys =
            reallocate(section->known_keys, section->known_count + 1, sizeof(char *));
        section->known_keys[section->known_count++] = text_copy(key);
    }
    const struct setting *setting = find(section, key);
    return setting ? setting->value : NULL;
}

const char *section_verbatim(struct section *section, const char *key)
{
    const char *value = section_text(section, key);
    const struct setting *setting = find(section, key);
    return setting && setting->verbatim ? setting->verbatim : value;
}

char *section_path(struct section *section, const char *key)
{
    const char *value = section_verbatim(section, key);
    return value && *value ? path_beside(section->path, value) : NULL;
}

int section_blame(const struct section *section, const char *key, struct problem *problem)
{
    const struct setting *setting = find(section, key);
    return problem_prefix(problem, "%s:%d: %s: ", section->path,
                          setting ? setting->line : section->line, key);
}

int section_number(struct section *section, const char *key, double least, double most,
                   double *value, struct problem *problem)
{
    const char *text = section_text(section, key);
    if (!text)
        return 0;
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !(number >= least && number <= most)) {
        problem_set(problem, "'%.64s' is not a number from %.10g to %.10g%s", text, least, most,
                    *end == ',' ? " (write decimals with a point)" : "");
        return section_blame(section, key, problem);
    }
    *value = number;
    return 0;
}

int section_integer(struct section *section, const char *key, long least, long most, long *value,
                    struct problem *problem)
{
    double number = NAN;
    if (section_number(section, key, (double)least, (double)most, &number, problem) < 0)
        return -1;
    if (isnan(number))
        return 0;
    if (number != floor(number)) {
        problem_set(problem, "%g is not a whole number", number);
        return section_blame(section, key, problem);
    }
    *value = number >= (double)most ? most : (long)number;
    return 0;
}

int section_choice(struct section *section, const char *key, const char *const *names, size_t count,
                   int *value, struct problem *problem)
{
    const char *text = section_text(section, key);
    if (!text)
        return 0;
    int index = name_choose("value", text, names, count, problem);
    if (index < 0)
        return section_blame(section, key, problem);
    *value = index;
    return 0;
}

int section_flag(struct section *section, const char *key, bool *value, struct problem *problem)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    int index = *value;
    if (section_choice(section, key, words, COUNT_OF(words), &index, problem) < 0)
        return -1;
    *value = index % 2;
    return 0;
}

int section_refuse_unknown(const struct section *section, struct problem *problem)
{
    for (size_t i = 0; i < section->count; i++) {
        const struct setting *setting = &section->settings[i];
        if (name_choose("key", setting->key, (const char *const *)section->known_keys,
                        section->known_count, problem) < 0)
            return problem_prefix(problem, "%s:%d: ", section->path, setting->line);
    }
    return 0;
}
