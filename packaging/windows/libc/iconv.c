#include "iconv.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* Windows has numbers for these four, but no calls. The last stands for UTF-16 whose first mark gives the order. */
enum { UTF16_LE = 1200, UTF16_BE, UTF32_LE = 12000, UTF32_BE, UTF16_MARKED = 1 };
enum { FIRST_ISO_8859 = 28590, BYTE_ORDER_MARK = 0xfeff, SWAPPED_MARK = 0xfffe };

struct Decoder {
    unsigned page;
};

/* 0 unless the name is the prefix and a number. */
static unsigned number_after(const char *prefix, const char *name) {
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return 0;
    char *end;
    unsigned long number = strtoul(name + strlen(prefix), &end, 10);
    return *end || number > UINT16_MAX ? 0 : (unsigned)number;
}

static unsigned page_named(const char *name) {
    static const struct {
        const char *name;
        unsigned page;
    } PAGES[] = {{"utf8", CP_UTF8},     {"utf16", UTF16_MARKED}, {"utf16le", UTF16_LE},
                 {"utf16be", UTF16_BE}, {"utf32le", UTF32_LE},   {"utf32be", UTF32_BE},
                 {"ascii", 20127},      {"latin1", 28591},       {"latin2", 28592},
                 {"latin9", 28605},     {"macintosh", 10000},    {"koi8r", 20866},
                 {"shiftjis", 932},     {"sjis", 932},           {"gbk", 936},
                 {"gb2312", 936},       {"euckr", 949},          {"big5", 950}};
    char bare[32] = "";
    for (size_t length = 0; *name && length + 1 < sizeof bare; name++)
        if (isalnum((unsigned char)*name))
            bare[length++] = (char)tolower(*name);
    for (size_t i = 0; i < ARRAYSIZE(PAGES); i++)
        if (strcmp(bare, PAGES[i].name) == 0)
            return PAGES[i].page;
    unsigned part = number_after("iso8859", bare);
    unsigned page = part ? FIRST_ISO_8859 + part : number_after("cp", bare) + number_after("windows", bare);
    CPINFO facts;
    return page > CP_THREAD_ACP && GetCPInfo(page, &facts) && facts.MaxCharSize <= 2 ? page : 0;
}

iconv_t iconv_open(const char *to, const char *from) {
    iconv_t decoder = page_named(to) == CP_UTF8 && page_named(from) ? malloc(sizeof *decoder) : NULL;
    if (!decoder)
        return (iconv_t)-1; /* NOLINT(performance-no-int-to-ptr): POSIX asks for this value */
    decoder->page = page_named(from);
    return decoder;
}

int iconv_close(iconv_t decoder) {
    free(decoder);
    return 0;
}

static uint32_t unit_at(unsigned page, const uint8_t *bytes, size_t size) {
    uint32_t unit = 0;
    for (size_t i = 0; i < size; i++)
        unit = unit << 8 | bytes[page == UTF16_BE || page == UTF32_BE ? i : size - 1 - i];
    return unit;
}

/* Of the next character. It may be more than is left. */
static size_t bytes_in_character(unsigned page, const uint8_t *bytes, size_t left) {
    if (page == UTF32_LE || page == UTF32_BE)
        return 4;
    if (page == UTF16_LE || page == UTF16_BE || page == UTF16_MARKED)
        return left >= 2 && IS_HIGH_SURROGATE(unit_at(page, bytes, 2)) ? 4 : 2;
    if (page == CP_UTF8)
        return *bytes < 0xc0 ? 1 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : 4;
    return IsDBCSLeadByteEx(page, *bytes) ? 2 : 1;
}

/* Returns the number of UTF-16's units, or 0 if it is no character. */
static int widen(unsigned page, const uint8_t *bytes, size_t size, wchar_t wide[2]) {
    if (page == UTF16_LE || page == UTF16_BE) {
        for (size_t i = 0; i < size / 2; i++)
            wide[i] = (wchar_t)unit_at(page, bytes + 2 * i, 2);
        return (int)size / 2;
    }
    if (page != UTF32_LE && page != UTF32_BE)
        return MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)bytes, (int)size, wide, 2);
    uint32_t code = unit_at(page, bytes, size);
    wide[0] = (wchar_t)(code < 0x10000 ? code : 0xd7c0 + (code >> 10));
    wide[1] = (wchar_t)(0xdc00 | (code & 0x3ff));
    return code < 0x10000 ? 1 : code <= 0x10ffff ? 2 : 0;
}

static size_t fail(int cause) {
    errno = cause;
    return (size_t)-1;
}

size_t iconv(iconv_t decoder, char **in, size_t *in_left, char **out, size_t *out_left) {
    while (in && *in && *in_left > 0) {
        const uint8_t *bytes = (const uint8_t *)*in;
        size_t size = bytes_in_character(decoder->page, bytes, *in_left);
        if (size > *in_left)
            return fail(EINVAL);
        uint32_t mark = decoder->page == UTF16_MARKED ? unit_at(UTF16_LE, bytes, 2) : 0;
        if (decoder->page == UTF16_MARKED)
            decoder->page = mark == SWAPPED_MARK ? UTF16_BE : UTF16_LE;
        wchar_t wide[2];
        char text[8];
        int length = 0;
        if (mark != BYTE_ORDER_MARK && mark != SWAPPED_MARK) {
            int units = widen(decoder->page, bytes, size, wide);
            if (!units || !(length = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, units, text, sizeof text,
                                                         NULL, NULL)))
                return fail(EILSEQ);
        }
        if ((size_t)length > *out_left)
            return fail(E2BIG);
        *out = mempcpy(*out, text, (size_t)length);
        *out_left -= (size_t)length;
        *in += size;
        *in_left -= size;
    }
    return 0;
}
