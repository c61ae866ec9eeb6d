/* Which spellings a number fits, and whether an integer or a double can hold it unchanged. */
#include "connectors/files/fit.h"

#include <arpa/inet.h>
#include <string.h>

#include "base/number.h"
#include "base/precision.h"
#include "base/type.h"

enum { PHONE_DIGITS = 8 };

static bool is_address(const char *text, size_t length)
{
    char copy[INET_ADDRSTRLEN] = {0};
    struct in_addr address;
    if (length >= sizeof copy)
        return false;
    memcpy(copy, text, length);
    return inet_pton(AF_INET, copy, &address) == 1;
}

static bool is_exact_as_double(int64_t integer)
{
    double nearest = (double)integer;
    return nearest < 0x1p63 && (int64_t)nearest == integer;
}

/* Of the text, as `spellings->plain` holds it. Spoils that. */
static uint32_t number_traits(RouxSpellings *spellings, const char *text, size_t length,
                              bool is_whole)
{
    GString *plain = spellings->plain;
    const char *digits = plain->str + (plain->str[0] == '-');
    uint32_t traits = 0;
    if ((digits[0] == '0' && g_ascii_isdigit(digits[1])) ||
        (text[0] == '+' && is_whole && plain->len >= PHONE_DIGITS))
        traits |= ROUX_TRAIT_CODE;
    if (!is_whole)
        return traits | (roux_survives_double(plain, spellings->scratch) ? 0 : ROUX_TRAIT_INEXACT);
    int64_t integer = 0;
    if (!roux_integer_parse(plain->str, plain->len, &integer))
        return traits | ROUX_TRAIT_HUGE;
    if (plain->len < length && is_address(text, length))
        traits |= ROUX_TRAIT_ADDRESS;
    return traits | (is_exact_as_double(integer) ? 0 : ROUX_TRAIT_INEXACT);
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

/* Programs that print an exponent give it a sign or a small letter, or the number a point. */
static bool is_bare_power(const char *text, size_t length)
{
    const char *end = text + length;
    const char *letter = skip_digits(text, end);
    return letter < end && *letter == 'E' && skip_digits(letter + 1, end) == end;
}

static RouxFit try_each_spelling(RouxSpellings *spellings, const char *text, size_t length)
{
    uint32_t numbers = spellings->of_family[ROUX_FAMILY_NUMBER];
    uint32_t fractions = 0;
    RouxFit fit = {0};
    for (int i = 0; numbers >> i; i++) {
        RouxNumberFormat format = spellings->list[i].number_format;
        if (!(numbers >> i & 1) ||
            !roux_number_format_parse(format, text, length, spellings->plain))
            continue;
        bool is_whole = !strpbrk(spellings->plain->str, ".e");
        if (!is_whole) {
            fractions |= 1U << i;
            fit.traits |=
                format.decimal == '.' ? ROUX_TRAIT_POINT_FRACTION : ROUX_TRAIT_COMMA_FRACTION;
        }
        if (!fit.spellings)
            fit.traits |= number_traits(spellings, text, length, is_whole);
        fit.spellings |= 1U << i;
    }
    if (fractions && fractions != fit.spellings)
        fit.traits |= ROUX_TRAIT_DISPUTED;
    if (fractions && is_bare_power(text, length))
        fit.traits |= ROUX_TRAIT_BARE_POWER;
    return fit;
}

/* Most numbers are -?digits[.digits], with no mark that could part thousands, and nothing need be
 * tried to know which spellings they fit. */
RouxFit roux_number_fit(RouxSpellings *spellings, const char *text, size_t length)
{
    const char *end = text + length;
    const char *first = text + (*text == '-');
    const char *mark = skip_digits(first, end);
    bool is_whole = mark == end;
    bool could_part_thousands = end - mark == 4 && mark - first <= 3 && *first != '0';
    if (mark == first ||
        (!is_whole && (*mark != '.' || could_part_thousands || skip_digits(mark + 1, end) < end)))
        return try_each_spelling(spellings, text, length);

    RouxFit fit = {spellings->of_family[ROUX_FAMILY_NUMBER], 0};
    if (!is_whole)
        fit = (RouxFit){spellings->with_point, ROUX_TRAIT_POINT_FRACTION};
    if (!fit.spellings)
        return (RouxFit){0};
    if (length > ROUX_DOUBLE_DIGITS || (*first == '0' && mark - first > 1)) {
        g_string_append_len(g_string_truncate(spellings->plain, 0), text, (gssize)length);
        fit.traits |= number_traits(spellings, text, length, is_whole);
    }
    return fit;
}
