#include <stdio.h>

#include "daemon/lib/ports/port_list.h"
#include "model/clock/spike_guard.h"
#include "tests/support/unit.h"

static struct port_entry adapter(const char *node, const char *serial, const char *socket)
{
    struct port_entry entry = {.kind = "serial", .usb_id = "0403:6001"};
    snprintf(entry.node, sizeof entry.node, "%s", node);
    snprintf(entry.serial, sizeof entry.serial, "%s", serial);
    snprintf(entry.socket, sizeof entry.socket, "%s", socket);
    return entry;
}

static void a_device_is_known_by_its_socket_or_serial_number(void **state)
{
    (void)state;
    struct port_entry now[] = {adapter("/dev/ttyUSB0", "", "1-2:1.0"),
                               adapter("/dev/ttyUSB1", "", "1-1:1.0"),
                               adapter("/dev/ttyUSB2", "A7", "1-4:1.0")};
    struct port_entry anonymous = adapter("/dev/ttyUSB0", "", "1-1:1.0");
    struct port_entry numbered = adapter("/dev/ttyUSB0", "A7", "1-3:1.0");
    assert_ptr_equal(port_list_find(now, 3, &anonymous), &now[1]);
    assert_ptr_equal(port_list_find(now, 3, &numbered), &now[2]);
}

static void a_twin_is_never_taken_for_the_device(void **state)
{
    (void)state;
    struct port_entry now[] = {adapter("/dev/ttyUSB0", "", "1-2:1.0"),
                               adapter("/dev/ttyUSB1", "0001", "1-5:1.0"),
                               adapter("/dev/ttyUSB2", "0001", "1-6:1.0")};
    struct port_entry anonymous = adapter("/dev/ttyUSB0", "", "1-1:1.0");
    struct port_entry cloned = adapter("/dev/ttyUSB0", "0001", "1-1:1.0");
    assert_null(port_list_find(now, 3, &anonymous));
    assert_null(port_list_find(now, 3, &cloned));
}

static void push(struct spike_guard *guard, int index, double added, struct reading *last)
{
    double pulse = 2000 + 100 * sin(index * 0.25) + added;
    spike_guard_push(guard, &(struct reading){{index / 32.0, {pulse, 5}}, .raw = {pulse}});
    while (spike_guard_next(guard, false, false, last))
        continue;
}

static void ordinary_samples_never_wait(void **state)
{
    (void)state;
    struct reading last = {0};
    struct spike_guard guard = {0};
    for (int i = 0; i < 500; i++) {
        push(&guard, i, 0, &last);
        assert_near(last.sample.time, i / 32.0, 0);
    }
}

static void a_step_passes_and_a_spike_does_not(void **state)
{
    (void)state;
    struct reading last = {0};
    struct spike_guard guard = {0};
    for (int i = 0; i < 400; i++)
        push(&guard, i, i >= 100 && i < 103 ? 4096 : i >= 200 ? 1500 : 0, &last);
    assert_int_equal(guard.blanked, 3);
    assert_near(last.sample.value[CHANNEL_BVP], 3500, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_is_known_by_its_socket_or_serial_number),
        cmocka_unit_test(a_twin_is_never_taken_for_the_device),
        cmocka_unit_test(ordinary_samples_never_wait),
        cmocka_unit_test(a_step_passes_and_a_spike_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
