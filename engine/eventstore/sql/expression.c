/* The grammar of expressions. */
#include "eventstore/sql/parser.h"

#include <string.h>

#include "base/number.h"

typedef struct {
    const char *symbols;
    RouxBinds binds;
    RouxOp op;
    unsigned kinds; /* of ROUX_OP_SQLITE */
} Operator;

static const Operator operators[] = {
    {"= ==", ROUX_BINDS_EQUALITY, ROUX_OP_EQUAL, 0},
    {"<> !=", ROUX_BINDS_EQUALITY, ROUX_OP_NOT_EQUAL, 0},
    {"<", ROUX_BINDS_ORDER, ROUX_OP_LESS, 0},
    {"<=", ROUX_BINDS_ORDER, ROUX_OP_AT_MOST, 0},
    {">", ROUX_BINDS_ORDER, ROUX_OP_GREATER, 0},
    {">=", ROUX_BINDS_ORDER, ROUX_OP_AT_LEAST, 0},
    {"& | << >>", ROUX_BINDS_BITS, ROUX_OP_SQLITE, ROUX_KINDS(INTEGER)},
    {"+", ROUX_BINDS_SUM, ROUX_OP_ADD, 0},
    {"-", ROUX_BINDS_SUM, ROUX_OP_SUBTRACT, 0},
    {"*", ROUX_BINDS_PRODUCT, ROUX_OP_MULTIPLY, 0},
    {"/", ROUX_BINDS_PRODUCT, ROUX_OP_DIVIDE, 0},
    {"%", ROUX_BINDS_PRODUCT, ROUX_OP_REMAINDER, 0},
    {"|| ->", ROUX_BINDS_CONCATENATION, ROUX_OP_SQLITE, ROUX_KINDS(TEXT)},
    {"->>", ROUX_BINDS_CONCATENATION, ROUX_OP_SQLITE, ROUX_SCALAR_KINDS},
};

static const RouxTerm *parse_within(RouxParser *p, RouxBinds loosest);

static void add(GPtrArray *terms, const RouxTerm *term)
{
    g_ptr_array_add(terms, (RouxTerm *)term);
}

/* Literals */

static const RouxTerm *parse_number(RouxParser *p, const char *sign)
{
    enum { MAX_HEX_LENGTH = 18 };
    const RouxToken *token = p->at++;
    g_autofree char *text = g_strdup_printf("%s%.*s", sign, (int)token->length, token->text);
    int64_t whole;
    double real;
    if (roux_integer_parse(text, strlen(text), &whole))
        return roux_term_i64(p, ROUX_DATUM_INTEGER, whole);
    if (g_ascii_strncasecmp(token->text, "0x", 2) == 0 && token->length <= MAX_HEX_LENGTH) {
        char *end;
        whole = (int64_t)g_ascii_strtoull(text, &end, 16);
        if (!*end)
            return roux_term_i64(p, ROUX_DATUM_INTEGER, whole);
    } else {
        char *end;
        real = g_ascii_strtod(text, &end);
        if (!*end)
            return roux_tree_constant(p->tree, roux_datum_f64(real));
    }
    return roux_parser_fail(p, token, NULL, "%s is not a number", text);
}

static const RouxTerm *parse_string(RouxParser *p)
{
    g_autofree char *text = roux_token_unquote(p->at++);
    if (!g_utf8_validate(text, -1, NULL))
        return roux_parser_fail(p, p->at - 1, NULL, "the string is not UTF-8");
    return roux_term_text(p, text);
}

static const RouxTerm *parse_blob(RouxParser *p)
{
    const RouxToken *digits = ++p->at;
    p->at++;
    if (digits->length % 2 ||
        strspn(digits->text + 1, "0123456789abcdefABCDEF") != digits->length - 2)
        return roux_parser_fail(p, digits, NULL, "a blob is written as pairs of hex digits");
    const char *form = roux_tree_format(p->tree, "x%.*s", (int)digits->length, digits->text);
    return roux_term_new(
        p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form, .kinds = ROUX_KINDS(TEXT)});
}

