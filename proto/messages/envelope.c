#include "proto/messages/envelope.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "proto/json/fields.h"

const char *const envelope_keys[ENVELOPE_KEY_COUNT] = {"v",     "id", "op",    "station",
                                                       "token", "at", "client"};

int envelope_check_size(size_t size, struct problem *problem)
{
    if (size > REQUEST_MOST_BYTES)
        return problem_set(problem, "a request may have at most %d bytes", REQUEST_MOST_BYTES);
    return 0;
}

static bool nests_deeper_than(json_t *value, int depth)
{
    if (!json_is_object(value) && !json_is_array(value))
        return false;
    if (depth == 0)
        return true;
    size_t index;
    const char *key;
    json_t *part;
    json_array_foreach (value, index, part)
        if (nests_deeper_than(part, depth - 1))
            return true;
    json_object_foreach (value, key, part)
        if (nests_deeper_than(part, depth - 1))
            return true;
    return false;
}

static json_t *usable_id(const json_t *request)
{
    json_t *id = json_object_get(request, "id");
    bool short_text = json_is_string(id) && json_string_length(id) <= REQUEST_NAME_MOST_BYTES;
    return short_text || json_is_number(id) ? id : NULL;
}

static int read_id(struct envelope *envelope, struct problem *problem)
{
    const json_t *id = usable_id(envelope->body), *given = json_object_get(envelope->body, "id");
    if (json_is_string(id))
        snprintf(envelope->id, sizeof envelope->id, "%s", json_string_value(id));
    else if (id)
        json_dumpb(id, envelope->id, sizeof envelope->id - 1, JSON_ENCODE_ANY);
    else if (given && !json_is_null(given))
        return problem_set(problem, "'id' must be text of at most %d bytes",
                           REQUEST_NAME_MOST_BYTES);
    return 0;
}

int envelope_read(const char *text, size_t size, struct envelope *envelope, struct problem *problem)
{
    *envelope = (struct envelope){.at = NAN};
    if (envelope_check_size(size, problem) < 0)
        return -1;
    json_error_t error;
    json_t *body = envelope->body = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (!body)
        return problem_set(problem, "not JSON: %s, at byte %d", error.text, error.position);
    if (!json_is_object(body))
        return problem_set(problem, "a request must be a JSON object");
    if (nests_deeper_than(body, REQUEST_DEPTH_MOST))
        return problem_set(problem, "a request may nest at most %d levels deep",
                           REQUEST_DEPTH_MOST);
    const json_t *version = json_object_get(body, "v");
    if (version && json_number_value(version) != PROTOCOL_VERSION)
        return problem_set(problem, "'v' must be %d for this affectd", PROTOCOL_VERSION);
    if (read_id(envelope, problem) < 0 || field_require(body, "op", problem) < 0 ||
        field_text(body, "op", REQUEST_NAME_MOST_BYTES, &envelope->op, problem) < 0 ||
        field_text(body, "station", REQUEST_NAME_MOST_BYTES, &envelope->station, problem) < 0 ||
        field_text(body, "token", REQUEST_NAME_MOST_BYTES, &envelope->token, problem) < 0 ||
        field_text(body, "client", REQUEST_NAME_MOST_BYTES, &envelope->client, problem) < 0)
        return -1;
    return field_number(body, "at", -1e12, 1e12, &envelope->at, problem);
}

int envelope_data(const json_t *body, const json_t **data, struct problem *problem)
{
    const json_t *given = json_object_get(body, "data");
    if (!given || json_is_null(given))
        return 0;
    if (!json_is_object(given) ||
        json_dumpb(given, NULL, 0, JSON_COMPACT) > REQUEST_DATA_MOST_BYTES)
        return problem_set(problem, "'data' must be an object of at most %d bytes",
                           REQUEST_DATA_MOST_BYTES);
    *data = given;
    return 0;
}

bool tokens_match(const char *given, const char *token)
{
    size_t length = token ? strlen(token) : 0;
    if (length == 0 || !given || strlen(given) != length)
        return false;
    unsigned difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)given[i] ^ (unsigned char)token[i];
    return difference == 0;
}

json_t *envelope_fields(const json_t *body)
{
    json_t *fields = json_deep_copy(body);
    for (size_t i = 0; i < ENVELOPE_KEY_COUNT; i++)
        json_object_del(fields, envelope_keys[i]);
    return fields;
}

static char *reply_text(const json_t *request, bool ok, json_t *fields)
{
    json_t *reply =
        json_pack("{s:i, s:O?, s:b}", "v", PROTOCOL_VERSION, "id", usable_id(request), "ok", ok);
    json_object_update_missing(reply, fields);
    char *text = json_dumps(reply, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(reply);
    return text;
}

char *envelope_success(const json_t *request, json_t *fields)
{
    return reply_text(request, true, fields);
}

char *envelope_failure(const json_t *request, const char *code, const char *message)
{
    json_t *fields =
        json_pack("{s:{s:s, s:o}}", "error", "code", code, "message", json_text(message));
    char *text = reply_text(request, false, fields);
    json_decref(fields);
    return text;
}
