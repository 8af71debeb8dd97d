#include "model/base/printable.h"

#include <stddef.h>
#include <string.h>

/* 0 unless a whole UTF-8 sequence starts there. */
static size_t sequence_size(const unsigned char *byte)
{
    size_t size = *byte < 0x80 ? 1 : *byte < 0xc2 ? 0 : *byte < 0xe0 ? 2 : *byte < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < size; i++)
        if ((byte[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

static bool is_control(const unsigned char *byte)
{
    return *byte < ' ' || *byte == 0x7f || (byte[0] == 0xc2 && byte[1] < 0xa0);
}

char *make_printable(char *text)
{
    for (unsigned char *byte = (unsigned char *)text; *byte;) {
        size_t size = sequence_size(byte);
        if (size == 0)
            *byte = '?';
        else if (is_control(byte))
            memset(byte, ' ', size);
        byte += size ? size : 1;
    }
    return text;
}

bool is_printable(const char *text)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte;
         byte += sequence_size(byte))
        if (!sequence_size(byte) || is_control(byte))
            return false;
    return true;
}
