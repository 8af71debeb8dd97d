/* The first byte chooses an E4 folder or a file, whose format is told from the rest.
 * What is accepted must be storable. */
#include <math.h>
#include <stdint.h>

#include "model/base/memory.h"
#include "tests/data/memory_file.h"
#include "tools/affectlab/input/events.h"
#include "tools/affectlab/input/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *const e4_names[] = {"BVP.csv", "EDA.csv", "tags.csv"};
static char e4_folder[] = P_tmpdir "/affectd-fuzz-XXXXXX";

static void remove_e4_folder(void)
{
    for (size_t i = 0; i < COUNT_OF(e4_names); i++) {
        char *path = text_format("%s/%s", e4_folder, e4_names[i]);
        unlink(path);
        free(path);
    }
    rmdir(e4_folder);
}

/* A folder whose files are all links to `file`. */
static const char *as_e4_folder(const char *file)
{
    static bool made;
    if (!made && (!mkdtemp(e4_folder) || atexit(remove_e4_folder) != 0))
        abort();
    for (size_t i = 0; !made && i < COUNT_OF(e4_names); i++) {
        char *path = text_format("%s/%s", e4_folder, e4_names[i]);
        if (symlink(file, path) != 0)
            abort();
        free(path);
    }
    made = true;
    return e4_folder;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    struct problem problem;
    const char *file = memory_file(bytes + 1, size - 1);
    /* Lets a file through whose channels have no known names. */
    recording_options.chosen[CHANNEL_BVP] = bytes[0] == '9' ? "1" : NULL;
    struct input_file *input = input_read(bytes[0] == '1' ? as_e4_folder(file) : file, &problem);
    struct sample next;
    double previous = -INFINITY;
    while (input && input_next(input, &next, &problem) > 0) {
        if (!(next.time > previous))
            abort();
        previous = next.time;
    }
    if (input)
        input_add_events(input, file, &problem);
    input_close(input);
    return 0;
}
