#include "connectors/files/spelling.h"

#include <arpa/inet.h>
#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/date_format.h"
#include "base/number.h"
#include "base/type.h"
#include "base/value.h"

enum {
    PHONE_DIGITS = 8,
    MIN_DATE_BYTES = 6,
    MAX_DATE_BYTES = 64,
    MAX_DOUBLE_DIGITS = 800, /* no double has more */
    DAY_1600 = -135140,
    DAY_2200 = 84006,
};

static const RouxNumberFormat number_formats[] = {
    {'.', ','}, {'.', ' '}, {'.', '\''}, {',', '.'}, {',', ' '},
};
static const char *const plain_date_formats[] = {
    "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y",
};
/* With date_format set these are not tried, since they might contradict it. */
static const char *const ordered_date_formats[] = {
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y",
};
static const char *const short_year_formats[] = {
    "%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%d-%b-%y", "%d %b %y",
};

static void add(RouxSpellings *spellings, RouxSpelling spelling)
{
    uint32_t bit = 1U << spellings->n;
    spellings->list[spellings->n++] = spelling;
    spellings->of_family[spelling.family] |= bit;
    spellings->with_point |= spelling.number_format.decimal == '.' ? bit : 0;
    spellings->iso |= spelling.is_iso ? bit : 0;
}

static void add_numbers(RouxSpellings *spellings, const RouxFileSettings *settings)
{
    RouxSpelling spelling = {.family = ROUX_FAMILY_NUMBER,
                             .number_format = settings->number_format};
    if (settings->format == ROUX_FILE_JSON_LINES) {
        spelling.number_format = (RouxNumberFormat){.decimal = '.'};
        add(spellings, spelling);
        return;
    }
    if (settings->has_thousands) {
        spelling.is_chosen = true;
        add(spellings, spelling);
        /* A space between thousands does not say what the decimal mark is. */
        if (!settings->has_decimal && settings->number_format.thousands == ' ') {
            spelling.number_format.decimal = ',';
            add(spellings, spelling);
        }
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(number_formats); i++) {
        spelling.number_format = number_formats[i];
        if (!settings->has_decimal || number_formats[i].decimal == settings->number_format.decimal)
            add(spellings, spelling);
    }
}

static void add_dates(RouxSpellings *spellings, const char *const *formats, size_t n)
{
    for (size_t i = 0; i < n; i++)
        add(spellings, (RouxSpelling){.family = ROUX_FAMILY_DATE, .date_format = formats[i]});
}

void roux_spellings_init(RouxSpellings *spellings, const RouxFileSettings *settings)
{
    *spellings = (RouxSpellings){.trim = settings->trim,
                                 .has_date_format = settings->date_format != NULL,
                                 .plain = g_string_new(NULL),
                                 .scratch = g_string_new(NULL)};
    RouxSpelling date = {.family = ROUX_FAMILY_DATE};
    if (settings->date_format) {
        date.date_format = settings->date_format;
        date.is_chosen = true;
        add(spellings, date);
    }
    add_numbers(spellings, settings);
    add(spellings, (RouxSpelling){.family = ROUX_FAMILY_BOOLEAN});
    add(spellings,
        (RouxSpelling){.family = ROUX_FAMILY_DATE, .date_format = "%Y-%m-%d", .is_iso = true});
    add_dates(spellings, plain_date_formats, G_N_ELEMENTS(plain_date_formats));
    if (!settings->date_format)
        add_dates(spellings, ordered_date_formats, G_N_ELEMENTS(ordered_date_formats));
}

void roux_spellings_clear(RouxSpellings *spellings)
{
    g_string_free(spellings->plain, TRUE);
    g_string_free(spellings->scratch, TRUE);
}

RouxFamily roux_family_of(RouxKind kind)
{
    switch (kind) {
    case ROUX_BOOLEAN:
        return ROUX_FAMILY_BOOLEAN;
    case ROUX_INTEGER:
    case ROUX_DOUBLE:
    case ROUX_DECIMAL:
        return ROUX_FAMILY_NUMBER;
    case ROUX_DATE:
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        return ROUX_FAMILY_DATE;
    default:
        return ROUX_N_FAMILIES;
    }
}

