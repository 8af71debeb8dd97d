#include "model/signal/quality.h"

#include <stddef.h>

const char *signal_state_name(enum signal_state state)
{
    static const char *const names[SIGNAL_STATE_COUNT] = {
        "good", "settling", "absent", "gap", "flat", "no_contact", "noisy",
    };
    return names[state];
}

static int rank(enum signal_state state)
{
    return state == SIGNAL_ABSENT ? 0 : state == SIGNAL_GOOD ? 3 : state == SIGNAL_SETTLING ? 2 : 1;
}

bool signal_is_better(enum signal_state state, enum signal_state than)
{
    return rank(state) > rank(than);
}

const char *quality_advice(const struct quality *quality)
{
    static const char *const pulse[SIGNAL_STATE_COUNT] = {
        [SIGNAL_GAP] = "pulse samples are being lost: check the cable or the radio link",
        [SIGNAL_FLAT] = "the pulse is a flat line: put the sensor on a finger and check its lead",
        [SIGNAL_NO_CONTACT] = "no pulse is seen: put the sensor on a warm fingertip, not too tight",
        [SIGNAL_NOISY] = "the pulse is noisy: rest the hand, refit the sensor, shade it from light",
    };
    static const char *const skin[SIGNAL_STATE_COUNT] = {
        [SIGNAL_GAP] = "skin samples are being lost: check the cable or the radio link",
        [SIGNAL_FLAT] = "skin conductance is stuck: check the leads and the sensor's range",
        [SIGNAL_NO_CONTACT] = "the skin electrodes have no contact: put both on bare fingers",
        [SIGNAL_NOISY] = "skin conductance is jumping: tighten the electrodes, secure the leads",
    };
    static const char *const worn[SIGNAL_STATE_COUNT] = {
        [SIGNAL_GAP] = "no heartbeats are arriving: check the fit, the battery and the radio link",
        [SIGNAL_NOISY] = "the heartbeats are erratic: wet the strap's electrodes and tighten it",
    };
    if (quality->sc == SIGNAL_NO_CONTACT && pulse[quality->bvp] && quality->bvp != SIGNAL_GAP)
        return "no fingers in the sensor: fit the pulse sensor and both skin electrodes";
    if (quality->inverted)
        return "the pulse is upside down: set invert = yes for this sensor (--invert for a file)";
    if (pulse[quality->bvp])
        return pulse[quality->bvp];
    if (skin[quality->sc])
        return skin[quality->sc];
    return worn[quality->rr] ? worn[quality->rr] : worn[quality->hr];
}
