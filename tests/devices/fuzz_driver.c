/* Any driver, with the clock and the guard behind it. The first byte varies the settings; then
 * come reads, each a delay, a length and that many bytes. A length of 0 reopens the port. */
#include <math.h>
#include <stdlib.h>

#include "daemon/lib/ports/decoder.h"
#include "daemon/lib/ports/plugin.h"
#include "proto/json/fields.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(struct decoder *decoder, double *last_time)
{
    for (const struct decoded *decoded; (decoded = decoder_next(decoder));) {
        const struct sample *sample = &decoded->reading.sample;
        const struct gap *gap = &decoded->gap;
        if (!isfinite(sample->time) || sample->time <= *last_time)
            abort();
        if (gap->reason && (gap->start != *last_time || gap->lost < 1))
            abort();
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            if (isinf(sample->value[channel]))
                abort();
        *last_time = sample->time;
    }
}

static json_t *settings_for(uint8_t variant)
{
    json_t *values = json_object();
    for (const struct affectd_key *key = NULL; (key = plugin_next_key(&affectd_driver, key));)
        json_object_set_new(values, key->name,
                            key->type == AFFECTD_KEY_TEXT ? json_text(key->preset_text)
                                                          : json_real(key->preset));
    if (variant & 4)
        json_object_update_new(values,
                               json_pack("{ss sf sf sf}", "columns", "-,sc,emg_smile", "sc_sensor",
                                         1.0, "emg_smile_input", 2.0, "emg_frown_input", 6.0));
    if (variant & 8)
        json_object_update_new(values,
                               json_pack("{ss sf}", "prefix", "S", "counter_modulus", 16.0));
    return values;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    double now = 0, last_time = -INFINITY;
    json_t *values = settings_for(data[0]);
    struct decoder *decoder = decoder_create(&affectd_driver, values, NULL, NULL);
    json_decref(values);
    enum framing framing = data[0] & 1 ? FRAMING_REPORTS : FRAMING_TEXT;
    if (data[0] & 2)
        decoder_start(decoder, framing, now);
    else
        decoder_join(decoder, framing);
    for (size_t at = 1; at + 2 <= size && at + 2 + data[at + 1] <= size; at += 2 + data[at + 1]) {
        now += data[at] * data[at] / 10000.0;
        while (decoder_due(decoder) <= now)
            decoder_wake(decoder, decoder_due(decoder));
        decoder_feed(decoder, data + at + 2, data[at + 1], now);
        if (data[at + 1] == 0) {
            decoder_stop(decoder, "reopened");
            decoder_start(decoder, framing, now);
        }
    }
    decoder_stop(decoder, "end");
    check(decoder, &last_time);
    decoder_destroy(decoder);
    return 0;
}
