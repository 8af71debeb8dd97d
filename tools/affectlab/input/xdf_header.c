#include "tools/affectlab/input/xdf_header.h"

#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define XML_MOST_BYTES (16 << 20)
#define DEPTH_KEPT 5 /* info/desc/channels/channel/label */
#define CHANNEL_PATH "/info/desc/channels/channel"
#define RATE_MOST_HZ 1e6

struct parse {
    struct xdf_header *header;
    char path[256], text[XDF_TEXT_SIZE];
    size_t depth, path_lengths[DEPTH_KEPT];
    char format[XDF_TEXT_SIZE], rate[XDF_TEXT_SIZE], count[XDF_TEXT_SIZE];
    size_t described, capacity;
};

static void start_element(void *context, const char *name, const char **attributes)
{
    (void)attributes;
    struct parse *parse = context;
    *parse->text = '\0';
    if (parse->depth++ >= DEPTH_KEPT)
        return;
    size_t length = parse->path_lengths[parse->depth - 1] = strlen(parse->path);
    snprintf(parse->path + length, sizeof parse->path - length, "/%.40s", name);
    if (strcmp(parse->path, CHANNEL_PATH) != 0 || parse->described > XDF_CHANNELS_MOST)
        return;
    struct xdf_header *header = parse->header;
    header->channels =
        reserve(header->channels, &parse->capacity, parse->described + 1, sizeof *header->channels);
    header->channels[parse->described++] = (struct xdf_channel){0};
}

static void add_text(void *context, const char *text, int size)
{
    struct parse *parse = context;
    size_t length = strlen(parse->text);
    snprintf(parse->text + length, sizeof parse->text - length, "%.*s", size, text);
}

static void end_element(void *context, const char *name)
{
    (void)name;
    struct parse *parse = context;
    if (--parse->depth >= DEPTH_KEPT)
        return;
    struct xdf_header *header = parse->header;
    struct xdf_channel none,
        *channel = parse->described ? &header->channels[parse->described - 1] : &none;
    const struct {
        const char *path;
        char *text;
    } fields[] = {
        {"/info/name", header->name},
        {"/info/type", header->type},
        {"/info/channel_format", parse->format},
        {"/info/nominal_srate", parse->rate},
        {"/info/channel_count", parse->count},
        {CHANNEL_PATH "/label", channel->label},
        {CHANNEL_PATH "/unit", channel->unit},
        {CHANNEL_PATH "/type", channel->type},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strcmp(parse->path, fields[i].path) == 0)
            memcpy(fields[i].text, parse->text, XDF_TEXT_SIZE);
    parse->path[parse->path_lengths[parse->depth]] = '\0';
}

int xdf_header_parse(const char *xml, size_t size, struct xdf_header *header,
                     struct problem *problem)
{
    static const char *const formats[XDF_FORMAT_COUNT] = {"string", "int8",    "int16",   "int32",
                                                          "int64",  "float32", "double64"};
    if (size > XML_MOST_BYTES)
        return problem_set(problem, "a stream's header is over the limit of %d bytes",
                           XML_MOST_BYTES);
    struct parse parse = {header};
    XML_Parser parser = required(XML_ParserCreate(NULL));
    XML_SetUserData(parser, &parse);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    XML_Parse(parser, xml, (int)size, 1);
    enum XML_Error error = XML_GetErrorCode(parser);
    XML_ParserFree(parser);
    if (error != XML_ERROR_NONE)
        return problem_set(problem, "a stream's header is not XML: %s", XML_ErrorString(error));
    int format = name_choose("channel_format", parse.format, formats, XDF_FORMAT_COUNT, problem);
    long count = strtol(parse.count, NULL, 10);
    header->rate_hz = strtod(parse.rate, NULL);
    if (format < 0)
        return -1;
    if (count < 0 || count > XDF_CHANNELS_MOST ||
        !(header->rate_hz >= 0 && header->rate_hz <= RATE_MOST_HZ))
        return problem_set(problem, "a stream may have up to %d channels at up to %g Hz",
                           XDF_CHANNELS_MOST, RATE_MOST_HZ);
    header->format = (enum xdf_format)format;
    header->channel_count = (size_t)count;
    header->channels = reallocate(header->channels, (size_t)count + 1, sizeof *header->channels);
    for (size_t i = parse.described; i <= header->channel_count; i++)
        header->channels[i] = (struct xdf_channel){0};
    return 0;
}