/* One that starts with a word; NULL if there is none. */
static const RouxTerm *parse_worded_literal(RouxParser *p)
{
    const RouxToken *word = p->at;
    bool has_string = word[1].kind == ROUX_TOKEN_STRING;
    if (roux_parser_accept(p, "null"))
        return roux_term_null(p);
    if (roux_parser_accept(p, "true") || roux_parser_accept(p, "false"))
        return roux_term_i64(p, ROUX_DATUM_BOOLEAN, roux_token_is(word, "true"));
    if (roux_token_is(word, "current_timestamp current_date current_time")) {
        p->at++;
        roux_parser_accept(p, "( )");
        return roux_term_clock(p, word);
    }
    if (has_string && roux_token_is(word, "x") && word[1].text == word->text + 1)
        return parse_blob(p);
    if ((has_string || word[1].kind == ROUX_TOKEN_NUMBER) && roux_parser_accept(p, "interval"))
        return roux_parse_interval(p);
    if (has_string && roux_token_is(word, "timestamp timestamptz date"))
        p->at++;
    else if (!roux_parser_accept(p, "timestamp with time zone"))
        return NULL;
    if (p->at->kind != ROUX_TOKEN_STRING)
        return roux_parser_unexpected(p, "the time, in single quotes");
    return roux_term_to_time(p, parse_string(p));
}

/* Subqueries */

/* At its bracket. `sought` is for IN. */
static const RouxTerm *parse_subquery(RouxParser *p, RouxTermKind kind, const RouxTerm *sought)
{
    const RouxToken *start = p->at;
    if (!p->host->open_table)
        return roux_parser_fail(p, start, NULL, "a subquery cannot be used here");
    roux_parser_expect(p, "(");
    const RouxRelation *relation = roux_parse_query(p);
    roux_parser_expect(p, ")");
    if (p->error)
        return roux_term_null(p);
    unsigned kinds = roux_relation_column(relation, 0)->kinds;
    RouxTerm model = {kind, .relation = relation, .form = "", .kinds = ROUX_KINDS(BOOLEAN)};
    if (relation->is_correlated || (kind != ROUX_TERM_EXISTS && relation->columns->len > 1))
        model.traits = ROUX_NEEDS_SQLITE;
    if (kind == ROUX_TERM_SCALAR) {
        model.kinds = kinds;
    } else if (kind == ROUX_TERM_EXISTS) {
        model.form = "EXISTS ";
    } else {
        if (relation->columns->len > 1 && sought->kind != ROUX_TERM_SYNTAX)
            return roux_parser_fail(p, start, NULL,
                                    "the subquery has %u columns, where one is needed",
                                    relation->columns->len);
        if (kinds == ROUX_KINDS(TIME) && relation->columns->len == 1)
            sought = roux_term_as_time(p, sought);
        model.form = "? IN ";
        model.binds = ROUX_BINDS_EQUALITY;
        model.n_args = 1;
        model.args = &sought;
    }
    return roux_term_new(p, model);
}

static bool opens_query(const RouxToken *token)
{
    return roux_token_is(token, "(") && roux_token_starts_query(token + 1);
}

/* Operands */

static const RouxTerm *parse_bracketed(RouxParser *p)
{
    if (opens_query(p->at))
        return parse_subquery(p, ROUX_TERM_SCALAR, NULL);
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    p->at++;
    roux_parse_expressions(p, terms);
    roux_parser_expect(p, ")");
    if (terms->len == 1)
        return terms->pdata[0];
    const char *form = roux_tree_format(p->tree, "(%s)", roux_form_list(p, terms->len, ", "));
    return roux_term_new(p, (RouxTerm){ROUX_TERM_SYNTAX, .form = form, ROUX_LISTED_ARGS(terms),
                                       .traits = ROUX_NEEDS_SQLITE});
}

static const RouxTerm *parse_case(RouxParser *p)
{
    const RouxTerm *subject = roux_parser_sees(p, "when") ? NULL : roux_parse_expression(p);
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    roux_parser_expect(p, "when");
    do {
        const RouxTerm *test = roux_parse_expression(p);
        add(terms, subject ? roux_term_compare(p, ROUX_OP_EQUAL, subject, test) : test);
        roux_parser_expect(p, "then");
        add(terms, roux_parse_expression(p));
    } while (roux_parser_accept(p, "when"));
    add(terms, roux_parser_accept(p, "else") ? roux_parse_expression(p) : roux_term_null(p));
    roux_parser_expect(p, "end");
    return roux_term_case(p, terms);
}

static const RouxTerm *parse_extract(RouxParser *p)
{
    const RouxTerm *unit = roux_term_text(p, roux_parse_name(p));
    roux_parser_expect(p, "from");
    const RouxTerm *term = roux_term_part(p, unit, roux_parse_expression(p));
    roux_parser_expect(p, ")");
    return term;
}

/* To SQLite these brackets quote a name, so tags[1] would be `tags` under the alias 1. */
static bool is_subscript(const RouxToken *token)
{
    if (*token->text != '[')
        return false;
    bool touches = token[-1].text + token[-1].length == token->text;
    return touches || strspn(token->text + 1, G_CSET_DIGITS "-: ") == token->length - 2;
}

