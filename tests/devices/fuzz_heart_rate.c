#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/heart_rate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each packet follows a byte of delay and a byte of length. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct heart_rate_decoder decoder = {0};
    struct heart_rate_reading reading;
    double arrival = 0;
    for (size_t at = 0; at + 2 <= size && at + 2 + data[at + 1] <= size; at += 2 + data[at + 1]) {
        size_t length = data[at + 1];
        uint8_t *packet = memcpy(malloc(length + !length), data + at + 2, length);
        arrival += data[at] / 32.0;
        bool decoded = heart_rate_decode(&decoder, packet, length, arrival, &reading);
        free(packet);
        if (!decoded)
            continue;
        if (reading.bpm < 20 || reading.bpm > 250 || reading.lost_beats < 0 ||
            reading.interval_count > length / 2 || !isfinite(decoder.unit + decoder.behind_s))
            abort();
        for (size_t i = 0; i < reading.interval_count; i++)
            if (!(reading.interval_ms[i] > 90 && reading.interval_ms[i] <= 6000))
                abort();
    }
    return 0;
}
