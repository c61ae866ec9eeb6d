#include "recipes/pivot/expression.h"

#include <string.h>

#include "base/suggest.h"
#include "sql/expression.h"
#include "sql/quote.h"
#include "sql/sql.h"

typedef struct {
    const RouxToken *token;
    const char *name; /* as the input spells it */
    const char *format;
    bool summed;
} Column;

typedef struct {
    const RouxToken *name;
    const RouxToken *filter; /* the bracket after its own FILTER; may be NULL */
    const RouxToken *end;
} Aggregate;

/* These skip a NULL argument, so CASE WHEN can hide a row from them. The rest need FILTER. */
static const char null_skipping_aggregates[] =
    "count sum avg min max total stddev stddev_pop stddev_samp variance var_pop var_samp bool_and "
    "bool_or every bit_and bit_or bit_xor";
static const char other_aggregates[] =
    "group_concat string_agg array_agg json_agg jsonb_agg json_object_agg jsonb_object_agg "
    "json_group_array json_group_object xmlagg range_agg range_intersect_agg any_value corr "
    "covar_pop covar_samp regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope "
    "regr_sxx regr_sxy regr_syy";

/* Parsing. */

static bool fail_shape(const RouxExpression *expression, const RouxToken *at, const char *message,
                       const char *hint, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "an expression in \"%s\" %s", expression->option,
                   message);
    roux_error_hint(err, "%s", hint);
    return roux_error_sql(err, expression->text, at ? at->text - expression->text : -1);
}

static bool check_single(const RouxExpression *expression, RouxError **err)
{
    const RouxToken *stray = roux_expression_find_stray(expression->first);
    if (stray && roux_token_is(stray, ", ;"))
        return fail_shape(expression, stray, "is followed by another",
                          "Put each expression in a text of its own.", err);
    return !stray || fail_shape(expression, stray, "has a bracket with no partner",
                                "Add its partner, or remove it.", err);
}

static bool take_ending(RouxExpression *expression, bool named, RouxError **err)
{
    const RouxToken *end = expression->end;
    ptrdiff_t n_tokens = end - expression->first;
    if (n_tokens == 0)
        return fail_shape(expression, NULL, "is empty", "Write an aggregate, such as COUNT(*).",
                          err);
    if (!named) {
        expression->ascending = roux_token_is(end - 1, "asc");
        expression->end -= n_tokens > 1 && roux_token_is(end - 1, "asc desc");
        return true;
    }
    if (n_tokens < 3 || !roux_token_is(end - 2, "as") || !roux_token_is_name(end - 1))
        return fail_shape(expression, end, "has no name",
                          "End it with AS and a name, as in SUM(amount) AS total.", err);
    expression->name = roux_token_unquote(end - 1);
    expression->end -= 2;
    return true;
}

RouxExpression *roux_expression_parse(const RouxDialect *dialect, const char *option,
                                      const char *text, bool named, RouxError **err)
{
    GArray *tokens = roux_sql_tokenize(dialect, text, err);
    if (!tokens)
        return NULL;
    g_autoptr(RouxExpression) expression = g_new(RouxExpression, 1);
    *expression = (RouxExpression){
        .option = option,
        .text = text,
        .dialect = dialect,
        .tokens = tokens,
        .first = &g_array_index(tokens, RouxToken, 0),
        .end = &g_array_index(tokens, RouxToken, tokens->len - 1),
        .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
        .aggregates = g_array_new(FALSE, FALSE, sizeof(Aggregate)),
    };
    if (!check_single(expression, err) || !take_ending(expression, named, err))
        return NULL;
    return g_steal_pointer(&expression);
}

void roux_expression_free(RouxExpression *expression)
{
    if (!expression)
        return;
    g_array_unref(expression->tokens);
    g_array_unref(expression->columns);
    g_array_unref(expression->aggregates);
    g_free(expression->name);
    g_free(expression);
}

/* Binding. */

static bool parse_aggregate(const RouxToken *name, Aggregate *aggregate)
{
    if (!roux_token_is_name(name) || !name[1].to_close)
        return false;
    const RouxToken *after_arguments = roux_token_after(name + 1);
    const RouxToken *at = after_arguments;
    *aggregate = (Aggregate){.name = name};
    if (roux_token_skip(&at, "within group") && at->to_close)
        at = roux_token_after(at);
    if (roux_token_is(at, "filter") && at[1].to_close && roux_token_is(at + 2, "where")) {
        aggregate->filter = at + 1;
        at = roux_token_after(at + 1);
    }
    aggregate->end = at;

    if (roux_token_is(at, "over")) /* a window runs over the groups, not over their rows */
        return false;
    /* With several arguments, they are SQLite's least and greatest. */
    if (roux_token_is(name, "min max") && roux_token_holds(name + 1, ","))
        return false;
    return at != after_arguments || roux_token_is(name, null_skipping_aggregates) ||
           roux_token_is(name, other_aggregates);
}

static bool is_key(const RouxSchema *keys, const char *name)
{
    long index = roux_schema_find(keys, name);
    return index >= 0 && strcmp(keys->fields[index].name, name) == 0;
}

/* SQLite would give any one row's value, and an unknown aggregate would see every row. */
static bool fail_outside(const RouxExpression *expression, Column column, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "column \"%s\" in \"%s\" is not inside an aggregate",
                   column.name, expression->option);
    roux_error_hint(err, "Put it in one, such as SUM or MAX. To mark a function of your own as an "
                         "aggregate, follow it with FILTER (WHERE true).");
    return roux_error_sql(err, expression->text, column.token->text - expression->text);
}

