/* Requests that go to one of a station's sensors. */
#include "daemon/lib/os/monotonic.h"
#include "daemon/requests/operations.h"
#include "daemon/sources/client_source.h"
#include "daemon/station/station.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define CAPTURE_MOST_S 86400

/* NULL once the request has been failed. `none` says why no sensor suits. */
static struct source *choose_sensor(struct request *request,
                                    bool (*suits)(const struct source *source), const char *none)
{
    const struct station *station = request_station(request);
    const char *name = NULL;
    struct problem problem;
    struct source *source =
        field_text(request_body(request), "sensor", REQUEST_NAME_MOST_BYTES, &name, &problem) < 0
            ? NULL
            : sensors_choose(&station->sensors, name, suits, &problem);
    if (!source && problem.text[0])
        request_refuse(request, &problem);
    else if (!source)
        request_fail(request, "forbidden", "station %s %s", station->name, none);
    return source;
}

static void handle_samples(struct request *request)
{
    static const char *const codes[] = {
        [BATCH_MALFORMED] = "bad_request",
        [BATCH_TOO_FAST] = "busy",
        [BATCH_OF_ANOTHER_CLIENT] = "conflict",
    };
    struct source *source = choose_sensor(request, source_is_client,
                                          "takes no samples; for that it needs 'driver = client'");
    if (!source)
        return;
    size_t taken;
    struct problem problem;
    enum batch_verdict verdict =
        client_source_take(source, request_body(request), request_clock(request), &taken, &problem);
    if (verdict == BATCH_TAKEN)
        request_succeed(request, json_pack("{s:I}", "taken", (json_int_t)taken));
    else
        request_fail(request, codes[verdict], "%s", problem.text);
}

static void handle_capture(struct request *request)
{
    double seconds = 0;
    bool reopen = false;
    struct problem problem;
    if (field_require(request_body(request), "seconds", &problem) < 0 ||
        field_number(request_body(request), "seconds", 0, CAPTURE_MOST_S, &seconds, &problem) < 0 ||
        field_flag(request_body(request), "reopen", &reopen, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    struct source *source =
        choose_sensor(request, source_has_bytes, "reads no port, so it has no bytes to capture");
    if (!source)
        return;
    sensors_capture(&request_station(request)->sensors, source,
                    seconds > 0 ? monotonic_now() + seconds : 0);
    json_t *description = source_describe(source);
    if (reopen)
        source_reopen(source);
    request_succeed(request,
                    json_pack("{s:O, s:o}", "driver", json_object_get(description, "driver"),
                              "source", description));
}

const struct operation sensor_operations[] = {
    {"samples", OPERATION_STATION, handle_samples,
     "time packet rr hr bvp sc emg_smile emg_frown now battery sensor"},
    {"capture", OPERATION_OPERATOR | OPERATION_STATION, handle_capture, "seconds reopen sensor"},
    {NULL},
};
