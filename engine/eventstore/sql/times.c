/* Working with times. SQLite holds a time as text in one spelling, and an interval as seconds. */
#include "eventstore/sql/parser.h"

#include "base/calendar.h"
#include "base/text.h"
#include "eventstore/query/scalar.h"

static const RouxTerm *read_as_time(RouxParser *p, const RouxTerm *term, RouxTermKind kind)
{
    if (!(term->kinds & ~ROUX_KINDS(TIME)))
        return term;
    if (term->kinds == ROUX_KINDS(INTERVAL))
        return roux_parser_fail(p, p->at - 1, "Add it to a time, or take its seconds with epoch().",
                                "an interval is not a time");
    if (term->kind != ROUX_TERM_CONSTANT)
        return roux_term_new(p, (RouxTerm){kind, ROUX_OP_SQLITE, "roux_time(?)", "?",
                                           ROUX_ARGS(term), .kinds = ROUX_KINDS(TIME)});
    int64_t us;
    if (roux_datum_to_time(term->value, &us))
        return roux_term_i64(p, ROUX_DATUM_TIME, us);
    g_autoptr(GString) text = g_string_new(NULL);
    roux_datum_print(text, term->value);
    g_autofree char *shown = roux_excerpt(text->str, text->len);
    return roux_parser_fail(p, p->at - 1,
                            "Write one as in '2026-01-31T08:00:00Z', or give its epoch seconds.",
                            "'%s' is not a time", shown);
}

const RouxTerm *roux_term_to_time(RouxParser *p, const RouxTerm *term)
{
    return read_as_time(p, term, ROUX_TERM_OPERATION);
}

const RouxTerm *roux_term_as_time(RouxParser *p, const RouxTerm *term)
{
    return read_as_time(p, term, ROUX_TERM_VENEER);
}

/* What gives a term its values, beneath columns, subqueries, min and max. */
static const RouxTerm *source_of(const RouxTerm *term)
{
    for (;;) {
        const RouxRelation *select =
            term->kind == ROUX_TERM_COLUMN ? term->item->relation : term->relation;
        if (term->kind == ROUX_TERM_AGGREGATE && (term->aggregate.kind == ROUX_AGGREGATE_MIN ||
                                                  term->aggregate.kind == ROUX_AGGREGATE_MAX))
            term = term->aggregate.argument;
        else if (select && select->kind == ROUX_RELATION_SELECT && term->kinds == ROUX_KINDS(TEXT))
            term = roux_relation_column(select, term->column)->term;
        else
            return term;
    }
}

static bool is_call_of(const RouxTerm *term, const char *opening)
{
    term = source_of(term);
    return term->kind == ROUX_TERM_OPERATION && g_str_has_prefix(term->form, opening);
}

static bool is_date_call(const RouxTerm *term)
{
    return is_call_of(term, "date(") || is_call_of(term, "datetime(");
}

bool roux_term_means_time(const RouxTerm *term)
{
    const RouxTerm *source = source_of(term);
    int64_t us;
    if (roux_term_is_constant(source, ROUX_KINDS(TEXT)))
        return !roux_scalar_number(source->value).kind && roux_datum_to_time(source->value, &us);
    if (source->kind == ROUX_TERM_COLUMN &&
        roux_relation_column(source->item->relation, source->column)->is_dated)
        return true;
    return term->kinds == ROUX_KINDS(TIME) || is_date_call(term);
}

bool roux_terms_compare_as_times(RouxOp op, const RouxTerm *a, const RouxTerm *b)
{
    if (!is_date_call(a))
        return is_date_call(b) && roux_terms_compare_as_times(op, b, a);
    if (roux_term_is_constant(b, ROUX_KINDS(TEXT)))
        return roux_term_means_time(b);
    /* A date has one spelling, and as text SQLite can index it for a join. */
    bool joins = op == ROUX_OP_EQUAL && a->item && b->item && a->item != b->item;
    return !(joins && is_call_of(a, "date(") && b->kinds == ROUX_KINDS(TEXT));
}

const RouxTerm *roux_term_refuse_time(RouxParser *p)
{
    return roux_parser_fail(p, p->at - 1,
                            "Add or subtract an INTERVAL, round with time_bucket, or take "
                            "epoch(time) for its seconds.",
                            "a time is not a number");
}

/* The 31st becomes the last day of a shorter month. */
static bool add_months(int64_t *us, int64_t n_months)
{
    int64_t day = roux_date_of(*us), moved = 0;
    RouxCivilDate date = roux_date_to_civil(day);
    int64_t month = date.year * 12 + date.month - 1 + n_months;
    date = (RouxCivilDate){(int)(month / 12), (int)(month % 12) + 1, date.day};
    while (date.day && !roux_date_from_civil(date, &moved))
        date.day--;
    *us += (moved - day) * ROUX_US_PER_DAY;
    return date.day > 0;
}

