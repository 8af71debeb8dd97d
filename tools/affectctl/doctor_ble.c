#include "tools/affectctl/doctor_ble.h"

#include <math.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/ble_link.h"
#include "drivers/heart_rate.h"
#include "proto/json/fields.h"
#include "tools/command/show.h"

#define SEARCH_S 5.0
#define CONNECT_S 15.0
#define PACKETS_ENOUGH 4 /* a slow heart has beaten by then */
#define BATTERY_LOW 15

static void judge_intervals(struct findings *findings, const char *intervals)
{
    bool none = strcmp(intervals, "none") == 0;
    if (!none && strcmp(intervals, "unusable") != 0) {
        finding(findings, LEVEL_OK, "intervals", "it sends beat intervals%s",
                strcmp(intervals, "milliseconds") == 0 ? ", in milliseconds, which is allowed for"
                                                       : "");
        return;
    }
    finding(findings, LEVEL_WARNING, "intervals", "it sends a heart rate but %s",
            none ? "no beat intervals" : "its intervals are not the heart's, and are left out");
    remedy(findings, "Tension and the hr_ features work. The rr_ features need a chest strap.");
}

void examine_ble_status(struct findings *findings, const json_t *source, const char *reason)
{
    const char *state = text_at(source, "bluetooth", "starting");
    if (reason) {
        bool heard = strcmp(state, "connected") == 0 && number_at(source, "packets") > 0;
        finding(findings, LEVEL_FAULT,
                heard                             ? "contact"
                : strcmp(state, "connected") == 0 ? "silent"
                                                  : state,
                "%s", reason);
    } else {
        finding(findings, LEVEL_OK, "samples", "ble is connected to %s (%s)",
                text_at(source, "device", "a sensor"), text_at(source, "address", "-"));
        judge_intervals(findings, text_at(source, "intervals", "none"));
    }
    double battery = number_at(source, "battery");
    if (!isnan(battery))
        finding(findings, battery <= BATTERY_LOW ? LEVEL_WARNING : LEVEL_OK, "battery",
                "its battery is at %.0f%%", battery);
}

struct listening {
    struct heart_rate_decoder decoder;
    int packets;
    bool beating;
};

static void take_packet(void *context, const uint8_t *bytes, size_t size)
{
    struct listening *listening = context;
    struct heart_rate_reading reading;
    listening->packets++;
    if (heart_rate_decode(&listening->decoder, bytes, size, monotonic_now(), &reading))
        listening->beating = !isnan(reading.bpm) || reading.interval_count > 0;
}

static double patience_s(enum ble_state state)
{
    if (state == BLE_CONNECTING || state == BLE_CONNECTED)
        return CONNECT_S;
    return state == BLE_STARTING || state == BLE_NOT_FOUND || state == BLE_UNCHOSEN ? SEARCH_S : 0;
}

void examine_ble(struct findings *findings, const struct source_settings *settings)
{
    struct listening listening = {0};
    struct ble_link *link =
        ble_link_create(settings, &(struct ble_listener){&listening, take_packet});
    const struct ble_status *status = ble_link_status(link);
    double began = monotonic_now();
    while (listening.packets < PACKETS_ENOUGH &&
           monotonic_now() < began + patience_s(status->state))
        ble_link_block(link, began + patience_s(status->state));
    json_t *source =
        json_pack("{ss si so so so ss}", "bluetooth", ble_state_names[status->state], "packets",
                  listening.packets, "device", json_text(*status->name ? status->name : NULL),
                  "address", json_text(status->address), "battery", json_measure(status->battery),
                  "intervals", heart_rate_intervals_names[listening.decoder.intervals]);
    bool heard = status->state == BLE_CONNECTED && listening.packets > 0;
    examine_ble_status(findings, source,
                       !heard              ? status->reason.text
                       : listening.beating ? NULL
                                           : HEART_RATE_NO_CONTACT);
    json_decref(source);
    ble_link_destroy(link);
}
