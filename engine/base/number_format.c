#include "base/number_format.h"

#include <string.h>

#include "base/value.h"

enum { GROUP_DIGITS = 3 };

typedef struct {
    const char *at, *end;
} Cursor;

static bool is_one_of(const char *text, const char *marks)
{
    return strlen(text) == 1 && strchr(marks, text[0]);
}

bool roux_number_format_make(const char *decimal, const char *thousands, RouxNumberFormat *format,
                             RouxError **err)
{
    if (decimal && !is_one_of(decimal, ".,"))
        return roux_error_set(err, ROUX_ERROR_USAGE, "decimal must be \".\" or \",\"");
    if (thousands && *thousands && !is_one_of(thousands, ",. '_")) {
        return roux_error_set(err, ROUX_ERROR_USAGE,
                              "thousands must be \",\", \".\", \" \", \"'\", \"_\" or \"\"");
    }
    *format = (RouxNumberFormat){.decimal = '.'};
    if (thousands)
        format->thousands = thousands[0];
    if (decimal)
        format->decimal = decimal[0];
    else if (format->thousands == '.')
        format->decimal = ',';
    if (format->decimal == format->thousands)
        return roux_error_set(err, ROUX_ERROR_USAGE, "decimal and thousands must differ");
    return true;
}

size_t roux_space_length(const char *text, size_t length)
{
    if (length >= 1 && text[0] == ' ')
        return 1;
    if (length >= 2 && memcmp(text, "\u00a0", 2) == 0)
        return 2;
    if (length >= 3 && (memcmp(text, "\u202f", 3) == 0 || memcmp(text, "\u2009", 3) == 0))
        return 3;
    return 0;
}

static bool take_char(Cursor *cursor, char wanted)
{
    bool found = cursor->at < cursor->end && *cursor->at == wanted;
    cursor->at += found;
    return found;
}

static bool take_text(Cursor *cursor, const char *wanted)
{
    size_t length = strlen(wanted);
    if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, wanted, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static bool take_thousands_mark(Cursor *cursor, char mark)
{
    if (mark == ' ') {
        size_t length = roux_space_length(cursor->at, (size_t)(cursor->end - cursor->at));
        cursor->at += length;
        return length > 0;
    }
    return mark && (take_char(cursor, mark) || (mark == '\'' && take_text(cursor, "\u2019")));
}

static void copy_sign(Cursor *cursor, GString *plain)
{
    if (take_char(cursor, '-') || take_text(cursor, "\u2212"))
        g_string_append_c(plain, '-');
    else
        take_char(cursor, '+');
}

static size_t copy_digits(Cursor *cursor, GString *plain)
{
    const char *start = cursor->at;
    for (; cursor->at < cursor->end && g_ascii_isdigit(*cursor->at); cursor->at++)
        g_string_append_c(plain, *cursor->at);
    return (size_t)(cursor->at - start);
}

bool roux_number_format_parse(RouxNumberFormat format, const char *text, size_t length,
                              GString *plain)
{
    Cursor cursor = {text, text + length};
    g_string_truncate(plain, 0);
    copy_sign(&cursor, plain);

    const char *first = cursor.at;
    size_t n_whole = copy_digits(&cursor, plain);
    if (n_whole == 0)
        g_string_append_c(plain, '0');
    bool may_be_grouped = n_whole >= 1 && n_whole <= GROUP_DIGITS && *first != '0';
    while (may_be_grouped && take_thousands_mark(&cursor, format.thousands)) {
        if (copy_digits(&cursor, plain) != GROUP_DIGITS)
            return false;
    }

    if (take_char(&cursor, format.decimal)) {
        g_string_append_c(plain, '.');
        if (copy_digits(&cursor, plain) == 0) {
            if (n_whole == 0 || format.decimal != '.')
                return false;
            g_string_append_c(plain, '0');
        }
    } else if (n_whole == 0) {
        return false;
    }

    if (take_char(&cursor, 'e') || take_char(&cursor, 'E')) {
        g_string_append_c(plain, 'e');
        copy_sign(&cursor, plain);
        if (copy_digits(&cursor, plain) == 0)
            return false;
    }
    return cursor.at == cursor.end;
}

void roux_number_format_print(GString *out, RouxNumberFormat format, const RouxValue *value)
{
    size_t start = out->len;
    roux_value_print(out, value);
    start += out->str[start] == '-';
    size_t n_whole = strspn(out->str + start, "0123456789");
    if (out->str[start + n_whole] == '.')
        out->str[start + n_whole] = format.decimal;
    while (format.thousands && n_whole > GROUP_DIGITS) {
        n_whole -= GROUP_DIGITS;
        g_string_insert_c(out, (gssize)(start + n_whole), format.thousands);
    }
}
