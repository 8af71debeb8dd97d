#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/config/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A slash would let the input name any file or plugin of the machine. */
    char *text = strndup((const char *)data, size);
    for (char *at = text; (at = strchr(at, '/')); at++) {
        if (at > text && at[-1] == ':' && at[1] == '/')
            at++;
        else
            *at = '_';
    }
    struct problem problem = {""};
    struct config *config = config_parse("/nonexistent/fuzz.conf", text, &problem);
    if (config)
        free(config_text_to_store(config, config->stations));
    else if (!strstr(problem.text, "fuzz.conf:"))
        abort();
    config_free(config);
    free(text);
    return 0;
}
