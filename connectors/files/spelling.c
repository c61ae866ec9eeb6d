#include "connectors/files/spelling.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/date_format.h"
#include "base/number.h"
#include "base/value.h"

enum { DAY_1600 = -135140, DAY_2200 = 84006 };

static const RouxNumberFormat number_formats[] = {
    {'.', ','}, {'.', ' '}, {'.', '\''}, {',', '.'}, {',', ' '},
};
static const char *const plain_date_formats[] = {
    "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y",      "%b %d, %Y",
    "%b %d %Y", "%d/%b/%Y", "%d%b%Y",   "%A, %b %d, %Y", "%A, %d %b %Y",
};
/* With date_format set these are not tried, since they might contradict it. */
static const char *const ordered_date_formats[] = {
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y",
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
    g_string_free(spellings->plain, true);
    g_string_free(spellings->scratch, true);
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

void roux_trim_found_spaces(const char **text, size_t *length)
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

bool roux_is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && g_ascii_strncasecmp(text, word, length) == 0;
}

bool roux_is_marker(const char *text, size_t length)
{
    static const char *const markers[] = {"NA", "N/A", "#N/A", "null", "NaN", "-"};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        if (roux_is_word(text, length, markers[i]))
            return true;
    }
    return false;
}

bool roux_spelling_parse_date(const RouxSpelling *spelling, const char *text, size_t length,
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
        if (!roux_spelling_parse_date(&spellings->list[reading->spelling], text, length, &written))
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
    if (spellings->trim || reading->is_declared)
        roux_trim_spaces(&text, &length);
    value->type = reading->type;
    value->is_null = length == 0;
    if (value->is_null || read_value(spellings, reading, text, length, value))
        return true;
    RouxFamily family = roux_family_of(reading->type.kind);
    value->is_null = (family == ROUX_FAMILY_NUMBER || family == ROUX_FAMILY_DATE) &&
                     roux_is_marker(text, length);
    return value->is_null;
}

bool roux_spellings_would_fit(const RouxSpellings *spellings, char decimal, RouxType type,
                              const char *text, size_t length)
{
    RouxSpellings trial = *spellings;
    RouxReading reading = {type, 0, true};
    RouxValue value;
    for (size_t i = 0; i < G_N_ELEMENTS(number_formats); i++) {
        trial.list[0].number_format = number_formats[i];
        if (number_formats[i].decimal == decimal &&
            roux_spellings_read(&trial, &reading, text, length, &value))
            return true;
    }
    return false;
}