void roux_trim_spaces(const char **text, size_t *length)
{
    enum { MAX_SPACE_BYTES = 3 };
    size_t n = 0;
    while ((n = *length && **text == '\t' ? 1 : roux_space_length(*text, *length))) {
        *text += n;
        *length -= n;
    }
    for (n = 1; n <= MIN(*length, MAX_SPACE_BYTES); n++) {
        const char *last = *text + *length - n;
        if ((n == 1 && *last == '\t') || roux_space_length(last, n) == n) {
            *length -= n;
            n = 0;
        }
    }
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && g_ascii_strncasecmp(text, word, length) == 0;
}

static bool is_marker(const char *text, size_t length)
{
    static const char *const markers[] = {"NA", "N/A", "#N/A", "null", "NaN", "-"};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        if (is_word(text, length, markers[i]))
            return true;
    }
    return false;
}

static bool is_address(const char *text, size_t length)
{
    char copy[INET_ADDRSTRLEN] = {0};
    struct in_addr address;
    if (length >= sizeof copy)
        return false;
    memcpy(copy, text, length);
    return inet_pton(AF_INET, copy, &address) == 1;
}

/* Leaves the digits of a plain number from the first that is not zero to the last. */
static void keep_significant_digits(GString *number)
{
    size_t n_kept = 0;
    size_t n_significant = 0;
    for (const char *at = number->str; *at && *at != 'e'; at++) {
        if (g_ascii_isdigit(*at) && (n_kept > 0 || *at != '0'))
            number->str[n_kept++] = *at;
        if (*at > '0' && *at <= '9')
            n_significant = n_kept;
    }
    g_string_truncate(number, n_significant);
}

/* Whether the nearest double, printed with as many digits, is the same number. Spoils `plain`. */
static bool survives_double(GString *plain, GString *scratch)
{
    double value = 0;
    if (!roux_double_parse(plain->str, plain->len, &value) || isinf(value))
        return false;
    keep_significant_digits(plain);
    if (plain->len == 0 || (plain->len <= ROUX_DOUBLE_DIGITS && isnormal(value)))
        return true;
    if (plain->len > MAX_DOUBLE_DIGITS)
        return false;
    g_string_printf(scratch, "%.*e", (int)plain->len - 1, value);
    keep_significant_digits(scratch);
    return g_string_equal(plain, scratch);
}

/* Of the number that `spellings->plain` holds, which it spoils. */
static uint32_t number_traits(RouxSpellings *spellings, const char *text, size_t length)
{
    GString *plain = spellings->plain;
    const char *digits = plain->str + (plain->str[0] == '-');
    bool is_whole = !strpbrk(digits, ".e");
    int64_t integer = 0;
    uint32_t traits = 0;
    if ((digits[0] == '0' && g_ascii_isdigit(digits[1])) ||
        (text[0] == '+' && is_whole && plain->len >= PHONE_DIGITS))
        traits |= ROUX_TRAIT_CODE;
    if (is_whole && !roux_integer_parse(plain->str, plain->len, &integer))
        traits |= ROUX_TRAIT_HUGE;
    if (is_address(text, length))
        traits |= ROUX_TRAIT_ADDRESS;
    if (!survives_double(plain, spellings->scratch))
        traits |= ROUX_TRAIT_INEXACT;
    return traits;
}

