#include "daemon/main/operator_token.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/store/database.h"
#include "model/base/memory.h"
#include "proto/files/output.h"
#include "proto/json/file.h"

#define TOKEN_LEAST_BYTES 16
#define TOKEN_MOST_BYTES 128
#define LINK_SAFE "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"

char *operator_token(const char *path)
{
    struct problem problem;
    size_t size;
    char *token = file_read(path, TOKEN_MOST_BYTES, &size, &problem);
    if (token && strspn(token, LINK_SAFE) >= TOKEN_LEAST_BYTES) {
        token[strspn(token, LINK_SAFE)] = '\0';
        return token;
    }
    free(token);

    char random[UUID_SIZE];
    database_new_uuid(random);
    char *line = text_format("%s\n", random);
    mode_t mask = umask(027);
    unlink(path); /* a link there must not be followed */
    if (output_write(path, line, strlen(line), &problem) < 0)
        log_warning("the console's link will change at the next start: %s", problem.text);
    umask(mask);
    free(line);
    return text_copy(random);
}