static const RouxTerm *parse_worded(RouxParser *p)
{
    const RouxTerm *literal = parse_worded_literal(p);
    if (literal)
        return literal;
    if (roux_parser_accept(p, "not"))
        return roux_term_not(p, parse_within(p, ROUX_BINDS_NOT));
    if (roux_parser_accept(p, "case"))
        return parse_case(p);
    if (roux_parser_accept(p, "cast ("))
        return roux_parse_cast(p);
    if (roux_parser_accept(p, "extract ("))
        return parse_extract(p);
    if (opens_query(p->at + 1) && roux_parser_accept(p, "exists"))
        return parse_subquery(p, ROUX_TERM_EXISTS, NULL);
    if (roux_token_is_keyword(p->at))
        return roux_parser_unexpected(p, "an expression");
    return roux_token_is(p->at + 1, "(") ? roux_parse_call(p) : roux_parse_column(p);
}

static const RouxTerm *parse_negative(RouxParser *p)
{
    if (p->at->kind == ROUX_TOKEN_NUMBER)
        return parse_number(p, "-");
    const RouxTerm *term = parse_within(p, ROUX_BINDS_SIGN);
    bool is_interval = term->kinds == ROUX_KINDS(INTERVAL);
    const RouxTerm *zero =
        roux_term_i64(p, is_interval ? ROUX_DATUM_INTERVAL : ROUX_DATUM_INTEGER, 0);
    return roux_term_arithmetic(p, ROUX_OP_SUBTRACT, zero, term);
}

static const RouxTerm *parse_operand(RouxParser *p)
{
    const RouxToken *token = roux_parser_peek(p);
    switch (token->kind) {
    case ROUX_TOKEN_NUMBER:
        return parse_number(p, "");
    case ROUX_TOKEN_STRING:
        return parse_string(p);
    case ROUX_TOKEN_QUOTED_NAME:
        if (g_str_has_prefix(token->text, "['"))
            return roux_parser_fail(p, token, ROUX_LIST_HINT, "a list cannot be written in SQL");
        return roux_parse_column(p);
    case ROUX_TOKEN_WORD:
        return parse_worded(p);
    case ROUX_TOKEN_PARAM:
        return roux_parser_fail(p, token, NULL, "parameter %.*s has no value", (int)token->length,
                                token->text);
    default:
        break;
    }
    if (roux_parser_sees(p, "("))
        return parse_bracketed(p);
    if (roux_parser_accept(p, "-"))
        return parse_negative(p);
    if (roux_parser_accept(p, "+"))
        return parse_within(p, ROUX_BINDS_SIGN);
    if (!roux_parser_accept(p, "~"))
        return roux_parser_unexpected(p, "an expression");
    const RouxTerm *term = parse_within(p, ROUX_BINDS_SIGN);
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, "~(?)", ROUX_ARGS(term),
                                       .kinds = ROUX_KINDS(INTEGER)});
}

/* What follows an operand. Each gives NULL if its operator is not there. */

static const RouxTerm *negate_if(RouxParser *p, bool is_negated, const RouxTerm *term)
{
    return is_negated ? roux_term_not(p, term) : term;
}

static const RouxTerm *parse_is(RouxParser *p, const RouxTerm *left)
{
    bool is_negated = roux_parser_accept(p, "not");
    if (roux_parser_accept(p, "distinct from"))
        is_negated = !is_negated;
    bool asks_truth = roux_parser_sees(p, "true false");
    const RouxTerm *right = parse_within(p, ROUX_BINDS_ORDER);
    if (asks_truth && right->kind == ROUX_TERM_CONSTANT)
        left = roux_term_not(p, roux_term_not(p, left));
    return negate_if(p, is_negated, roux_term_compare(p, ROUX_OP_IS, left, right));
}

static const RouxTerm *parse_in(RouxParser *p, const RouxTerm *left)
{
    if (opens_query(roux_parser_peek(p)))
        return parse_subquery(p, ROUX_TERM_IN, left);
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    add(terms, left);
    roux_parser_expect(p, "(");
    if (!roux_parser_sees(p, ")"))
        roux_parse_expressions(p, terms);
    const RouxTerm *term = roux_term_in(p, terms);
    roux_parser_expect(p, ")");
    return term;
}

