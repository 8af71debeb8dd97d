#include "proto/files/table_writer.h"

#include <csv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/memory.h"
#include "model/base/printable.h"

static void put_plain(struct table_writer *writer, const char *text)
{
    if (writer->row_begun)
        putc(writer->separator ? writer->separator : ',', writer->file);
    writer->row_begun = true;
    fputs(text, writer->file);
}

void table_put_text(struct table_writer *writer, const char *text)
{
    if (!text || !*text) {
        put_plain(writer, writer->missing ? writer->missing : "");
        return;
    }
    char first = text[strspn(text, " \t\r\n")];
    char *guarded = text_format("%s%s", first && strchr("=+-@", first) ? "'" : "", text);
    /* A file keeps every character, but a terminal would obey some. */
    text =
        !is_printable(guarded) && isatty(fileno(writer->file)) ? make_printable(guarded) : guarded;
    if (writer->separator == '\t') { /* such files have no quotes */
        put_plain(writer, "");
        for (; *text; text++)
            putc(strchr("\t\r\n", *text) ? ' ' : *text == '"' ? '\'' : *text, writer->file);
        free(guarded);
        return;
    }
    /* A spreadsheet may split at a semicolon or a tab, whatever the file's own separator. */
    if (strpbrk(text, ",;\t\"\r\n")) {
        put_plain(writer, "");
        csv_fwrite(writer->file, text, strlen(text));
    } else {
        put_plain(writer, text);
    }
    free(guarded);
}

void table_put_names(struct table_writer *writer, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_put_text(writer, names[i]);
}

void table_put_number(struct table_writer *writer, double value)
{
    if (!isfinite(value)) {
        table_put_text(writer, NULL);
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == value)
            break;
    }
    put_plain(writer, text);
}

void table_put_numbers(struct table_writer *writer, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_put_number(writer, values[i]);
}

void table_put_rounded(struct table_writer *writer, double value, int digits)
{
    if (!isfinite(value)) {
        table_put_text(writer, NULL);
        return;
    }
    put_plain(writer, "");
    fprintf(writer->file, "%.*g", digits, value);
}

void table_end_row(struct table_writer *writer)
{
    putc('\n', writer->file);
    writer->row_begun = false;
}