static void fit_numbers(RouxSpellings *spellings, const char *text, size_t length, RouxFit *fit)
{
    uint32_t numbers = spellings->of_family[ROUX_FAMILY_NUMBER];
    uint32_t fractions = 0;
    uint32_t fitted = 0;
    for (int i = 0; numbers >> i; i++) {
        RouxNumberFormat format = spellings->list[i].number_format;
        if (!(numbers >> i & 1) ||
            !roux_number_format_parse(format, text, length, spellings->plain))
            continue;
        if (strpbrk(spellings->plain->str, ".e")) {
            fractions |= 1U << i;
            fit->traits |=
                format.decimal == '.' ? ROUX_TRAIT_POINT_FRACTION : ROUX_TRAIT_COMMA_FRACTION;
        }
        if (!fitted)
            fit->traits |= number_traits(spellings, text, length);
        fitted |= 1U << i;
    }
    fit->spellings |= fitted;
    if (fractions && fractions != fitted)
        fit->traits |= ROUX_TRAIT_DISPUTED;
}

static bool parse_date(const RouxSpelling *spelling, const char *text, size_t length,
                       RouxValue *value)
{
    if (spelling->is_iso && roux_time_parse(text, length, value))
        return true;
    if (!roux_date_format_parse(spelling->date_format, text, length, value))
        return false;
    if (spelling->is_chosen || spelling->date_format[1] != 'Y')
        return true;
    /* 1234-5-6 is likelier a part's number than a date. */
    int64_t day = value->type.kind == ROUX_DATE ? value->i64 : roux_date_of(value->i64);
    return (day >= DAY_1600 && day < DAY_2200) || day == ROUX_MAX_DAY;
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
        if (roux_date_format_parse(short_year_formats[i], text, length, &value))
            return true;
    }
    return false;
}