static const RouxTerm *shift(RouxParser *p, RouxOp op, const RouxTerm *time,
                             const RouxTerm *interval)
{
    int sign = op == ROUX_OP_ADD ? 1 : -1;
    if (!roux_term_is_constant(time, ROUX_KINDS(TIME)) || interval->kind != ROUX_TERM_CONSTANT)
        return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, op,
                                           sign > 0 ? "roux_shift(?, ?)" : "roux_shift(?, -(?))",
                                           ROUX_ARGS(time, interval), .kinds = ROUX_KINDS(TIME)});
    int64_t us = time->value.i64 + sign * interval->value.i64;
    if (roux_date_of(us) < ROUX_MIN_DAY || roux_date_of(us) > ROUX_MAX_DAY ||
        !add_months(&us, sign * (int64_t)interval->n_months))
        return roux_parser_fail(p, p->at - 1, NULL, "the time is outside the years 1 to 9999");
    return roux_term_i64(p, ROUX_DATUM_TIME, us);
}

static bool is_timelike(const RouxTerm *term)
{
    return term->kinds & (ROUX_KINDS(TIME) | ROUX_KINDS(TEXT));
}

const RouxTerm *roux_term_time_arithmetic(RouxParser *p, RouxOp op, const RouxTerm *a,
                                          const RouxTerm *b)
{
    bool is_sum = op == ROUX_OP_ADD || op == ROUX_OP_SUBTRACT;
    if (is_sum && b->kinds == ROUX_KINDS(INTERVAL) && a->kinds != b->kinds)
        return shift(p, op, roux_term_to_time(p, a), b);
    if (op == ROUX_OP_ADD && a->kinds == ROUX_KINDS(INTERVAL) && a->kinds != b->kinds)
        return shift(p, op, roux_term_to_time(p, b), a);
    if (!roux_term_means_time(a) && !roux_term_means_time(b))
        return NULL;
    if (!a->kinds || !b->kinds)
        return roux_term_null(p);
    if (op != ROUX_OP_SUBTRACT || !is_timelike(a) || !is_timelike(b))
        return roux_term_refuse_time(p);
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, op, "roux_elapsed(?, ?)",
                                       ROUX_ARGS(roux_term_to_time(p, a), roux_term_to_time(p, b)),
                                       .kinds = ROUX_KINDS(INTERVAL)});
}

static const RouxTerm *round_down(RouxParser *p, const RouxTerm *time, int64_t width_us)
{
    if (roux_term_is_constant(time, ROUX_KINDS(TIME))) {
        int64_t origin = roux_bucket_origin(ROUX_DATUM_TIME, width_us);
        int64_t us = origin + roux_floor_divide(time->value.i64 - origin, width_us) * width_us;
        if (roux_date_of(us) < ROUX_MIN_DAY)
            return roux_parser_fail(p, p->at - 1, NULL, "the time is outside the years 1 to 9999");
        return roux_term_i64(p, ROUX_DATUM_TIME, us);
    }
    const RouxTerm *width = roux_term_i64(p, ROUX_DATUM_INTERVAL, width_us);
    return roux_term_new(p,
                         (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_BUCKET, "roux_time_bucket(?, ?)",
                                    ROUX_ARGS(time, width), .kinds = ROUX_KINDS(TIME)});
}

/* Counted from January of the year 0. SQLite is asked about days, of which there are few. */
static const RouxTerm *round_to_months(RouxParser *p, const RouxTerm *time, size_t n_months)
{
    const RouxTerm *day = round_down(p, time, ROUX_US_PER_DAY);
    if (roux_term_is_constant(day, ROUX_KINDS(TIME))) {
        RouxCivilDate date = roux_date_to_civil(roux_date_of(day->value.i64));
        int64_t us = day->value.i64 - (date.day - 1) * ROUX_US_PER_DAY;
        if (add_months(&us, -((date.year * 12 + date.month - 1) % (int64_t)n_months)))
            return roux_term_i64(p, ROUX_DATUM_TIME, us);
    }
    const char *form = roux_tree_format(
        p->tree,
        "datetime('0000-01-01', ((substr(?, 1, 4) * 12 + substr(?, 6, 2) - 1) / %zu * %zu)"
        " || ' months')",
        n_months, n_months);
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form,
                                       ROUX_ARGS(day, day), .kinds = ROUX_KINDS(TIME)});
}

static const RouxTerm *time_bucket(RouxParser *p, const RouxTerm *width, const RouxTerm *term)
{
    const RouxTerm *time = roux_term_to_time(p, term);
    return width->n_months ? round_to_months(p, time, width->n_months)
                           : round_down(p, time, width->value.i64);
}

