#include "proto/messages/camera_message.h"

#include <math.h>
#include <stdio.h>

#include "proto/messages/envelope.h"

#define REASON_MOST_BYTES 400
#define MICRO 1000000
/* Beyond this, millionths no longer fit a double. */
#define PLAIN_MOST 1e9

/* Everything written is bounded: 32 models, 16 controls, short names, a cut reason. */
struct cursor {
    char *at;
};

/* The texts are so short that a call to the C library would cost more than this loop. */
static void put(struct cursor *cursor, const char *text)
{
    char *at = cursor->at;
    while (*text)
        *at++ = *text++;
    cursor->at = at;
}

static void put_digits(struct cursor *cursor, uint64_t value, int least_digits)
{
    char digits[20];
    int count = 0;
    for (; value || count < least_digits; value /= 10)
        digits[count++] = (char)('0' + value % 10);
    char *at = cursor->at;
    while (count)
        *at++ = digits[--count];
    cursor->at = at;
}

/* To six decimals, several times as fast as printf. */
static void put_number(struct cursor *cursor, double value)
{
    if (!isfinite(value)) {
        put(cursor, "null");
        return;
    }
    if (fabs(value) >= PLAIN_MOST) {
        cursor->at += snprintf(cursor->at, 32, "%.15g", value);
        return;
    }
    uint64_t millionths = (uint64_t)(fabs(value) * MICRO + 0.5);
    if (value < 0 && millionths)
        put(cursor, "-");
    put_digits(cursor, millionths / MICRO, 1);
    char *at = cursor->at, *end = at + 2;
    *at++ = '.';
    uint32_t fraction = (uint32_t)(millionths % MICRO);
#pragma GCC unroll 6
    for (uint32_t place = MICRO / 10; place; place /= 10) {
        *at++ = (char)('0' + fraction / place % 10);
        end = at[-1] == '0' ? end : at;
    }
    cursor->at = end;
}

static void put_key(struct cursor *cursor, const char *key)
{
    put(cursor, cursor->at[-1] == '{' ? "\"" : ",\"");
    put(cursor, key);
    put(cursor, "\":");
}

static void put_field(struct cursor *cursor, const char *key, double value)
{
    put_key(cursor, key);
    put_number(cursor, value);
}

/* A reason may quote a path or a device, so all but printable ASCII becomes '?'. */
static void put_text(struct cursor *cursor, const char *key, const char *text)
{
    put_key(cursor, key);
    if (!text) {
        put(cursor, "null");
        return;
    }
    put(cursor, "\"");
    for (size_t i = 0; text[i] && i < REASON_MOST_BYTES; i++) {
        if (text[i] == '"' || text[i] == '\\')
            put(cursor, "\\");
        *cursor->at++ = text[i] >= ' ' && text[i] <= '~' ? text[i] : '?';
    }
    put(cursor, "\"");
}

static void put_controls(struct cursor *cursor, const char *key, const struct camera *camera,
                         const double *values)
{
    put_key(cursor, key);
    put(cursor, "{");
    for (size_t i = 0; i < camera->count; i++)
        put_field(cursor, camera->names[i], values[i]);
    put(cursor, "}");
}

static void put_estimates(struct cursor *cursor, const struct camera_message *message)
{
    put(cursor, ",\"estimates\":{");
    for (size_t i = 0; i < message->estimate_count; i++)
        put_field(cursor, message->estimates[i].state, message->estimates[i].value);
    put(cursor, "},\"gradients\":{");
    for (size_t i = 0; i < message->estimate_count; i++)
        put_controls(cursor, message->estimates[i].state, &message->camera,
                     message->estimates[i].gradient);
    put(cursor, "}");
    for (size_t i = 0; i < message->shared_count; i++) {
        const struct shared_number *shared = &message->shared[i];
        put_key(cursor, shared->key);
        if (shared->is_flag)
            put(cursor, shared->value != 0 ? "true" : "false");
        else
            put_number(cursor, shared->value);
    }
}

static void put_count(struct cursor *cursor, const char *key, uint64_t count)
{
    put_key(cursor, key);
    put_digits(cursor, count, 1);
}

size_t camera_message_write(const struct camera_message *message, char text[CAMERA_MESSAGE_SIZE])
{
    struct cursor cursor = {text};
    put(&cursor, "camera/");
    put(&cursor, message->station);
    put(&cursor, " {");
    put_count(&cursor, "v", PROTOCOL_VERSION);
    put_text(&cursor, "run", message->run);
    put_count(&cursor, "session", (uint64_t)message->session);
    put_count(&cursor, "seq", message->seq);
    put_field(&cursor, "time", message->time);
    put_text(&cursor, "state", camera_state_names[message->state]);
    put_text(&cursor, "reason", message->reason);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        put_field(&cursor, axis_names[axis], camera_axis_value(&message->camera, axis));
    put_field(&cursor, "smoothing", message->camera.smoothing_s);
    put_controls(&cursor, "controls", &message->camera, message->camera.value);
    put_controls(&cursor, "unit", &message->camera, message->camera.unit);
    put_controls(&cursor, "adjustment", &message->camera, message->camera.adjustment);
    put_field(&cursor, "quality", message->quality);
    put_field(&cursor, "age", message->age_s);
    if (message->with_estimates)
        put_estimates(&cursor, message);
    put(&cursor, "}");
    *cursor.at = '\0';
    return (size_t)(cursor.at - text);
}