static const RouxTerm *parse_between(RouxParser *p, const RouxTerm *left)
{
    g_autoptr(GPtrArray) bounds = g_ptr_array_new();
    add(bounds, roux_term_compare(p, ROUX_OP_AT_LEAST, left, parse_within(p, ROUX_BINDS_EQUALITY)));
    roux_parser_expect(p, "and");
    add(bounds, roux_term_compare(p, ROUX_OP_AT_MOST, left, parse_within(p, ROUX_BINDS_ORDER)));
    return roux_term_junction(p, ROUX_OP_AND, bounds);
}

static const RouxTerm *parse_like(RouxParser *p, const RouxTerm *left, bool is_glob)
{
    const RouxTerm *args[] = {left, parse_within(p, ROUX_BINDS_ORDER), NULL};
    const char *form = is_glob ? "? GLOB ?" : "? LIKE ?";
    if (!is_glob && roux_parser_accept(p, "escape")) {
        args[2] = parse_within(p, ROUX_BINDS_ORDER);
        form = "? LIKE ? ESCAPE ?";
    }
    RouxOp op = is_glob || args[2] ? ROUX_OP_SQLITE : ROUX_OP_LIKE;
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, op, form, .binds = ROUX_BINDS_EQUALITY,
                                       .n_args = args[2] ? 3 : 2, .args = args,
                                       .kinds = ROUX_KINDS(BOOLEAN)});
}

static const RouxTerm *parse_worded_test(RouxParser *p, const RouxTerm *left)
{
    if (roux_parser_accept(p, "is"))
        return parse_is(p, left);
    bool is_negated = roux_parser_sees(p, "not");
    const RouxToken *word = p->at + is_negated;
    if (!roux_token_is(word, "in between like ilike glob regexp") &&
        !roux_token_is(word, is_negated ? "null" : "isnull notnull"))
        return NULL;
    p->at = word + 1;
    const RouxTerm *test;
    if (roux_token_is(word, "in"))
        test = parse_in(p, left);
    else if (roux_token_is(word, "between"))
        test = parse_between(p, left);
    else if (roux_token_is(word, "regexp"))
        test = roux_term_regexp(p, left, parse_within(p, ROUX_BINDS_ORDER));
    else if (roux_token_is(word, "like ilike glob"))
        test = parse_like(p, left, roux_token_is(word, "glob"));
    else
        test = roux_term_compare(p, ROUX_OP_IS, left, roux_term_null(p));
    return negate_if(p, is_negated || roux_token_is(word, "notnull"), test);
}

/* 'a' = ANY(tags), or 'a' <> ALL(tags). */
static const RouxTerm *parse_quantified(RouxParser *p, RouxOp op, const RouxTerm *item)
{
    const RouxToken *word = p->at++;
    bool is_all = roux_token_is(word, "all");
    if (op != (is_all ? ROUX_OP_NOT_EQUAL : ROUX_OP_EQUAL))
        return roux_parser_fail(p, word, "To test for several items, write all(tags, 'a', 'b').",
                                "only = goes with ANY, and only <> with ALL");
    if (opens_query(p->at))
        return negate_if(p, is_all, parse_subquery(p, ROUX_TERM_IN, item));
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    add(terms, parse_operand(p));
    add(terms, item);
    return negate_if(p, is_all, roux_term_has(p, ROUX_OP_HAS_ANY, terms));
}

static const RouxTerm *parse_symbol(RouxParser *p, const Operator *infix, const RouxTerm *left)
{
    const RouxToken *symbol = p->at++;
    bool compares = infix->binds <= ROUX_BINDS_ORDER;
    if (compares && roux_parser_sees(p, "any some all") && roux_token_is(p->at + 1, "(") &&
        (opens_query(p->at + 1) || !roux_token_opens_list(p->at + 1)))
        return parse_quantified(p, infix->op, left);
    const RouxTerm *right = parse_within(p, infix->binds + 1);
    if (infix->op != ROUX_OP_SQLITE)
        return (compares ? roux_term_compare : roux_term_arithmetic)(p, infix->op, left, right);
    const char *form = roux_tree_format(p->tree, "? %.*s ?", (int)symbol->length, symbol->text);
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form,
                                       .binds = infix->binds, ROUX_ARGS(left, right),
                                       .kinds = infix->kinds});
}

/* x ~ pattern, or x !~ pattern. */
static const RouxTerm *parse_match(RouxParser *p, const RouxTerm *left)
{
    bool is_negated = roux_parser_accept(p, "!");
    roux_parser_expect(p, "~");
    if (roux_parser_sees(p, "~ *"))
        return roux_parser_fail(p, p->at - 1, "Use LIKE, or start the pattern with (?i).",
                                "there is no operator ~%c", *p->at->text);
    return negate_if(p, is_negated, roux_term_regexp(p, left, parse_within(p, ROUX_BINDS_ORDER)));
}