static void fit_dates(const RouxSpellings *spellings, const char *text, size_t length, RouxFit *fit)
{
    if (fit->spellings || length < MIN_DATE_BYTES || length > MAX_DATE_BYTES)
        return;
    RouxValue first = {0};
    for (int i = 0; i < spellings->n; i++) {
        const RouxSpelling *spelling = &spellings->list[i];
        RouxValue value;
        if (!spelling->date_format || spelling->is_chosen ||
            !parse_date(spelling, text, length, &value))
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

static bool has_unit(RouxSpellings *spellings, const char *text, size_t length)
{
    const char *end = text + length;
    const char *first = text + (*text == '-' && length > 1);
    const char *last = g_utf8_find_prev_char(text, end);
    if (is_unit(first))
        text = g_utf8_next_char(first);
    else if (is_unit(last))
        end = last;
    else
        return false;
    length = (size_t)(end - text);
    roux_trim_spaces(&text, &length);
    RouxFit fit = {0};
    fit_numbers(spellings, text, length, &fit);
    return fit.spellings != 0;
}

/* The usual number, -?digits[.digits], short enough to be exact, without a leading zero, and with
 * no point that could part thousands. Nothing need be tried to know what it fits. */
static bool fit_usual_number(const RouxSpellings *spellings, const char *text, size_t length,
                             RouxFit *fit)
{
    const char *end = text + length;
    const char *first = text + (*text == '-');
    const char *at = first;
    while (at < end && (unsigned)(*at - '0') <= 9)
        at++;
    ptrdiff_t n_whole = at - first;
    if (length > ROUX_DOUBLE_DIGITS || n_whole == 0 || (n_whole > 1 && *first == '0'))
        return false;
    if (at == end) {
        fit->spellings = spellings->of_family[ROUX_FAMILY_NUMBER];
        return true;
    }
    if (*at != '.' || (end - at == 4 && n_whole <= 3 && *first != '0') || !spellings->with_point)
        return false;
    while (++at < end) {
        if ((unsigned)(*at - '0') > 9)
            return false;
    }
    *fit = (RouxFit){spellings->with_point, ROUX_TRAIT_POINT_FRACTION};
    return true;
}

static RouxFit fit_unchosen(RouxSpellings *spellings, const char *text, size_t length)
{
    RouxFit fit = {0};
    RouxValue value;
    if (fit_usual_number(spellings, text, length, &fit))
        return fit;
    if (roux_time_parse(text, length, &value))
        return (RouxFit){spellings->iso, date_traits(value.type.kind)};
    if (is_word(text, length, "true") || is_word(text, length, "false"))
        return (RouxFit){.spellings = spellings->of_family[ROUX_FAMILY_BOOLEAN]};
    if (is_marker(text, length))
        return (RouxFit){.traits = ROUX_TRAIT_MARKER};
    fit_numbers(spellings, text, length, &fit);
    fit_dates(spellings, text, length, &fit);
    if (!fit.spellings && has_unit(spellings, text, length))
        fit.traits |= ROUX_TRAIT_UNIT;
    return fit;
}

static bool may_have_spaces(const char *text, size_t length)
{
    return length > 0 && ((signed char)text[0] <= ' ' || (signed char)text[length - 1] <= ' ');
}

RouxFit roux_spellings_fit(RouxSpellings *spellings, const char *text, size_t length)
{
    if (spellings->trim && may_have_spaces(text, length))
        roux_trim_spaces(&text, &length);
    if (length == 0)
        return (RouxFit){.traits = ROUX_TRAIT_MARKER};
    RouxFit fit = fit_unchosen(spellings, text, length);
    RouxValue value;
    if (spellings->has_date_format && parse_date(&spellings->list[0], text, length, &value)) {
        fit.spellings |= 1;
        fit.traits |= date_traits(value.type.kind);
    }
    return fit;
}

static bool read_number(RouxSpellings *spellings, const RouxReading *reading, const char *text,
                        size_t length, RouxValue *value)
{
    RouxNumberFormat format = spellings->list[reading->spelling].number_format;
    RouxKind kind = reading->type.kind;
    if (kind == ROUX_INTEGER && roux_integer_parse(text, length, &value->i64))
        return true;
    /* NaN and Infinity are doubles only where the type is declared. */
    bool has_digit = g_ascii_isdigit(text[length - 1]);
    if (kind == ROUX_DOUBLE && (has_digit ? format.decimal == '.' : reading->is_declared) &&
        roux_double_parse(text, length, &value->f64))
        return true;

    GString *plain = spellings->plain;
    GString *exact = g_string_truncate(spellings->scratch, 0);
    if (!roux_number_format_parse(format, text, length, plain))
        return false;
    if (kind == ROUX_DOUBLE)
        return roux_double_parse(plain->str, plain->len, &value->f64) && !isinf(value->f64);
    if (kind == ROUX_INTEGER) {
        RouxType whole = {.kind = ROUX_DECIMAL, .precision = 19};
        return roux_decimal_print(exact, plain->str, plain->len, whole, false) &&
               roux_integer_parse(exact->str, exact->len, &value->i64);
    }
    if (!roux_decimal_print(exact, plain->str, plain->len, reading->type, false))
        return false;
    value->text.bytes = exact->str;
    value->text.length = exact->len;
    return true;
}

static bool read_value(RouxSpellings *spellings, const RouxReading *reading, const char *text,
                       size_t length, RouxValue *value)
{
    RouxFamily family = roux_family_of(reading->type.kind);
    if (family == ROUX_FAMILY_NUMBER)
        return read_number(spellings, reading, text, length, value);
    RouxValue written = roux_value_text(text, length);
    if (family == ROUX_FAMILY_DATE) {
        if (!parse_date(&spellings->list[reading->spelling], text, length, &written))
            return false;
        if (written.type.kind == reading->type.kind) {
            value->i64 = written.i64;
            return true;
        }
    }
    return roux_value_cast(&written, reading->type, spellings->scratch, value, NULL);
}

bool roux_spellings_read(RouxSpellings *spellings, const RouxReading *reading, const char *text,
                         size_t length, RouxValue *value)
{
    if ((spellings->trim || reading->is_declared) && may_have_spaces(text, length))
        roux_trim_spaces(&text, &length);
    value->type = reading->type;
    value->is_null = length == 0;
    if (value->is_null || read_value(spellings, reading, text, length, value))
        return true;
    RouxFamily family = roux_family_of(reading->type.kind);
    value->is_null =
        (family == ROUX_FAMILY_NUMBER || family == ROUX_FAMILY_DATE) && is_marker(text, length);
    return value->is_null;
}
