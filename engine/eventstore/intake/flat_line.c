/* Each reader gives what follows its token, or NULL. The LF after the line stops them all. */
#include "eventstore/intake/flat_line.h"

#include <string.h>

enum { SAFE_DIGITS = 18 }; /* so many cannot overflow */

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static inline bool is_plain(unsigned char byte)
{
    return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
}

/* Sets the top bit of the lowest byte that is not plain, and of none below it. */
static inline uint64_t find_special(uint64_t word)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    return (word | (word - ones * ' ') | ((word ^ ones * '"') - ones) |
            ((word ^ ones * '\\') - ones)) &
           ones * 0x80;
}

static inline const char *skip_plain(const char *at, const char *end)
{
    for (uint64_t word; end - at >= (ptrdiff_t)sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        uint64_t special = find_special(GUINT64_FROM_LE(word));
        if (special)
            return at + __builtin_ctzll(special) / 8;
    }
    while (is_plain((unsigned char)*at))
        at++;
    return at;
}

static inline const char *read_string(const char *at, const char *end, RouxDatum *text)
{
    const char *stop = *at == '"' ? skip_plain(at + 1, end) : NULL;
    if (!stop || *stop != '"')
        return NULL;
    *text = roux_datum_bytes(ROUX_DATUM_TEXT, at + 1, (size_t)(stop - at - 1));
    return stop + 1;
}

/* An exponent is left unread, so its line is refused. */
static inline const char *read_number(const char *start, RouxDatum *number)
{
    const char *digits = start + (*start == '-'), *at = digits;
    uint64_t size = 0;
    for (; is_digit(*at); at++)
        size = size * 10 + (uint64_t)(*at - '0');
    if (at == digits || (*digits == '0' && at > digits + 1))
        return NULL;
    if (*at != '.' && at - digits <= SAFE_DIGITS) {
        *number =
            roux_datum_i64(ROUX_DATUM_INTEGER, *start == '-' ? -(int64_t)size : (int64_t)size);
        return at;
    }
    if (*at == '.' && !is_digit(*++at))
        return NULL;
    while (is_digit(*at))
        at++;
    *number = roux_datum_of_numeral(start, (size_t)(at - start));
    return at;
}

static const char *read_word(const char *at, RouxDatum *value)
{
    const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
    *value = *at == 'n' ? (RouxDatum){0} : roux_datum_i64(ROUX_DATUM_BOOLEAN, *at == 't');
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static inline const char *read_member(const char *at, const char *end, RouxMember *member)
{
    RouxDatum name;
    at = read_string(skip_spaces(at), end, &name);
    if (!at || name.length > ROUX_MAX_FIELD_NAME_BYTES || *(at = skip_spaces(at)) != ':')
        return NULL;
    member->name = name.bytes;
    member->name_length = name.length;
    at = skip_spaces(at + 1);
    if (*at == '"')
        return read_string(at, end, &member->value);
    return *at <= '9' ? read_number(at, &member->value) : read_word(at, &member->value);
}

bool roux_flat_line_read(const char *line, size_t length, RouxJsonEvent *event)
{
    const char *at = line, *end = line + length;
    size_t n = 0;
    for (char before = '{'; *at == before && n < ROUX_MAX_EVENT_FIELDS; before = ',') {
        at = read_member(at + 1, end, &event->members[n++]);
        if (!at)
            return false;
        at = skip_spaces(at);
    }
    event->n = n;
    return n > 0 && *at == '}' && at + 1 + (at[1] == '\r') == end;
}
