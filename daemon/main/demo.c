#include "daemon/main/demo.h"

#include <errno.h>
#include <math.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/memory.h"

#define CAMERA_PORT 7420
#define GAME_PORT 7421
#define WEB_PORT 7480
#define PORT_STEP 100
#define PORT_TRIES 20
/* Enough for a baseline and a first window, and for the controls to have settled. */
#define HEAD_START_S 60
/* Nothing else happens to this player, so what a visitor does stands out. */
#define PLAYER                                                                                     \
    "driver = sim\nscript = rest\nhead_start = %d\n"                                               \
    "player_effects = distance=-0.1, height=-0.1, coherence=-0.1, fog=0.1"
#define CONTROLS "controls = distance, height, coherence, fog\nfog_tension = rises"
#define HEADING_EVERY 20

static bool port_is_free(int port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool is_free = bind(probe, (struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_free;
}

/* The service may be running on the usual ports. */
static int free_port_offset(void)
{
    for (int offset = 0; offset < PORT_TRIES * PORT_STEP; offset += PORT_STEP)
        if (port_is_free(CAMERA_PORT + offset) && port_is_free(GAME_PORT + offset) &&
            port_is_free(WEB_PORT + offset))
            return offset;
    return 0;
}

static char *temporary_database(struct problem *problem)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = text_format("%s/affectd-XXXXXX", temporary ? temporary : "/tmp"), *path = NULL;
    if (mkdtemp(folder))
        path = text_format("%s/sessions.db", folder);
    else
        problem_set(problem, "%s: %s", folder, strerror(errno));
    free(folder);
    return path;
}

/* The config's syntax would cut such a path short. */
static int check_path(const char *path, struct problem *problem)
{
    if (path && (strpbrk(path, "\r\n") || strstr(path, " ;") || strstr(path, " #")))
        return problem_set(problem, "%s: rename it without a line break, ' ;' or ' #'", path);
    return 0;
}

struct config *demo_config(const struct demo *demo, struct problem *problem)
{
    if (check_path(demo->recording, problem) < 0 || check_path(demo->database, problem) < 0 ||
        check_path(demo->speed, problem) < 0)
        return NULL;
    char *database = demo->database ? text_copy(demo->database) : temporary_database(problem);
    if (!database)
        return NULL;
    char *source = demo->recording ? text_format("driver = replay\nfile = \"%s\"", demo->recording)
                                   : text_format(PLAYER, HEAD_START_S);
    int offset = free_port_offset();
    char *text =
        text_format("[daemon]\ndatabase = \"%s\"\ncamera = tcp://127.0.0.1:%d\n"
                    "game = tcp://127.0.0.1:%d\nweb = 127.0.0.1:%d\nresume_within = 0\n\n"
                    "[station p1]\n%s\nspeed = %s\npublish_estimates = yes\n" CONTROLS "\n",
                    database, CAMERA_PORT + offset, GAME_PORT + offset, WEB_PORT + offset, source,
                    demo->speed ? demo->speed : "1");
    struct config *config = config_parse("(options)", text, problem);
    free(text);
    free(source);
    free(database);
    return config;
}

void demo_introduce(const struct lab *lab)
{
    bool simulated = source_settings_simulated(lab->stations[0]->config->source);
    printf("\n%s Ctrl-C stops it.\n\n",
           simulated ? "A SIMULATED player's body is steering a camera and fog."
                     : "The recording is steering a camera and fog.");
    printf("  Open this  http://%s/demo/%s\n", lab->address[ENDPOINT_WEB],
           strchr(lab->console_link, '?'));
    printf("  Console    %s\n", lab->console_link);
    printf("  Subscribe  nanocat --sub --connect %s --subscribe 'camera/p1 ' --ascii\n",
           lab->address[ENDPOINT_CAMERA]);
    printf("  Status     affectctl --control %s status\n", lab->address[ENDPOINT_CONTROL]);
    printf("  Database   %s\n", lab->database_path);
    fflush(stdout);
}

static void print_number(double value, int width, int decimals)
{
    if (isnan(value))
        printf(" %*s", width, "-");
    else
        printf(" %*.*f", width, decimals, value);
}

void demo_show(const struct lab *lab)
{
    static unsigned lines;
    /* A paused terminal costs lines, not samples. */
    if (poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, 0) == 0)
        return;
    const struct station *station = lab->stations[0];
    const struct update *latest = engine_latest(station->session.engine);
    double tension = NAN;
    for (size_t i = 0; i < latest->estimate_count; i++)
        if (strcmp(latest->estimates[i].state, "tension") == 0)
            tension = logistic(latest->estimates[i].body_part);

    if (lines++ % HEADING_EVERY == 0) {
        printf("\n  time heart bpm skin uS tension");
        for (size_t i = 0; i < latest->camera.count; i++)
            printf(" %9.9s", latest->camera.names[i]);
        printf(" state\n");
    }
    print_number(latest->time, 5, 0);
    print_number(latest->body ? latest->body->heart_rate_bpm : NAN, 9, 1);
    print_number(latest->body ? latest->body->sample.value[CHANNEL_SC] : NAN, 7, 2);
    print_number(tension, 7, 3);
    for (size_t i = 0; i < latest->camera.count; i++)
        print_number(latest->camera.value[i], 9, 3);
    const char *reason;
    enum camera_state state = station_state(station, &reason);
    printf(" %s%s%s\n", camera_state_names[state], reason ? ": " : "", reason ? reason : "");
    fflush(stdout);
}
