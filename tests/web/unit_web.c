#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/gateway/web/guard.h"
#include "daemon/gateway/web/outbox.h"
#include "model/base/memory.h"

static const struct web_settings settings = {.address = "0.0.0.0:7480",
                                             .more_hosts = "lab.example  games.example:8443",
                                             .operator_token = "secret"};

static void each_visit_gets_its_verdict(void **state)
{
    (void)state;
    static const struct {
        unsigned status;
        const char *path, *host, *origin, *token;
    } cases[] = {
        {200, "/", "LocalHost:9000", "", ""},
        {200, "/", "[::1]:7480", "http://[::1]:7480", ""},
        {200, "/", "192.0.2.7:7480", "http://192.0.2.7:7480", ""},
        {200, "/", "lab.example:7480", "http://lab.example:7480", ""},
        {200, "/ws/game", "localhost:7480", "https://games.example:8443", ""},
        {403, "/ws/game", "localhost:7480", "https://games.example:8444", ""},
        {403, "/ws/game", "localhost:7480", "http://localhost:8000", ""},
        {403, "/ws/game", "localhost:7480", "null", ""},
        {403, "/", "", "", ""},
        {403, "/", "192.0.2.8:7480", "", ""},
        {403, "/", "localhost.other.example", "", ""},
        {403, "/", "localhost:80@other.example", "", ""},
        {403, "/", "[::1", "", ""},
        {200, "/console/", "localhost", "", "secret"},
        {403, "/console/index.html", "localhost", "", "secre"},
        {403, "/demo", "localhost", "", "secrets"},
        {403, "/ws/monitor", "localhost", "", ""},
        {404, "//console/", "localhost", "", ""},
        {404, "/./console/", "localhost", "", ""},
        {404, "/game/../console/", "localhost", "", ""},
        {404, "/sessions.db", "localhost", "", ""},
        {404, "/ws/other", "localhost", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct visit visit = {cases[i].path,   cases[i].host,
                              cases[i].origin, cases[i].token,
                              "192.0.2.7",     strncmp(cases[i].path, "/ws/", 4) == 0};
        if (guard_judge(&settings, &visit).status != cases[i].status)
            fail_msg("case %zu is not %u", i, cases[i].status);
    }
}

static void an_empty_token_opens_nothing(void **state)
{
    (void)state;
    struct web_settings tokenless = {.address = "127.0.0.1:7480", .operator_token = ""};
    struct visit visit = {"/console/", "localhost", "", "", "127.0.0.1", false};
    assert_int_equal(guard_judge(&tokenless, &visit).status, 403);
}

static bool put(struct outbox *outbox, enum outbox_policy policy, const char *topic, int number)
{
    char text[64];
    return outbox_put(outbox, policy, text, snprintf(text, sizeof text, "%s %d", topic, number));
}

static void assert_letter(const struct letter *letter, const char *text)
{
    assert_int_equal(letter->size, strlen(text));
    assert_memory_equal(letter->text, text, letter->size);
}

static void a_stalled_game_keeps_each_stations_newest_camera(void **state)
{
    (void)state;
    struct outbox outbox = {0};
    for (int i = 0; i < 1000; i++) {
        put(&outbox, OUTBOX_NEWEST_PER_TOPIC, "camera/p10", i);
        put(&outbox, OUTBOX_NEWEST_PER_TOPIC, "camera/p1", i);
    }
    assert_letter(outbox.first, "camera/p10 999");
    assert_letter(outbox.first->next, "camera/p1 999");
    assert_ptr_equal(outbox.first->next, outbox.last);
    outbox_clear(&outbox);
    assert_int_equal(outbox.bytes, 0);
}

static void a_stalled_console_loses_the_oldest_but_replies_are_never_dropped(void **state)
{
    (void)state;
    struct outbox feed = {0}, replies = {0};
    bool accepted = true;
    for (int i = 0; i < 20000; i++) {
        assert_true(put(&feed, OUTBOX_DROP_OLDEST, "sample/p1", i));
        accepted = put(&replies, OUTBOX_KEEP_ALL, "reply", i);
    }
    assert_false(accepted);
    assert_letter(feed.last, "sample/p1 19999");
    assert_letter(replies.first, "reply 0");
    assert_in_range(feed.bytes, OUTBOX_MOST_BYTES / 2, OUTBOX_MOST_BYTES + 128);
    assert_in_range(replies.bytes, OUTBOX_MOST_BYTES / 2, OUTBOX_MOST_BYTES + 128);
    outbox_clear(&feed);
    outbox_clear(&replies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_visit_gets_its_verdict),
        cmocka_unit_test(an_empty_token_opens_nothing),
        cmocka_unit_test(a_stalled_game_keeps_each_stations_newest_camera),
        cmocka_unit_test(a_stalled_console_loses_the_oldest_but_replies_are_never_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
