/* A Bluetooth heart-rate sensor. */
#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/ble_link.h"
#include "daemon/sources/strap.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

struct ble_source {
    struct source source;
    struct ble_link *link;
    struct strap strap;
    uv_timer_t timer;
    uv_poll_t *poll; /* while the bus is open */
    bool streaming;  /* packets have come on this connection */
    long connections;
};

static void run(struct ble_source *ble);

static void on_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    run(poll->data);
}

static void on_packet(void *context, const uint8_t *bytes, size_t size)
{
    struct ble_source *ble = context;
    ble->connections += !ble->streaming;
    ble->streaming = true;
    strap_take(&ble->strap, &ble->source, bytes, size, monotonic_now());
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void stop_polling(void *context)
{
    struct ble_source *ble = context;
    if (ble->poll)
        uv_close((uv_handle_t *)ble->poll, free_handle);
    ble->poll = NULL;
}

static void poll_bus(struct ble_source *ble, const struct ble_wait *wait)
{
    if (!ble->poll && wait->descriptor >= 0) {
        ble->poll = allocate(1, sizeof *ble->poll);
        ble->poll->data = ble;
        if (uv_poll_init(ble->timer.loop, ble->poll, wait->descriptor) < 0) {
            free(ble->poll);
            ble->poll = NULL;
        }
    }
    if (ble->poll)
        uv_poll_start(ble->poll, UV_READABLE | (wait->writable ? UV_WRITABLE : 0), on_ready);
}

static void run(struct ble_source *ble)
{
    struct ble_wait wait = ble_link_run(ble->link);
    const struct ble_status *status = ble_link_status(ble->link);
    ble->strap.battery = status->battery;
    if (status->state != BLE_CONNECTED) {
        ble->streaming = false;
        strap_pause(&ble->strap, "disconnected");
    }
    if (!ble->streaming && status->state != BLE_STARTING)
        source_set_link(&ble->source, false, status->reason.text);
    poll_bus(ble, &wait);
    source_timer_at(&ble->timer, on_timer, wait.clock);
}

static void open_ble(struct source *source, uv_loop_t *loop, const struct source_settings *settings)
{
    struct ble_source *ble = (struct ble_source *)source;
    ble->link = ble_link_create(settings, &(struct ble_listener){ble, on_packet, stop_polling});
    ble->strap = STRAP_AT_START;
    uv_timer_init(loop, &ble->timer);
    ble->timer.data = ble;
    uv_timer_start(&ble->timer, on_timer, 0, 0);
}

static void on_closed(uv_handle_t *timer)
{
    struct ble_source *ble = timer->data;
    source_free(&ble->source);
}

static void close_ble(struct source *source)
{
    struct ble_source *ble = (struct ble_source *)source;
    ble_link_destroy(ble->link);
    ble->link = NULL;
    uv_close((uv_handle_t *)&ble->timer, on_closed);
}

static void describe(const struct source *source, json_t *description)
{
    const struct ble_source *ble = (const struct ble_source *)source;
    strap_describe(&ble->strap, description);
    json_object_set_new(description, "channels", channels_describe(HEART_SIGNALS, NAN));
    if (!ble->link)
        return;
    const struct ble_status *status = ble_link_status(ble->link);
    json_object_update_new(
        description, json_pack("{ss so so sI}", "bluetooth", ble_state_names[status->state],
                               "device", json_text(*status->name ? status->name : NULL), "address",
                               json_text(*status->address ? status->address : NULL), "reconnects",
                               (json_int_t)(ble->connections ? ble->connections - 1 : 0)));
}

const struct source_kind ble_kind = {
    .name = "ble",
    .size = sizeof(struct ble_source),
    .open = open_ble,
    .close = close_ble,
    .describe = describe,
};
