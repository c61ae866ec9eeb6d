/* Making terms. The kinds that are worked out here tell times from texts in SQLite, and give an
 * empty result its types. */
#include "eventstore/sql/parser.h"

#include <string.h>

#include "eventstore/query/scalar.h"

typedef struct {
    const char *form;
    RouxBinds binds;
} Spelling;

static const Spelling spellings[] = {
    [ROUX_OP_ADD] = {"? + ?", ROUX_BINDS_SUM},
    [ROUX_OP_SUBTRACT] = {"? - ?", ROUX_BINDS_SUM},
    [ROUX_OP_MULTIPLY] = {"? * ?", ROUX_BINDS_PRODUCT},
    [ROUX_OP_DIVIDE] = {"? / ?", ROUX_BINDS_PRODUCT},
    [ROUX_OP_REMAINDER] = {"? % ?", ROUX_BINDS_PRODUCT},
    [ROUX_OP_EQUAL] = {"? = ?", ROUX_BINDS_EQUALITY},
    [ROUX_OP_NOT_EQUAL] = {"? <> ?", ROUX_BINDS_EQUALITY},
    [ROUX_OP_LESS] = {"? < ?", ROUX_BINDS_ORDER},
    [ROUX_OP_AT_MOST] = {"? <= ?", ROUX_BINDS_ORDER},
    [ROUX_OP_GREATER] = {"? > ?", ROUX_BINDS_ORDER},
    [ROUX_OP_AT_LEAST] = {"? >= ?", ROUX_BINDS_ORDER},
    [ROUX_OP_IS] = {"? IS ?", ROUX_BINDS_EQUALITY},
};

const RouxTerm *roux_term_new(RouxParser *p, RouxTerm model)
{
    for (size_t i = 0; i < model.n_args; i++)
        roux_term_refuse_months(p, model.args[i]);
    const RouxTerm *term = roux_tree_term(p->tree, model);
    if (term->size <= ROUX_MAX_TERM_SIZE && term->depth <= ROUX_MAX_TERM_DEPTH)
        return term;
    RouxError *error = NULL;
    bool is_deep = term->depth > ROUX_MAX_TERM_DEPTH;
    roux_error_set(
        &error, ROUX_ERROR_LIMIT,
        "with the columns that it builds on written out, an expression %s more than %d %s",
        is_deep ? "is nested" : "has", is_deep ? ROUX_MAX_TERM_DEPTH : ROUX_MAX_TERM_SIZE,
        is_deep ? "deep" : "operations");
    roux_error_hint(&error, "Simplify it, or have a recipe save a step on the way.");
    return roux_parser_fail_take(p, p->at - 1, error);
}

const RouxTerm *roux_term_null(RouxParser *p)
{
    return roux_tree_constant(p->tree, (RouxDatum){0});
}

const RouxTerm *roux_term_i64(RouxParser *p, RouxDatumKind kind, int64_t value)
{
    return roux_tree_constant(p->tree, roux_datum_i64(kind, value));
}

const RouxTerm *roux_term_text(RouxParser *p, const char *text)
{
    return roux_tree_constant(p->tree, roux_datum_bytes(ROUX_DATUM_TEXT, text, strlen(text)));
}

bool roux_term_is_constant(const RouxTerm *term, unsigned kinds)
{
    return term->kind == ROUX_TERM_CONSTANT && term->kinds & kinds;
}

const char *roux_form_list(RouxParser *p, size_t n, const char *separator)
{
    GString *form = g_string_new(NULL);
    for (size_t i = 0; i < n; i++)
        g_string_append_c(g_string_append(form, i ? separator : ""), '?');
    return roux_tree_own(p->tree, g_string_free(form, false), g_free);
}

unsigned roux_kinds_of_all(const GPtrArray *terms)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < terms->len; i++)
        kinds |= ((const RouxTerm *)terms->pdata[i])->kinds;
    return kinds;
}

static const RouxTerm *predicate(RouxParser *p, RouxTerm model)
{
    model.kind = ROUX_TERM_OPERATION;
    model.kinds = ROUX_KINDS(BOOLEAN);
    return roux_term_new(p, model);
}

const RouxTerm *roux_term_not(RouxParser *p, const RouxTerm *term)
{
    return predicate(
        p,
        (RouxTerm){.op = ROUX_OP_NOT, .form = "NOT ?", .binds = ROUX_BINDS_NOT, ROUX_ARGS(term)});
}

const RouxTerm *roux_term_junction(RouxParser *p, RouxOp op, const GPtrArray *terms)
{
    if (terms->len == 1)
        return terms->pdata[0];
    bool is_and = op == ROUX_OP_AND;
    return predicate(p, (RouxTerm){.op = op,
                                   .form = roux_form_list(p, terms->len, is_and ? " AND " : " OR "),
                                   .binds = is_and ? ROUX_BINDS_AND : ROUX_BINDS_OR,
                                   ROUX_LISTED_ARGS(terms)});
}