static const RouxTerm *parse_junction(RouxParser *p, const RouxTerm *first, bool is_and)
{
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    add(terms, first);
    while (roux_parser_accept(p, is_and ? "and" : "or"))
        add(terms, parse_within(p, is_and ? ROUX_BINDS_NOT : ROUX_BINDS_AND));
    return roux_term_junction(p, is_and ? ROUX_OP_AND : ROUX_OP_OR, terms);
}

const RouxTerm *roux_parse_collation(RouxParser *p, const RouxTerm *term)
{
    const RouxToken *name = p->at;
    if (!roux_parser_sees(p, "binary nocase rtrim"))
        return roux_parser_unexpected(p, "BINARY, NOCASE or RTRIM");
    p->at++;
    bool is_binary = roux_token_is(name, "binary");
    const char *form = roux_tree_format(p->tree, "? COLLATE %.*s", (int)name->length, name->text);
    return roux_term_new(p, (RouxTerm){is_binary ? ROUX_TERM_VENEER : ROUX_TERM_SYNTAX,
                                       .form = form, .binds = ROUX_BINDS_COLLATE, ROUX_ARGS(term),
                                       .kinds = term->kinds,
                                       .traits = is_binary ? 0 : ROUX_NEEDS_SQLITE});
}

static const RouxTerm *parse_operator(RouxParser *p, const RouxTerm *left, RouxBinds loosest)
{
    if (roux_parser_peek(p)->kind == ROUX_TOKEN_WORD) {
        if (loosest <= ROUX_BINDS_OR && roux_parser_sees(p, "or"))
            return parse_junction(p, left, false);
        if (loosest <= ROUX_BINDS_AND && roux_parser_sees(p, "and"))
            return parse_junction(p, left, true);
        if (loosest <= ROUX_BINDS_COLLATE && roux_parser_accept(p, "collate"))
            return roux_parse_collation(p, left);
        if (roux_parser_accept(p, "at time zone"))
            return roux_parser_fail(p, p->at - 3,
                                    "Times are in UTC. Add an offset: time + INTERVAL '2 hours'.",
                                    "AT TIME ZONE is not supported");
        return loosest <= ROUX_BINDS_EQUALITY ? parse_worded_test(p, left) : NULL;
    }
    if (roux_parser_accept(p, "::"))
        return roux_parse_cast_suffix(p, left);
    if (!p->error && is_subscript(p->at))
        return roux_parser_fail(p, p->at,
                                "A list's first item is tags ->> 0. To test for one of several "
                                "values, write x IN ('a', 'b').",
                                "square brackets neither index a list nor make one");
    if (loosest <= ROUX_BINDS_EQUALITY && roux_parser_sees(p, "~ !"))
        return parse_match(p, left);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (operators[i].binds >= loosest && roux_parser_sees(p, operators[i].symbols))
            return parse_symbol(p, &operators[i], left);
    return NULL;
}

/* An operand, and the operators after it that bind at least so tightly. */
static const RouxTerm *parse_within(RouxParser *p, RouxBinds loosest)
{
    if (!roux_parser_descend(p))
        return roux_term_null(p);
    const RouxTerm *term = parse_operand(p);
    for (const RouxTerm *more; (more = parse_operator(p, term, loosest));)
        term = more;
    p->nesting--;
    return term;
}

const RouxTerm *roux_parse_expression(RouxParser *p)
{
    return parse_within(p, ROUX_BINDS_OR);
}

void roux_parse_expressions(RouxParser *p, GPtrArray *terms)
{
    do
        add(terms, roux_parse_expression(p));
    while (roux_parser_accept(p, ","));
}

void roux_parser_forbid(RouxParser *p, const RouxToken *at, const RouxTerm *term, unsigned traits,
                        const char *clause)
{
    if (term->traits & traits & ROUX_HAS_WINDOW)
        roux_parser_fail(p, at, "Work it out in a subquery, and use its column here.",
                         "a window function cannot be used in %s", clause);
    if (term->traits & traits & ROUX_HAS_AGGREGATE)
        roux_parser_fail(p, at, "Put it in HAVING, or work it out in a subquery.",
                         "an aggregate cannot be used in %s", clause);
}

const RouxTerm *roux_parse_row_expression(RouxParser *p, const char *clause)
{
    const RouxToken *start = p->at;
    const RouxTerm *term = roux_parse_expression(p);
    roux_parser_forbid(p, start, term, ROUX_HAS_AGGREGATE | ROUX_HAS_WINDOW, clause);
    return term;
}
