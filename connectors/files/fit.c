/* Which spellings a cell fits. */
#include "connectors/files/fit.h"

#include <string.h>

#include "base/calendar.h"
#include "base/date_format.h"

enum { MIN_DATE_BYTES = 6, MAX_DATE_BYTES = 64 };

static const char *const short_year_formats[] = {
    "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%d-%b-%y", "%d %b %y",
};

/* A quick look at how the text starts rules out most of the formats that are tried unasked. */
static bool may_fit(const char *format, const char *text)
{
    size_t n_digits = 0;
    while (n_digits < strlen("YYYY") && g_ascii_isdigit(text[n_digits]))
        n_digits++;
    if (format[1] == 'b' || format[1] == 'A')
        return n_digits == 0;
    if (format[2] == '%')
        return n_digits <= 2 && g_ascii_isalpha(text[n_digits]);
    return (format[1] == 'Y' ? n_digits == 4 : n_digits == 1 || n_digits == 2) &&
           (format[2] == ' ' ? !g_ascii_isgraph(text[n_digits]) : text[n_digits] == format[2]);
}

static uint32_t date_traits(RouxKind kind)
{
    return (kind == ROUX_DATE ? 0 : ROUX_TRAIT_TIME) |
           (kind == ROUX_TIMESTAMPTZ ? ROUX_TRAIT_ZONE : ROUX_TRAIT_NO_ZONE);
}

static bool has_short_year(const char *text, size_t length)
{
    RouxValue value;
    for (size_t i = 0; i < G_N_ELEMENTS(short_year_formats); i++) {
        if (may_fit(short_year_formats[i], text) &&
            roux_date_format_parse(short_year_formats[i], text, length, &value))
            return true;
    }
    return false;
}

static void fit_dates(const RouxSpellings *spellings, const char *text, size_t length, RouxFit *fit)
{
    if (length < MIN_DATE_BYTES || length > MAX_DATE_BYTES)
        return;
    RouxValue first = {0};
    for (int i = 0; i < spellings->n; i++) {
        const RouxSpelling *spelling = &spellings->list[i];
        RouxValue value;
        if (!spelling->date_format || spelling->is_chosen ||
            !may_fit(spelling->date_format, text) ||
            !roux_spelling_parse_date(spelling, text, length, &value))
            continue;
        if (!fit->spellings)
            first = value;
        fit->spellings |= 1U << i;
        fit->traits |= date_traits(value.type.kind);
        fit->traits |= value.i64 != first.i64 ? ROUX_TRAIT_DISPUTED : 0;
    }
    if (!fit->spellings && has_short_year(text, length))
        fit->traits |= ROUX_TRAIT_SHORT_YEAR;
}

static bool is_unit(const char *at)
{
    return *at == '%' || g_unichar_type(g_utf8_get_char(at)) == G_UNICODE_CURRENCY_SYMBOL;
}

/* Takes one unit or accountant's sign off the ends of the text. Returns its trait, or 0. */
static uint32_t peel(const char **text, size_t *length)
{
    const char *start = *text;
    const char *end = start + *length;
    const char *first = start + (*start == '-' && *length > 1);
    const char *last = g_utf8_find_prev_char(start, end);
    uint32_t trait = is_unit(first) || is_unit(last) ? ROUX_TRAIT_UNIT : ROUX_TRAIT_ODD_SIGN;
    if (is_unit(first)) {
        start = g_utf8_next_char(first);
    } else if (is_unit(last) || *last == '-') {
        end = last;
    } else if (*start == '(' && *last == ')') {
        start++;
        end = last;
    } else {
        return 0;
    }
    *text = start;
    *length = (size_t)(end - start);
    roux_trim_spaces(text, length);
    return trait;
}

/* The trait that keeps $5, (5), 5- or ($5) from being a number; 0 for any other text. */
static uint32_t find_dressing(RouxSpellings *spellings, const char *text, size_t length)
{
    uint32_t traits = 0;
    uint32_t trait = 0;
    while (length > 0 && (trait = peel(&text, &length)) && !(traits & trait)) {
        traits |= trait;
        if (length > 0 && roux_number_fit(spellings, text, length).spellings)
            return traits & ROUX_TRAIT_UNIT ? ROUX_TRAIT_UNIT : traits;
    }
    return 0;
}

static RouxFit fit_unchosen(RouxSpellings *spellings, const char *text, size_t length)
{
    RouxValue value;
    if (length >= strlen("YYYY-MM-DD") && text[4] == '-' && roux_time_parse(text, length, &value))
        return (RouxFit){spellings->iso, date_traits(value.type.kind)};
    RouxFit fit = roux_number_fit(spellings, text, length);
    if (fit.spellings)
        return fit;
    if (roux_is_word(text, length, "true") || roux_is_word(text, length, "false"))
        return (RouxFit){.spellings = spellings->of_family[ROUX_FAMILY_BOOLEAN]};
    if (roux_is_marker(text, length))
        return (RouxFit){.traits = ROUX_TRAIT_MARKER};
    fit_dates(spellings, text, length, &fit);
    if (!fit.spellings)
        fit.traits |= find_dressing(spellings, text, length);
    return fit;
}

RouxFit roux_spellings_fit(RouxSpellings *spellings, const char *text, size_t length)
{
    if (spellings->trim)
        roux_trim_spaces(&text, &length);
    if (length == 0)
        return (RouxFit){.traits = ROUX_TRAIT_MARKER};
    RouxFit fit = fit_unchosen(spellings, text, length);
    RouxValue value;
    if (spellings->has_date_format &&
        roux_spelling_parse_date(&spellings->list[0], text, length, &value)) {
        fit.spellings |= 1;
        fit.traits |= date_traits(value.type.kind);
    }
    return fit;
}
