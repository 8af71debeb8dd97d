/* An INI file as sections of typed settings. Asking for a key is what makes it a known key. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/problem.h"

struct setting {
    char *key, *value;
    int line;
    bool commented;
    char *verbatim; /* the value with its no-break spaces and direction marks; or NULL */
};

struct section {
    char *path; /* of the file */
    char *name; /* between the brackets */
    int line;   /* of the header */
    struct setting *settings;
    size_t count;
    char **known_keys;
    size_t known_count;
};

struct sections {
    struct section *items;
    size_t count;
};

/* `path` names the text in errors and anchors relative paths. Free it even after a failure. */
int sections_parse(const char *path, const char *text, struct sections *sections,
                   struct problem *problem);
void sections_free(struct sections *sections);

/* Whether the key has been asked for. */
bool section_knows(const struct section *section, const char *key);
/* NULL when absent; borrowed. */
const char *section_text(struct section *section, const char *key);
/* The same for prose, where no-break spaces and direction marks mean something. */
const char *section_verbatim(struct section *section, const char *key);
/* Whether a comment follows the value. */
bool section_commented(const struct section *section, const char *key);
/* Relative to the file's folder; NULL when absent. Free the result. */
char *section_path(struct section *section, const char *key);

/* Each leaves `*value` alone when the key is absent, and returns 0 or -1. */
int section_number(struct section *section, const char *key, double least, double most,
                   double *value, struct problem *problem);
int section_integer(struct section *section, const char *key, long least, long most, long *value,
                    struct problem *problem);
int section_flag(struct section *section, const char *key, bool *value, struct problem *problem);
int section_choice(struct section *section, const char *key, const char *const *names, size_t count,
                   int *value, struct problem *problem);

/* Puts "FILE:LINE: KEY: " before a problem; the header's line if the key is absent. Returns -1. */
int section_blame(const struct section *section, const char *key, struct problem *problem);
/* Fails on the first key that nobody asked for, and names the nearest that somebody did. */
int section_refuse_unknown(const struct section *section, struct problem *problem);