const RouxTerm *roux_term_bucket(RouxParser *p, const RouxTerm *width, const RouxTerm *term)
{
    if (roux_term_is_constant(width, ROUX_KINDS(TEXT))) {
        width = roux_term_interval(p, width->value.bytes);
    } else if (roux_term_is_constant(width, ROUX_NUMBER_KINDS) && term->kinds == ROUX_KINDS(TIME)) {
        g_autoptr(GString) seconds = g_string_new(NULL);
        roux_datum_print(seconds, width->value);
        width = roux_term_interval(p, g_string_append(seconds, " seconds")->str);
    }
    RouxDatum zero = roux_datum_i64(
        width->kinds == ROUX_KINDS(INTERVAL) ? ROUX_DATUM_INTERVAL : ROUX_DATUM_INTEGER, 0);
    if (!roux_term_is_constant(width, ROUX_NUMBER_KINDS | ROUX_KINDS(INTERVAL)) ||
        (!width->n_months && roux_datum_compare(width->value, zero) <= 0))
        return roux_parser_fail(p, p->at - 1,
                                "Write time_bucket(INTERVAL '5 minutes', time), or "
                                "histogram(latency_ms, 100).",
                                "a bucket's width must be a constant above zero");
    if (width->kinds == ROUX_KINDS(INTERVAL))
        return time_bucket(p, width, term);
    unsigned kinds = (term->kinds | width->kinds) == ROUX_KINDS(INTEGER) ? ROUX_KINDS(INTEGER)
                                                                         : ROUX_NUMBER_KINDS;
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_BUCKET, "roux_bucket(?, ?)",
                                       ROUX_ARGS(term, width), .kinds = kinds});
}

const RouxTerm *roux_term_truncate(RouxParser *p, const RouxTerm *unit, const RouxTerm *term)
{
    if (!roux_term_is_constant(unit, ROUX_KINDS(TEXT)) ||
        !roux_is_unit_of_time(unit->value.bytes, unit->value.length))
        return roux_parser_fail(p, p->at - 1,
                                "Give 'second', 'minute', 'hour', 'day', 'week', 'month', "
                                "'quarter' or 'year'.",
                                "the first argument of date_trunc is not a unit of time");
    return roux_term_bucket(
        p, roux_term_interval(p, roux_tree_format(p->tree, "1 %s", unit->value.bytes)), term);
}

const RouxTerm *roux_term_epoch(RouxParser *p, const RouxTerm *term)
{
    if (term->kinds != ROUX_KINDS(INTERVAL))
        term = roux_term_arithmetic(p, ROUX_OP_SUBTRACT, roux_term_to_time(p, term),
                                    roux_term_i64(p, ROUX_DATUM_TIME, 0));
    return roux_term_arithmetic(p, ROUX_OP_DIVIDE, term,
                                roux_term_i64(p, ROUX_DATUM_INTERVAL, ROUX_US_PER_SECOND));
}

const RouxTerm *roux_term_part(RouxParser *p, const RouxTerm *unit, const RouxTerm *term)
{
    static const struct {
        const char *names, *form;
        int64_t steady_s; /* for which it stays the same, so that SQLite is asked less often */
    } parts[] = {
        {"year", "(strftime('%Y', ?) + 0)", 86400},
        {"quarter", "((strftime('%m', ?) + 2) / 3)", 86400},
        {"month", "(strftime('%m', ?) + 0)", 86400},
        {"week", "((strftime('%j', ?, '-3 days', 'weekday 4') + 6) / 7)", 86400},
        {"day", "(strftime('%d', ?) + 0)", 86400},
        {"doy dayofyear", "(strftime('%j', ?) + 0)", 86400},
        {"dow dayofweek", "(strftime('%w', ?) + 0)", 86400},
        {"isodow", "((strftime('%w', ?) + 6) % 7 + 1)", 86400},
        {"hour", "(strftime('%H', ?) + 0)", 3600},
        {"minute", "(strftime('%M', ?) + 0)", 60},
        {"second", "(strftime('%S', ?) + 0)", 1},
    };
    RouxDatum name = roux_term_is_constant(unit, ROUX_KINDS(TEXT)) ? unit->value : (RouxDatum){0};
    RouxToken word = {ROUX_TOKEN_WORD, .text = name.length ? name.bytes : "",
                      .length = name.length};
    if (roux_token_is(&word, "epoch"))
        return roux_term_epoch(p, term);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!roux_token_is(&word, parts[i].names))
            continue;
        const RouxTerm *start =
            round_down(p, roux_term_to_time(p, term), parts[i].steady_s * ROUX_US_PER_SECOND);
        return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, parts[i].form,
                                           ROUX_ARGS(start), .kinds = ROUX_KINDS(INTEGER)});
    }
    return roux_parser_fail(p, p->at - 1,
                            "Give year, quarter, month, week, day, doy, dow, isodow, hour, minute, "
                            "second or epoch.",
                            "a time has no such part");
}

const RouxTerm *roux_term_clock(RouxParser *p, const RouxToken *word)
{
    enum { DATE_LENGTH = sizeof "2026-01-31" - 1, TIME_LENGTH = sizeof "08:00:00" - 1 };
    if (!roux_token_is(word, "current_date current_time"))
        return roux_term_i64(p, ROUX_DATUM_TIME, p->host->now_us);
    g_autoptr(GString) now = g_string_new(NULL);
    roux_timestamp_print(now, p->host->now_us, ' ');
    return roux_tree_constant(
        p->tree, roux_token_is(word, "current_date")
                     ? roux_datum_bytes(ROUX_DATUM_TEXT, now->str, DATE_LENGTH)
                     : roux_datum_bytes(ROUX_DATUM_TEXT, now->str + DATE_LENGTH + 1, TIME_LENGTH));
}
