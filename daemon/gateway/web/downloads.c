#include "daemon/gateway/web/downloads.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "model/base/memory.h"

#define DOWNLOAD_MOST_SECONDS 600
#define SESSION_MOST_DIGITS 15
#define TABLE_MOST_BYTES 40

/* A report has inline styles and no script. The sandbox keeps it from the operator's routes. */
#define HEADERS                                                                                    \
    "cache-control: no-store\r\n"                                                                  \
    "content-security-policy: sandbox; default-src 'none'; style-src 'unsafe-inline'; "            \
    "img-src data:; frame-ancestors 'none'\r\n"                                                    \
    "content-disposition: %s; filename=\"%s\"\r\n"

/* That connection's, or with NULL a free one. */
static struct download *find(struct download downloads[DOWNLOADS_MOST], const struct lws *wsi)
{
    for (size_t i = 0; i < DOWNLOADS_MOST; i++)
        if (downloads[i].wsi == wsi && (wsi || !downloads[i].child))
            return &downloads[i];
    return NULL;
}

static void release(struct download *download)
{
    if (download->output)
        (void)fclose(download->output);
    if (download->errors)
        (void)fclose(download->errors);
    *download = (struct download){0};
}

static void on_exit_of_child(uv_process_t *child, int64_t status, int signal_number)
{
    struct download *download = child->data;
    uv_close((uv_handle_t *)child, (uv_close_cb)free);
    download->child = NULL;
    download->succeeded = status == 0 && signal_number == 0;
    if (download->wsi)
        lws_callback_on_writable(download->wsi);
    else
        release(download);
}

static FILE *nameless_file(void)
{
    FILE *file = tmpfile();
    if (file)
        fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    return file;
}

static int spawn(struct download *download, uv_loop_t *loop, const char **arguments)
{
    if (!(download->output = nameless_file()) || !(download->errors = nameless_file()))
        return -errno;
    uv_stdio_container_t streams[] = {
        {UV_IGNORE},
        {UV_INHERIT_FD, .data.fd = fileno(download->output)},
        {UV_INHERIT_FD, .data.fd = fileno(download->errors)},
    };
    uv_process_options_t options = {.exit_cb = on_exit_of_child,
                                    .file = arguments[0],
                                    .args = (char **)arguments,
                                    .stdio_count = COUNT_OF(streams),
                                    .stdio = streams};
    download->child = allocate(1, sizeof *download->child);
    download->child->data = download;
    int status = uv_spawn(loop, download->child, &options);
    if (status < 0)
        uv_close((uv_handle_t *)download->child, (uv_close_cb)free);
    return status;
}

static bool made_of(const char *text, const char *characters, size_t most)
{
    size_t size = strspn(text, characters);
    return size > 0 && size <= most && !text[size];
}

int download_begin(struct download downloads[DOWNLOADS_MOST], struct lws *wsi, enum route route,
                   const char *database, uv_loop_t *loop)
{
    char session_buffer[HTTP_PART_MOST_BYTES], table_buffer[HTTP_PART_MOST_BYTES];
    const char *session = http_argument(wsi, "session=", session_buffer, sizeof session_buffer);
    const char *table = http_argument(wsi, "table=", table_buffer, sizeof table_buffer);
    table = *table ? table : "samples";
    /* affectlab would read a leading 0 as octal. */
    if (!made_of(session, "0123456789", SESSION_MOST_DIGITS) || *session == '0' ||
        !made_of(table, "abcdefghijklmnopqrstuvwxyz_", TABLE_MOST_BYTES))
        return http_refuse(wsi, HTTP_STATUS_BAD_REQUEST,
                           "session= takes a session's number, and table= a table's name.");
    struct download *download = find(downloads, NULL);
    if (!download)
        return http_refuse(wsi, HTTP_STATUS_SERVICE_UNAVAILABLE,
                           "Two other files are being made. Try again in a moment.");

    bool csv = route == ROUTE_CSV;
    *download = (struct download){.wsi = wsi, .route = route};
    (void)snprintf(download->file_name, sizeof download->file_name,
                   csv ? "session-%s-%s.csv" : "session-%s.html", session, table);
    char *program = place_path(PLACE_AFFECTLAB);
    const char *arguments[] = {program,
                               csv ? "export" : "report",
                               "--blind",
                               "--database",
                               database,
                               "--session",
                               session,
                               csv ? "--table" : "--out",
                               csv ? table : "/dev/stdout",
                               NULL};
    int status = spawn(download, loop, arguments);
    free(program);
    if (status == 0) {
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, DOWNLOAD_MOST_SECONDS);
        return 0;
    }
    release(download);
    struct problem problem;
    problem_set(&problem, "affectlab cannot be run: %s.", uv_strerror(status));
    return http_refuse(wsi, HTTP_STATUS_INTERNAL_SERVER_ERROR, problem.text);
}

static int send_failure(const struct download *download)
{
    struct problem problem;
    rewind(download->errors);
    size_t size = fread(problem.text, 1, sizeof problem.text - 1, download->errors);
    problem.text[size] = '\0';
    return http_refuse(download->wsi, HTTP_STATUS_CONFLICT,
                       size ? problem.text : "affectlab was stopped.");
}

static int send_output(const struct download *download)
{
    bool csv = download->route == ROUTE_CSV;
    char *path = text_format("/proc/self/fd/%d", fileno(download->output));
    char *headers = text_format(HEADERS, csv ? "attachment" : "inline", download->file_name);
    int status = http_send_file(
        download->wsi, path, csv ? "text/csv; charset=utf-8" : "text/html; charset=utf-8", headers);
    free(headers);
    free(path);
    return status;
}

int download_send(struct download downloads[DOWNLOADS_MOST], struct lws *wsi)
{
    struct download *download = find(downloads, wsi);
    if (!download || download->child)
        return 0;
    int status = download->succeeded ? send_output(download) : send_failure(download);
    release(download);
    return status;
}

void download_cancel(struct download downloads[DOWNLOADS_MOST], const struct lws *wsi)
{
    struct download *download = find(downloads, wsi);
    if (download && download->child) {
        download->wsi = NULL;
        uv_process_kill(download->child, SIGKILL);
    } else if (download) {
        release(download);
    }
}
