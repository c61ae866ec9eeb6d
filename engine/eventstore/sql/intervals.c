/* Reading intervals, which are always constants. */
#include "eventstore/sql/parser.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"

#define MAX_INTERVAL_US (10000.0 * 366 * ROUX_US_PER_DAY)
#define INTERVAL_HINT "Write it as in INTERVAL '5 minutes' or INTERVAL '1 day 12 hours'."

/* One of the two is zero. */
typedef struct {
    double us, months;
} Length;

static const struct {
    const char *names;
    Length length;
} units[] = {
    {"microsecond microseconds us", {1, 0}},
    {"millisecond milliseconds ms", {1e3, 0}},
    {"second seconds sec secs s", {1e6, 0}},
    {"minute minutes min mins m", {60e6, 0}},
    {"hour hours hr hrs h", {3600e6, 0}},
    {"day days d", {86400e6, 0}},
    {"week weeks w", {7 * 86400e6, 0}},
    {"month months mon mons", {0, 1}},
    {"quarter quarters", {0, 3}},
    {"year years y", {0, 12}},
};

static const Length *find_unit(const char *text, size_t length)
{
    RouxToken word = {ROUX_TOKEN_WORD, .text = text, .length = length};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (roux_token_is(&word, units[i].names))
            return &units[i].length;
    return NULL;
}

bool roux_is_unit_of_time(const char *text, size_t length)
{
    return find_unit(text, length) != NULL;
}

/* Such as "5 minutes", "1h30m" or "1 day 02:30:00". */
static bool parse_length(const char *at, Length *sum)
{
    static const char *const clock_units[] = {"h", "m", "s"};
    size_t n_colons = 0;
    do {
        at += strspn(at, " ");
        size_t n_digits = strspn(at, G_CSET_DIGITS ".+-");
        double count;
        if (!roux_double_parse(at, n_digits, &count))
            return false;
        at += n_digits + strspn(at + n_digits, " ");
        size_t n_letters = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z);
        bool is_clock = (*at == ':' || n_colons) && n_colons < G_N_ELEMENTS(clock_units);
        const Length *unit =
            is_clock ? find_unit(clock_units[n_colons++], 1) : find_unit(at, n_letters);
        if (!unit)
            return false;
        sum->us += count * unit->us;
        sum->months += count * unit->months;
        at += is_clock ? *at == ':' : n_letters;
    } while (at[strspn(at, " ")]);
    return true;
}

const RouxTerm *roux_term_interval(RouxParser *p, const char *text)
{
    Length length = {0};
    g_autofree char *shown = roux_excerpt(text, strlen(text));
    if (!parse_length(text, &length) ||
        !(fabs(length.us) + fabs(length.months) * 31 * ROUX_US_PER_DAY < MAX_INTERVAL_US))
        return roux_parser_fail(p, p->at - 1, INTERVAL_HINT, "'%s' is not an interval", shown);
    if (length.months && (length.us || length.months < 0 || length.months != floor(length.months)))
        return roux_parser_fail(p, p->at - 1, "Give it in days, such as INTERVAL '45 days'.",
                                "'%s' is not a whole number of months", shown);
    return roux_tree_term(
        p->tree, (RouxTerm){ROUX_TERM_CONSTANT, .n_months = (size_t)length.months,
                            .value = roux_datum_i64(ROUX_DATUM_INTERVAL, llround(length.us)),
                            .kinds = ROUX_KINDS(INTERVAL)});
}

const RouxTerm *roux_term_to_interval(RouxParser *p, const RouxTerm *text)
{
    if (!(text->kinds & ~ROUX_KINDS(INTERVAL)))
        return text;
    if (roux_term_is_constant(text, ROUX_KINDS(TEXT)))
        return roux_term_interval(p, text->value.bytes);
    return roux_parser_fail(p, p->at - 1, "Multiply a number by its unit: n * INTERVAL '1 second'.",
                            "only constant text can be read as an interval");
}

bool roux_term_spells_interval(const RouxTerm *term)
{
    return roux_term_is_constant(term, ROUX_KINDS(TEXT)) &&
           parse_length(term->value.bytes, &(Length){0});
}

void roux_term_refuse_months(RouxParser *p, const RouxTerm *term)
{
    if (term->n_months)
        roux_parser_fail(p, p->at - 1, "Give the interval in days, such as INTERVAL '30 days'.",
                         "months differ in length, so they can only be added to a fixed time, or "
                         "be the width of time_bucket");
}

const RouxTerm *roux_parse_interval(RouxParser *p)
{
    const RouxToken *amount = p->at++;
    g_autofree char *text = amount->kind == ROUX_TOKEN_STRING
                                ? roux_token_unquote(amount)
                                : g_strndup(amount->text, amount->length);
    bool lacks_unit = !text[strspn(text, G_CSET_DIGITS ".+- ")];
    if (!lacks_unit || p->at->kind != ROUX_TOKEN_WORD || !find_unit(p->at->text, p->at->length))
        return roux_term_interval(p, text);
    const RouxToken *unit = p->at++;
    return roux_term_interval(
        p, roux_tree_format(p->tree, "%s %.*s", text, (int)unit->length, unit->text));
}
