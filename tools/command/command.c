#include "tools/command/command.h"

#include <assert.h>
#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "model/base/printable.h"

#define COMMANDS_MOST 64
#define OPTIONS_MOST 128
#define MESSAGE_MOST_BYTES 8192

static char invocation[64];

/* A copy of the command's tables, in which an option's `val` is its place plus one. */
static struct poptOption numbered[OPTIONS_MOST];
static size_t numbered_count;

static void complain(const char *label, const char *format, va_list arguments)
{
    char text[MESSAGE_MOST_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    warnx("%s%s", label, make_printable(text));
}

int command_fail(const struct problem *problem)
{
    struct problem shown = *problem;
    warnx("%s", make_printable(shown.text));
    return EXIT_FAILURE;
}

int command_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("", format, arguments);
    va_end(arguments);
    fprintf(stderr, "Try '%s --help'.\n", invocation);
    return EXIT_MISUSED;
}

int command_check_range(const char *option, double value, double least, double most)
{
    if (value >= least && value <= most)
        return 0;
    return command_misuse("--%s must be from %.10g to %.10g", option, least, most);
}

void command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    complain("warning: ", format, arguments);
    va_end(arguments);
}

void command_print_json(json_t *result)
{
    /* JSON may leave DEL and U+0080 to U+009F raw, and terminals obey them. */
    char *text = json_dumps(result, JSON_REAL_PRECISION(15));
    for (const unsigned char *byte = (unsigned char *)text; byte && *byte; byte++) {
        if (*byte == 0x7f)
            fputs("\\u007f", stdout);
        else if (byte[0] == 0xc2 && byte[1] < 0xa0)
            printf("\\u%04x", *++byte);
        else
            putchar(*byte);
    }
    free(text);
    putchar('\n');
    json_decref(result);
}

static void list_commands(FILE *output, const struct command *const *commands)
{
    fprintf(output, "Usage: %s COMMAND [OPTION...]\n\n", invocation);
    for (; *commands; commands++)
        fprintf(output, "  %-10s %s\n", (*commands)->name, (*commands)->summary);
    fprintf(output, "\n'%s COMMAND --help' describes one command.\n", invocation);
}

/* popt keeps the last of a repeated option. With these, that would quietly leave data out. */
static bool chooses_data(const struct poptOption *option)
{
    static const char *const names[] = {"database", "session", "participant", "station",
                                        "table",    "events",  "objects",     "pairs",
                                        "answers",  "state",   "variant",     "without-variant"};
    return (option->argInfo & POPT_ARG_MASK) != POPT_ARG_ARGV &&
           name_find(option->longName, names, COUNT_OF(names)) >= 0;
}

/* popt reads 010 as eight, and a shell loop may well pad a session's number. */
static bool looks_octal(const struct poptOption *option, poptContext parser)
{
    unsigned kind = option->argInfo & POPT_ARG_MASK;
    char *text = poptGetOptArg(parser);
    bool padded = text && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
    free(text);
    return padded && (kind == POPT_ARG_INT || kind == POPT_ARG_LONG || kind == POPT_ARG_LONGLONG);
}

static struct poptOption *number_options(const struct poptOption *table)
{
    size_t first = numbered_count, count = 0;
    while (table && (table[count].longName || table[count].arg))
        count++;
    numbered_count += count + 1;
    assert(numbered_count <= OPTIONS_MOST);
    for (size_t i = 0; i < count; i++) {
        numbered[first + i] = table[i];
        if ((table[i].argInfo & POPT_ARG_MASK) == POPT_ARG_INCLUDE_TABLE)
            numbered[first + i].arg = number_options(table[i].arg);
        else
            numbered[first + i].val = (int)(first + i + 1);
    }
    return &numbered[first];
}

static int parse_and_run(const struct command *command, poptContext parser, const int *wants_help)
{
    int status;
    bool seen[OPTIONS_MOST] = {0};
    while ((status = poptGetNextOpt(parser)) > 0) {
        const struct poptOption *option = &numbered[status - 1];
        if (seen[status - 1] && chooses_data(option))
            return command_misuse("--%s can be given only once", option->longName);
        if (looks_octal(option, parser))
            return command_misuse("--%s takes a number with no leading zero", option->longName);
        seen[status - 1] = true;
    }
    if (status < -1)
        return command_misuse("%s: %s", poptBadOption(parser, 0), poptStrerror(status));
    if (*wants_help) {
        printf("%s\n\n", command->summary);
        poptPrintHelp(parser, stdout, 0);
        return EXIT_SUCCESS;
    }
    const char **operands = poptGetArgs(parser);
    int count = 0;
    while (operands && operands[count])
        count++;
    if (count < command->least_operands)
        return command_misuse("expected %s", command->operands);
    if (operands && count > command->most_operands)
        return command_misuse("unexpected '%s'", operands[command->most_operands]);
    return command->run(count, operands);
}

/* `argv[position]` is the command's name. */
static int run(const struct command *command, int position, int argc, const char **argv)
{
    size_t length = strlen(invocation);
    snprintf(invocation + length, sizeof invocation - length, " %s", command->name);
    const char **arguments = allocate(argc, sizeof *arguments);
    int count = 0;
    arguments[count++] = invocation;
    for (int i = 1; i < argc; i++)
        if (i != position)
            arguments[count++] = argv[i];

    int wants_help = 0;
    const struct poptOption options[] = {
        {NULL, 0, POPT_ARG_INCLUDE_TABLE, number_options(command->options)},
        {"help", 'h', POPT_ARG_NONE, &wants_help, 0, "show this help"},
        POPT_TABLEEND,
    };
    poptContext parser = poptGetContext(NULL, count, arguments, options, POPT_CONTEXT_NO_EXEC);
    char *usage = text_format("%s%s[OPTION...]", command->operands ? command->operands : "",
                              command->operands ? " " : "");
    poptSetOtherOptionHelp(parser, usage);
    int status = parse_and_run(command, parser, &wants_help);
    poptFreeContext(parser);
    free(usage);
    free(arguments);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        warn("standard output");
        return EXIT_FAILURE;
    }
    return status;
}

int command_dispatch(const char *program, const struct command *const *commands, int argc,
                     const char **argv)
{
    snprintf(invocation, sizeof invocation, "%s", program);
    if (argc < 2) {
        list_commands(stderr, commands);
        return EXIT_MISUSED;
    }
    if (argc == 3 && !strcmp(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        list_commands(stdout, commands);
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        printf("%s %s\n", program, affectd_version);
        return EXIT_SUCCESS;
    }

    const char *names[COMMANDS_MOST] = {0};
    size_t count = 0;
    for (; commands[count] && count < COMMANDS_MOST; count++)
        names[count] = commands[count]->name;
    struct problem problem;
    if (argv[1][0] != '-' && name_choose("command", argv[1], names, count, &problem) < 0)
        return command_misuse("%s", problem.text);
    for (int position = 1; position < argc; position++) {
        int index = name_find(argv[position], names, count);
        if (index >= 0)
            return run(commands[index], position, argc, argv);
    }
    return command_misuse("expected a command");
}
