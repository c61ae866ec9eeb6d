/* CAST and ::. SQLite takes any word for a type, and most for a number, so only these are let by.
 */
#include "eventstore/sql/parser.h"

#define TRUE_WORDS "'true', 't', 'yes', 'y', 'on', '1'"
#define FALSE_WORDS "'false', 'f', 'no', 'n', 'off', '0'"

static const RouxTerm *convert(RouxParser *p, const RouxTerm *term, const char *form,
                               unsigned kinds)
{
    if (kinds & ROUX_NUMBER_KINDS && roux_term_means_time(term))
        return roux_term_refuse_time(p);
    return roux_term_new(
        p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form, ROUX_ARGS(term), .kinds = kinds});
}

static const RouxTerm *to_text(RouxParser *p, const RouxTerm *term)
{
    bool changes_nothing = term->kind == ROUX_TERM_COLUMN && term->kinds == ROUX_KINDS(TEXT);
    return roux_term_new(p, (RouxTerm){changes_nothing ? ROUX_TERM_VENEER : ROUX_TERM_OPERATION,
                                       ROUX_OP_SQLITE, "CAST(? AS text)", ROUX_ARGS(term),
                                       .kinds = ROUX_KINDS(TEXT)});
}

static const RouxTerm *to_boolean(RouxParser *p, const RouxTerm *term)
{
    if (term->kinds == ROUX_KINDS(BOOLEAN))
        return term;
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE,
                                       "CASE WHEN typeof(?) <> 'text' THEN (?) <> 0"
                                       " WHEN lower(?) IN (" TRUE_WORDS ") THEN 1"
                                       " WHEN lower(?) IN (" FALSE_WORDS ") THEN 0 END",
                                       ROUX_ARGS(term, term, term, term),
                                       .kinds = ROUX_KINDS(BOOLEAN)});
}

static const RouxTerm *to_date(RouxParser *p, const RouxTerm *term)
{
    return roux_term_truncate(p, roux_term_text(p, "day"), term);
}

static const struct {
    const char *names;
    const RouxTerm *(*make)(RouxParser *, const RouxTerm *);
    const char *form; /* without `make` */
    unsigned kinds;
} types[] = {
    {"text varchar char character nchar nvarchar clob string uuid", .make = to_text},
    {"boolean bool", .make = to_boolean},
    {"timestamp timestamptz datetime", .make = roux_term_to_time},
    {"date", .make = to_date},
    {"interval", .make = roux_term_to_interval},
    {"integer int bigint smallint tinyint mediumint int2 int4 int8 int64", NULL,
     "CAST(? AS integer)", ROUX_KINDS(INTEGER)},
    {"real double float float4 float8 float64", NULL, "CAST(? AS real)", ROUX_KINDS(DOUBLE)},
    {"numeric decimal", NULL, "CAST(? AS numeric)", ROUX_NUMBER_KINDS},
    {"blob", NULL, "CAST(? AS blob)", ROUX_KINDS(TEXT)},
    {"time", NULL, "time(?)", ROUX_KINDS(TEXT)},
    {"json jsonb", NULL, "json(?)", ROUX_KINDS(TEXT)},
};

/* What may follow a type's first word, and changes nothing. */
static void skip_details(RouxParser *p)
{
    if (roux_parser_sees(p, "precision varying"))
        p->at++;
    if (roux_parser_sees(p, "(") && p->at[1].kind == ROUX_TOKEN_NUMBER)
        p->at = roux_token_after(p->at);
    if (!roux_parser_accept(p, "with time zone"))
        roux_parser_accept(p, "without time zone");
}

static const RouxTerm *parse_type(RouxParser *p, const RouxTerm *term)
{
    const RouxToken *name = roux_parser_peek(p);
    if (name->kind != ROUX_TOKEN_WORD)
        return roux_parser_unexpected(p, "the name of a type");
    p->at++;
    skip_details(p);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (roux_token_is(name, types[i].names))
            return types[i].make ? types[i].make(p, term)
                                 : convert(p, term, types[i].form, types[i].kinds);
    return roux_parser_fail(p, name,
                            "The types are text, integer, double, numeric, boolean, timestamp, "
                            "date, time, interval, json and blob.",
                            "no such type: %.*s", (int)name->length, name->text);
}

const RouxTerm *roux_parse_cast_suffix(RouxParser *p, const RouxTerm *term)
{
    /* Whoever writes n::numeric / 3 wants a fraction, which SQLite's numeric would not give. */
    bool wants_fraction = roux_parser_sees(p, "numeric decimal");
    term = parse_type(p, term);
    return wants_fraction ? convert(p, term, "CAST(? AS real)", ROUX_KINDS(DOUBLE)) : term;
}

const RouxTerm *roux_parse_cast(RouxParser *p)
{
    const RouxTerm *term = roux_parse_expression(p);
    roux_parser_expect(p, "as");
    term = parse_type(p, term);
    roux_parser_expect(p, ")");
    return term;
}
