#include "daemon/lib/session/participant.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* What spreadsheets and web pages leave around a code, beyond what iswspace knows. */
static const wchar_t unseen[] = L"\u00a0\u2007\u200b\u200e\u200f\u202f\u2060\ufeff";

static locale_t utf8;

static void load_locale(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static bool is_blank(wchar_t letter)
{
    return iswspace((wint_t)letter) || wcschr(unseen, letter);
}

static int trim(const char *text, bool fold_case, char code[PARTICIPANT_SIZE])
{
    wchar_t letters[4 * PARTICIPANT_SIZE], *first = letters;
    size_t count = mbstowcs(letters, text, sizeof letters / sizeof *letters);
    if (count >= sizeof letters / sizeof *letters)
        return -1;
    while (count && is_blank(letters[count - 1]))
        letters[--count] = 0;
    while (*first && is_blank(*first))
        first++;
    for (wchar_t *letter = first; fold_case && *letter; letter++)
        *letter = (wchar_t)towlower((wint_t)*letter);
    return wcstombs(NULL, first, 0) > PARTICIPANT_MOST_BYTES
               ? -1
               : (int)wcstombs(code, first, PARTICIPANT_SIZE);
}

/* The length of the result, or -1. Codes are UTF-8 whatever the program's own locale. */
static int normalise(const char *text, bool fold_case, char code[PARTICIPANT_SIZE])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_locale);
    locale_t own = uselocale(utf8);
    int length = trim(text, fold_case, code);
    uselocale(own);
    return length;
}

int participant_read(const char *text, char code[PARTICIPANT_SIZE], struct problem *problem)
{
    int length = normalise(text, false, code);
    if (length < 0)
        return problem_set(problem, "a participant's code is at most %d bytes of UTF-8",
                           PARTICIPANT_MOST_BYTES);
    return length ? 0 : problem_set(problem, "the participant's code is empty");
}

bool participants_alike(const char *one, const char *other)
{
    char first[PARTICIPANT_SIZE], second[PARTICIPANT_SIZE];
    if (normalise(one, true, first) < 0 || normalise(other, true, second) < 0)
        return strcmp(one, other) == 0;
    return strcmp(first, second) == 0;
}

json_t *participant_question(const char *code, const char *known, long session)
{
    if (strcmp(code, known) == 0 || !participants_alike(code, known))
        return NULL;
    return json_sprintf("'%s' differs only in case or spaces from '%s' of session %ld: is it the "
                        "same person?",
                        code, known, session);
}
