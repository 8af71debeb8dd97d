/* A game that does as tests/clients/games.py tells it, through libaffect. */
#include <affect.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double frame_s = 1 / 60.0;

static void say(json_t *fields)
{
    json_dumpf(fields, stdout, 0);
    puts("");
    fflush(stdout);
    json_decref(fields);
}

static void say_reply(void *context, const struct affect_reply *reply)
{
    (void)context;
    char *text = affect_json(reply->message);
    printf("{\"reply\":%s}\n", text);
    affect_free(text);
}

static void event_with_data(struct affect *client, const char *name, double value, json_t *data)
{
    char *text = json_dumps(data, 0);
    affect_event_with(client, name, value, text);
    free(text);
    json_decref(data);
}

static void every_request(struct affect *client, const char *text)
{
    affect_clock(client);
    affect_stations(client);
    event_with_data(client, text, 2.5, json_pack("{s[ibns]}", text, 1, true, text));
    affect_trial_start(client, "a", "near", "{\"level\": 1}");
    affect_trial_end(client, NULL, NULL);
    affect_trial_start(client, "b", NULL, NULL);
    affect_trial_end(client, NULL, "{\"score\": 7}");
    affect_answer(client, "fun", "second", "a", "b");
    affect_rate(client, "fear", 4, "a");
    affect_goal(client, "fun max");
    affect_fix(client, 3, 7, 0.2);
    affect_adapt(client);
    affect_hold(client, true);
    affect_pause(client, false);
    affect_sim_arousal(client, 0.5);
    affect_study_step(client);
    affect_affect(client);
    affect_membership(client);
    affect_predict(client, "hit");
    affect_calibrate(client, 0.5, NAN, 10);
    affect_shown(client, 3, 7, 0.2);
    affect_shown(client, 4, 8, 0.3);
}

static void named_requests(struct affect *client)
{
    const char *const fog[] = {"fog"};
    affect_control_range(client, "fog", 10, 50, 20);
    affect_fix_controls(client, fog, &(double){45}, 1);
    affect_request(client, "event", "{\"name\": \"hit\", \"vaule\": 3}");
}

static void obey(struct affect *client, const char *verb, const char *text)
{
    double number = strtod(text, NULL);
    if (!strcmp(verb, "event"))
        affect_event(client, text);
    for (int i = 0; !strcmp(verb, "burst") && i < number; i++)
        affect_event_with(client, "burst", i, NULL);
    if (!strcmp(verb, "every"))
        every_request(client, text);
    if (!strcmp(verb, "unfit")) {
        event_with_data(client, "large", NAN,
                        json_pack("{so}", "text", json_sprintf("%70000d", 0)));
        affect_fix(client, NAN, 7, 0.2);
    }
    if (!strcmp(verb, "range"))
        affect_range(client, AFFECT_DISTANCE, 20, 60, number);
    if (!strcmp(verb, "fix"))
        affect_fix(client, number, 7, 0.2);
    if (!strcmp(verb, "declare"))
        affect_declare_controls(
            client,
            "{\"height\": {}, \"fog\": {\"low\": 10, \"high\": 40, \"tension\": \"rises\"}}");
    if (!strcmp(verb, "named"))
        named_requests(client);
    if (!strcmp(verb, "fog"))
        affect_shown_controls(client, (const char *const[]){"fog"}, &number, 1);
    if (!strcmp(verb, "input")) {
        affect_input(client, "health", number < 0 ? NAN : number);
        affect_input(client, "deaths", 2);
    }
    const struct affect_signal signals[] = {{"bvp", (double[]){0.5, NAN}},
                                            {"sc", (double[]){4, 4.25}}};
    if (!strcmp(verb, "samples"))
        affect_samples(client, (double[]){1, 2}, 2, signals, 2);
    if (!strcmp(verb, "packet"))
        affect_heart_packet(client, "\x16\x4d\x0a\x03", 4);
    if (!strcmp(verb, "pause")) {
        affect_trial_start(client, NULL, NULL, NULL);
        affect_pause(client, true);
    }
    if (!strcmp(verb, "step"))
        affect_study_step(client);
    if (!strcmp(verb, "begin"))
        affect_study_begin(client, text, false);
    if (!strcmp(verb, "done"))
        affect_study_done(client, text, NULL, "{\"score\": 7}");
    if (!strcmp(verb, "choose"))
        affect_study_answer(client, text, "both");
    if (!strcmp(verb, "freeze"))
        frame_s = 0;
    for (int i = 0; !strcmp(verb, "second") && i < number; i++)
        affect_update(client, 1 / number);
    if (!strcmp(verb, "quit")) {
        say(json_pack("{si}", "unsent", (int)affect_close(client, number)));
        exit(0);
    }
}

/* Ends the text at the first separator, and returns what follows that. */
static char *split(char *text, char separator)
{
    char *at = text ? strchr(text, separator) : NULL;
    if (at)
        *at++ = '\0';
    return at;
}

static bool obey_file(struct affect *client, const char *folder, int number)
{
    char path[4096], order[1024] = "";
    snprintf(path, sizeof path, "%s/%d", folder, number);
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t size = fread(order, 1, sizeof order - 1, file);
    fclose(file);
    const char *text = split(order, ' ');
    if (size > 0 && text)
        obey(client, order, text);
    return true;
}

int main(void)
{
    char *part[6] = {getenv("PUPPET")};
    for (int i = 1; i < 6; i++)
        if (!(part[i] = split(part[i - 1], ',')))
            return 2;
    struct affect *client = affect_open_ports(part[0], part[1], part[2], strtol(part[3], NULL, 10),
                                              strtol(part[4], NULL, 10));
    affect_on_reply(client, say_reply, NULL);
    for (int obeyed = 0;; usleep(1000000 / 60)) {
        obeyed += obey_file(client, part[5], obeyed);
        const struct affect_camera *camera = affect_update(client, frame_s);
        const char *problem = affect_problem(client);
        say(json_pack("{si so? so? ss sf sf so? ss si}", "obeyed", obeyed, "fog",
                      json_real(affect_control(client, "fog")), "tension",
                      json_real(camera->tension), "state", affect_state_name(camera->state),
                      "distance", camera->distance, "blend", camera->blend, "seq",
                      json_real(affect_number(camera->message, "seq")), "problem",
                      problem ? problem : "", "queued", (int)affect_queued(client)));
    }
}