static const RouxTerm *align(RouxParser *p, const RouxTerm *term, const RouxTerm *other)
{
    if (other->kinds == ROUX_KINDS(INTERVAL) && roux_term_is_constant(term, ROUX_KINDS(TEXT)))
        return roux_term_to_interval(p, term);
    return other->kinds == ROUX_KINDS(TIME) ? roux_term_as_time(p, term) : term;
}

/* Any number is less than any text, which nobody means by '5 seconds'. */
static void refuse_number_and_interval(RouxParser *p, const RouxTerm *number, const RouxTerm *text)
{
    if (number->kinds && !(number->kinds & ~ROUX_NUMBER_KINDS) && roux_term_spells_interval(text))
        roux_parser_fail(p, p->at - 1,
                         "Give a number, or an INTERVAL, which counts as its seconds.",
                         "a number is compared with text");
}

static bool is_row(const RouxTerm *term)
{
    return term->kind == ROUX_TERM_SYNTAX && g_str_has_prefix(term->form, "(?, ");
}

static bool are_like_rows(const RouxTerm *a, const RouxTerm *b)
{
    return is_row(a) && is_row(b) && a->n_args == b->n_args;
}

/* Written out, as the query engine has no row values. */
static const RouxTerm *match_rows(RouxParser *p, RouxOp op, const RouxTerm *a, const RouxTerm *b)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    for (size_t i = 0; i < a->n_args; i++)
        g_ptr_array_add(tests, (RouxTerm *)roux_term_compare(p, op, a->args[i], b->args[i]));
    return roux_term_junction(p, op == ROUX_OP_NOT_EQUAL ? ROUX_OP_OR : ROUX_OP_AND, tests);
}

/* SQLite converts what is compared with a CAST to the type of that, but no column to text. */
static bool converts(const RouxTerm *cast, const RouxTerm *other)
{
    unsigned strangers = ROUX_KINDS(TEXT);
    if (cast->kinds == ROUX_KINDS(TEXT))
        strangers = other->kind == ROUX_TERM_COLUMN ? 0 : ROUX_NUMBER_KINDS;
    return cast->kind == ROUX_TERM_OPERATION && g_str_has_prefix(cast->form, "CAST(") &&
           other->kinds & strangers;
}

const RouxTerm *roux_term_compare(RouxParser *p, RouxOp op, const RouxTerm *a, const RouxTerm *b)
{
    /* So that WHERE 1 = 0, by which Roux asks for a query's columns, scans nothing. */
    if (op == ROUX_OP_EQUAL && roux_term_is_constant(a, ROUX_KINDS(INTEGER)) &&
        roux_term_is_constant(b, ROUX_KINDS(INTEGER)))
        return roux_term_i64(p, ROUX_DATUM_BOOLEAN, a == b);
    if (op >= ROUX_OP_LESS && op <= ROUX_OP_AT_LEAST) {
        refuse_number_and_interval(p, a, b);
        refuse_number_and_interval(p, b, a);
    } else if (are_like_rows(a, b)) {
        return match_rows(p, op, a, b);
    }
    if (roux_terms_compare_as_times(op, a, b)) {
        a = roux_term_to_time(p, a);
        b = roux_term_to_time(p, b);
    }
    return predicate(p, (RouxTerm){.op = converts(a, b) || converts(b, a) ? ROUX_OP_SQLITE : op,
                                   .form = spellings[op].form,
                                   .binds = spellings[op].binds,
                                   ROUX_ARGS(align(p, a, b), align(p, b, a))});
}

/* Whether an IN means more than its spelling says, and is short enough to become an OR. */
static bool needs_writing_out(const RouxTerm *const *args, size_t n_args)
{
    enum { MAX_ITEMS = 200 };
    bool needs = false;
    for (size_t i = 1; i < n_args; i++)
        needs |= are_like_rows(args[0], args[i]) ||
                 roux_terms_compare_as_times(ROUX_OP_IN, args[0], args[i]);
    return needs && n_args - 1 <= MAX_ITEMS;
}

const RouxTerm *roux_term_in(RouxParser *p, GPtrArray *terms)
{
    if (terms->len == 1)
        return roux_term_i64(p, ROUX_DATUM_BOOLEAN, false);
    const RouxTerm **args = (const RouxTerm **)terms->pdata;
    if (needs_writing_out(args, terms->len)) {
        const RouxTerm *sought = g_ptr_array_steal_index(terms, 0);
        for (size_t i = 0; i < terms->len; i++)
            args[i] = roux_term_compare(p, ROUX_OP_EQUAL, sought, args[i]);
        return roux_term_junction(p, ROUX_OP_OR, terms);
    }
    args[0] = align(p, args[0], args[1]);
    for (size_t i = 1; i < terms->len; i++)
        args[i] = align(p, args[i], args[0]);
    const char *form =
        roux_tree_format(p->tree, "? IN (%s)", roux_form_list(p, terms->len - 1, ", "));
    return predicate(p, (RouxTerm){.op = ROUX_OP_IN,
                                   .form = form,
                                   .binds = ROUX_BINDS_EQUALITY,
                                   ROUX_LISTED_ARGS(terms)});
}