/* For a name inside an aggregate, which has at least a name and a bracket before it. */
static bool is_summed(const RouxToken *name)
{
    const RouxToken *open = name - 1 - roux_token_is(name - 1, "distinct all");
    return open + open->to_close == name + 1 && roux_token_is(open - 1, "sum avg total");
}

/* `keys` is NULL inside an aggregate. */
static bool bind_name(RouxExpression *expression, const RouxToken *token, const RouxSchema *input,
                      const RouxSchema *keys, RouxError **err)
{
    g_autofree char *name = roux_token_unquote(token);
    if (token->kind == ROUX_TOKEN_WORD && roux_schema_find(input, name) < 0) {
        /* Only the database knows all its keywords. */
        if (!expression->near_column)
            expression->near_column = roux_nearest_column(input, name);
        return true;
    }
    long index = roux_schema_require(input, name, err);
    if (index < 0)
        return roux_error_sql(err, expression->text, token->text - expression->text);
    Column column = {token, input->fields[index].name, "%I", .summed = !keys && is_summed(token)};
    if (keys && !is_key(keys, column.name))
        return fail_outside(expression, column, err);
    g_array_append_val(expression->columns, column);
    return true;
}

bool roux_expression_bind(RouxExpression *expression, const RouxSchema *input,
                          const RouxSchema *keys, RouxError **err)
{
    const RouxToken *aggregate_end = expression->first;
    for (const RouxToken *at = expression->first; at < expression->end; at++) {
        bool outside = at >= aggregate_end;
        Aggregate aggregate;
        if (at->to_close && roux_token_is(at + 1, "select with")) {
            at += at->to_close; /* a subquery has rows and columns of its own */
        } else if (outside && parse_aggregate(at, &aggregate)) {
            g_array_append_val(expression->aggregates, aggregate);
            aggregate_end = aggregate.end;
        } else if (input && roux_expression_may_be_column(expression->first, at) &&
                   !bind_name(expression, at, input, outside ? keys : NULL, err)) {
            return false;
        }
    }
    return true;
}

GPtrArray *roux_expression_summed(const RouxExpression *expression)
{
    GPtrArray *names = g_ptr_array_new();
    for (unsigned i = 0; i < expression->columns->len; i++) {
        Column column = g_array_index(expression->columns, Column, i);
        if (column.summed)
            g_ptr_array_add(names, (char *)column.name);
    }
    return names;
}

void roux_expression_respell_summed(RouxExpression *expression, const char *column,
                                    const char *format)
{
    for (unsigned i = 0; i < expression->columns->len; i++) {
        Column *use = &g_array_index(expression->columns, Column, i);
        if (use->summed && g_str_equal(use->name, column))
            use->format = format;
    }
}

/* Writing. */

static void insert(RouxRewrite *rewrite, size_t offset, const char *before, const char *condition,
                   const char *after)
{
    g_autofree char *text = g_strconcat(before, condition, after, NULL);
    roux_rewrite_replace(rewrite, (RouxSpan){offset, offset}, text);
}

static void restrict_aggregate(RouxRewrite *rewrite, const RouxExpression *expression,
                               const Aggregate *aggregate, const char *condition)
{
    const RouxToken *open = aggregate->name + 1;
    const RouxToken *close = open + open->to_close;
    const RouxToken *argument = open + 1 + roux_token_is(open + 1, "distinct all");
    RouxSpan call = roux_span_of(expression->text, aggregate->name, aggregate->end - 1);

    if (aggregate->filter) {
        RouxSpan own = roux_span_of(expression->text, aggregate->filter + 2, aggregate->end - 1);
        insert(rewrite, own.start, "", condition, " AND (");
        insert(rewrite, own.end, ")", "", "");
    } else if (!roux_token_is(aggregate->name, null_skipping_aggregates) || argument == close ||
               roux_token_holds(open, ", order")) {
        insert(rewrite, call.end, " FILTER (WHERE ", condition, ")");
    } else {
        RouxSpan value = roux_span_of(expression->text, argument, close - 1);
        insert(rewrite, value.start, "CASE WHEN ", condition, " THEN ");
        if (roux_token_is(argument, "*"))
            roux_rewrite_replace(rewrite, value, "1");
        insert(rewrite, value.end, " END", "", "");
    }
}

static bool is_null_without_rows(const RouxExpression *expression)
{
    const RouxToken *first = expression->first;
    return roux_token_is(first, "sum avg min max") && first[1].to_close &&
           !roux_token_holds(first + 1, ",") && roux_token_after(first + 1) == expression->end;
}

void roux_expression_write(GString *sql, const RouxExpression *expression, const char *condition)
{
    g_autoptr(RouxRewrite) rewrite = roux_rewrite_new(
        expression->text, roux_span_of(expression->text, expression->first, expression->end - 1));
    for (unsigned i = 0; i < expression->columns->len; i++) {
        Column column = g_array_index(expression->columns, Column, i);
        g_autofree char *quoted = roux_sql_format(expression->dialect, column.format, column.name);
        roux_rewrite_replace(rewrite, roux_span_of(expression->text, column.token, column.token),
                             quoted);
    }
    for (unsigned i = 0; condition && i < expression->aggregates->len; i++)
        restrict_aggregate(rewrite, expression,
                           &g_array_index(expression->aggregates, Aggregate, i), condition);

    if (!condition || is_null_without_rows(expression))
        g_string_append(sql, roux_rewrite_text(rewrite));
    else
        g_string_append_printf(sql, "CASE WHEN COUNT(CASE WHEN %s THEN 1 END) > 0 THEN %s END",
                               condition, roux_rewrite_text(rewrite));
}
