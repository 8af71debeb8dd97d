#include "daemon/sources/strap.h"

#include <math.h>

#include "proto/json/fields.h"

#define LOSS_SHOWN_AFTER_S 3 /* the decoder waits so long for late intervals to catch up */

struct gap strap_resume(struct strap *strap, double time)
{
    struct gap gap = {strap->last_time, time, -1, isnan(strap->last_time) ? NULL : strap->pause};
    strap->pause = NULL;
    strap->last_time = time;
    return gap;
}

static struct gap gap_before(struct strap *strap, const struct heart_rate_reading *news,
                             double time)
{
    struct gap pause = strap_resume(strap, time);
    strap->lost_beats += news->lost_beats;
    if (pause.reason || news->lost_beats == 0)
        return pause;
    double end = time - LOSS_SHOWN_AFTER_S;
    return (struct gap){end - (double)news->lost_beats * news->interval_ms[0] / 1000, end,
                        news->lost_beats, "lost beats"};
}

void strap_take(struct strap *strap, struct source *source, const uint8_t *bytes, size_t size,
                double time)
{
    struct heart_rate_reading news;
    strap->packets++;
    if (!heart_rate_decode(&strap->decoder, bytes, size, time, &news)) {
        strap->bad_packets++;
        return;
    }
    if (isnan(news.bpm) && news.interval_count == 0) {
        strap_pause(strap, "no contact");
        source_set_link(source, false, HEART_RATE_NO_CONTACT);
        return;
    }
    struct gap gap = gap_before(strap, &news, time);
    struct reading reading = reading_empty(time);
    reading.sample.value[CHANNEL_HR] = news.bpm;
    for (size_t i = 0; i == 0 || i < news.interval_count; i++) {
        reading.sample.value[CHANNEL_RR] = news.interval_count ? news.interval_ms[i] : NAN;
        source_deliver(source, &reading, i == 0 ? &gap : NULL);
        reading.sample.value[CHANNEL_HR] = NAN;
    }
}

void strap_pause(struct strap *strap, const char *reason)
{
    heart_rate_interrupt(&strap->decoder);
    if (!strap->pause)
        strap->pause = reason;
}

void strap_describe(const struct strap *strap, json_t *description)
{
    enum heart_rate_contact contact = strap->decoder.contact;
    json_object_update_new(description,
                           json_pack("{so so ss sI sI sI}", "contact",
                                     contact == HEART_RATE_CONTACT_UNKNOWN
                                         ? json_null()
                                         : json_boolean(contact == HEART_RATE_CONTACT_ON),
                                     "battery", json_measure(strap->battery), "intervals",
                                     heart_rate_intervals_names[strap->decoder.intervals],
                                     "packets", (json_int_t)strap->packets, "bad_frames",
                                     (json_int_t)strap->bad_packets, "lost_samples",
                                     (json_int_t)strap->lost_beats));
}