static unsigned kinds_of_arithmetic(RouxOp op, unsigned a, unsigned b)
{
    bool adds = a == b && (op == ROUX_OP_ADD || op == ROUX_OP_SUBTRACT);
    bool scales = op == ROUX_OP_MULTIPLY && MIN(a, b) == ROUX_KINDS(INTEGER);
    if (MAX(a, b) == ROUX_KINDS(INTERVAL))
        return adds || scales ? ROUX_KINDS(INTERVAL) : ROUX_KINDS(DOUBLE);
    if (a == ROUX_KINDS(DOUBLE) || b == ROUX_KINDS(DOUBLE))
        return ROUX_KINDS(DOUBLE);
    bool is_whole = !((a | b) & ~(ROUX_KINDS(INTEGER) | ROUX_KINDS(BOOLEAN)));
    return is_whole ? ROUX_KINDS(INTEGER) : ROUX_NUMBER_KINDS;
}

/* Left to itself, SQLite would take any text for a number. */
static const RouxTerm *as_number(RouxParser *p, const RouxTerm *term)
{
    if (!(term->kinds & (ROUX_KINDS(TEXT) | ROUX_KINDS(LIST))))
        return term;
    return roux_term_new(p, (RouxTerm){ROUX_TERM_VENEER, .form = "roux_number(?)", ROUX_ARGS(term),
                                       .kinds = term->kinds});
}

const RouxTerm *roux_term_arithmetic(RouxParser *p, RouxOp op, const RouxTerm *a, const RouxTerm *b)
{
    const RouxTerm *of_times = roux_term_time_arithmetic(p, op, a, b);
    if (of_times)
        return of_times;
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, op, spellings[op].form,
                                       .binds = spellings[op].binds,
                                       ROUX_ARGS(as_number(p, a), as_number(p, b)),
                                       .kinds = kinds_of_arithmetic(op, a->kinds, b->kinds)});
}

const RouxTerm *roux_term_case(RouxParser *p, const GPtrArray *terms)
{
    g_autoptr(GString) form = g_string_new("CASE");
    const RouxTerm *const *args = (const RouxTerm **)terms->pdata;
    unsigned kinds = args[terms->len - 1]->kinds;
    for (size_t i = 1; i < terms->len; i += 2) {
        g_string_append(form, " WHEN ? THEN ?");
        kinds |= args[i]->kinds;
    }
    g_string_append(form, " ELSE ? END");
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_CASE, form->str,
                                       ROUX_LISTED_ARGS(terms), .kinds = kinds});
}

const RouxTerm *roux_term_coalesce(RouxParser *p, const GPtrArray *terms)
{
    const char *form =
        roux_tree_format(p->tree, "coalesce(%s)", roux_form_list(p, terms->len, ", "));
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_COALESCE, form,
                                       ROUX_LISTED_ARGS(terms), .kinds = roux_kinds_of_all(terms)});
}

static void check_pattern(RouxParser *p, RouxDatum pattern)
{
    static const RouxExpr regexp = {.op = ROUX_OP_REGEXP, .n_args = 2};
    RouxScalars scalars = roux_scalars_new();
    RouxDatum args[] = {roux_datum_bytes(ROUX_DATUM_TEXT, "", 0), pattern};
    RouxDatum result = roux_scalar_apply(&scalars, &regexp, args);
    if (result.kind == ROUX_DATUM_FAULT)
        roux_parser_fail(p, p->at - 1, NULL, "%.*s", (int)result.length, result.bytes);
    roux_scalars_clear(&scalars);
}

const RouxTerm *roux_term_regexp(RouxParser *p, const RouxTerm *text, const RouxTerm *pattern)
{
    if (pattern->kind == ROUX_TERM_CONSTANT)
        check_pattern(p, pattern->value);
    return predicate(
        p, (RouxTerm){.op = ROUX_OP_REGEXP, .form = "roux_regexp(?, ?)", ROUX_ARGS(text, pattern)});
}

const RouxTerm *roux_term_has(RouxParser *p, RouxOp op, const GPtrArray *terms)
{
    const RouxTerm *list = terms->pdata[0];
    if (roux_term_is_constant(list, ROUX_KINDS(TEXT)) && *list->value.bytes == '{')
        return roux_parser_fail(p, p->at - 1, ROUX_LIST_HINT, "text in braces is not a list");
    const char *form =
        roux_tree_format(p->tree, "roux_has_%s(%s)", op == ROUX_OP_HAS_ANY ? "any" : "all",
                         roux_form_list(p, terms->len, ", "));
    return predicate(p, (RouxTerm){.op = op, .form = form, ROUX_LISTED_ARGS(terms)});
}
