/* Steps that the user writes in SQL: filter and formula. */
#include <string.h>

#include "base/suggest.h"
#include "recipes/prepare/pipeline.h"
#include "sql/expression.h"
#include "sql/sql.h"

static RouxSource source_of(const RouxStep *step, const char *text)
{
    return (RouxSource){text, step->place.file, step->place.line};
}

/* Its tokens, the last being the end. */
static GArray *tokenize(const RouxDialect *dialect, const char *text, RouxError **err)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, text, err);
    if (!tokens)
        return NULL;
    const RouxToken *first = &g_array_index(tokens, RouxToken, 0);
    const RouxToken *stray = tokens->len == 1 ? first : roux_expression_find_stray(first);
    if (!stray)
        return g_steal_pointer(&tokens);
    roux_error_set(err, ROUX_ERROR_USAGE, "this is not one SQL expression");
    roux_error_hint(err, "Give each formula an entry of its own, and each bracket its partner.");
    roux_error_sql(err, text, stray->text - text);
    return NULL;
}

static bool declare_expression(const RouxStep *step, const char *text, RouxError **err)
{
    g_autoptr(GArray) tokens = tokenize(&roux_any_dialect, text, err);
    return tokens && roux_recipe_add_sql_inputs(step->recipe, source_of(step, text), err);
}

typedef struct {
    const char *text;
    RouxRewrite *rewrite;    /* with its columns' names as the input spells them */
    const RouxField *column; /* if it is nothing but a column */
    const char *near_column; /* one that some bare word may be a slip for */
    bool uses_sibling;       /* some bare word is a column that this same step adds */
} Expression;

static void expression_clear(Expression *expression)
{
    roux_rewrite_free(expression->rewrite);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Expression, expression_clear)

static bool bind_name(RouxPipeline *pipeline, Expression *expression, const RouxToken *token,
                      RouxError **err)
{
    g_autofree char *name = roux_token_unquote(token);
    RouxSpan span = roux_span_of(expression->text, token, token);
    if (token->kind == ROUX_TOKEN_WORD && roux_schema_find(pipeline->schema, name) < 0) {
        expression->uses_sibling |= json_object_get(pipeline->step->options, name) != NULL;
        if (!expression->near_column)
            expression->near_column = roux_nearest_column(pipeline->schema, name);
        return true;
    }
    long column = roux_pipeline_find(pipeline, name, err);
    if (column < 0 && !roux_nearest_column(pipeline->schema, name))
        roux_error_replace_hint(err, "Double quotes name a column. A text goes in single quotes.");
    if (column < 0)
        return roux_error_sql(err, expression->text, (long)span.start);
    const RouxField *field = &pipeline->schema->fields[column];
    roux_rewrite_replace(expression->rewrite, span, roux_pipeline_name(pipeline, field->name));
    expression->column = field;
    return true;
}

static bool bind(RouxPipeline *pipeline, Expression *expression, RouxError **err)
{
    g_autoptr(GArray) tokens = tokenize(pipeline->dialect, expression->text, err);
    if (!tokens)
        return false;
    const RouxToken *first = &g_array_index(tokens, RouxToken, 0), *last = first + tokens->len - 2;
    expression->rewrite =
        roux_rewrite_new(expression->text, roux_span_of(expression->text, first, last));
    for (const RouxToken *at = first; at <= last; at++) {
        pipeline->shuffled |= roux_token_is(at, "over");
        if (at->to_close && roux_token_is(at + 1, "select with"))
            at += at->to_close; /* a subquery has columns of its own */
        else if (roux_expression_may_be_column(first, at) &&
                 !bind_name(pipeline, expression, at, err))
            return false;
    }
    if (first != last)
        expression->column = NULL;
    return true;
}

/* Moves an error from the whole query to the user's own text. */
static void blame_expression(const RouxStep *step, Expression *expression, RouxError **err)
{
    RouxError *root = roux_error_root(*err);
    const char *bound = roux_rewrite_text(expression->rewrite);
    const char *inner = root->sql ? g_strrstr(root->sql, bound) : NULL;
    if (!inner)
        return;
    long offset = root->sql_offset - (inner - root->sql);
    bool placed = root->sql_offset >= 0 && offset >= 0 && (size_t)offset <= strlen(bound);
    g_clear_pointer(&root->sql, g_free);
    roux_error_sql(err, expression->text,
                   placed ? (long)roux_rewrite_origin(expression->rewrite, (size_t)offset) : -1);
    if (expression->uses_sibling)
        roux_error_replace_hint(err,
                                "A formula sees only its step's input. Move it to a later step.");
    if (expression->near_column)
        roux_error_hint(err, "Did you mean \"%s\"?", expression->near_column);
    roux_error_hint(err, "Write one SQL expression over a row's columns, as in step.%s %s.",
                    step->type->name, step->type->example);
}

/* Tries the expression on no rows, which shows any slip in it, and its type. */
static bool try_expression(RouxPipeline *pipeline, Expression *expression, bool is_condition,
                           RouxField *field, RouxError **err)
{
    g_autofree char *sql = g_strdup_printf(is_condition ? "WHERE 1 = 0 AND (%s)" : "(%s)",
                                           roux_rewrite_text(expression->rewrite));
    g_autoptr(RouxReader) none = roux_pipeline_query(pipeline, is_condition ? "1" : sql,
                                                     is_condition ? sql : "WHERE 1 = 0", err);
    const RouxBatch *batch;
    RouxRead read = none ? roux_reader_next(none, &batch, err) : ROUX_READ_FAILED;
    if (read == ROUX_READ_END) {
        field->type = none->schema->fields[0].type;
        field->inferred = none->schema->fields[0].inferred ||
                          (none->unsettled && pipeline->dialect->typed_by_value);
        return true;
    }
    if (read == ROUX_READ_FAILED) {
        blame_expression(pipeline->step, expression, err);
        return false;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "an aggregate would make one row of all the rows");
    roux_error_hint(err, "Follow it with OVER () to give each row its result, or use recipe.sql.");
    return roux_error_sql(err, expression->text, -1);
}

/* SQLite would take a text for false, and drop every row. */
static bool check_is_condition(const Expression *expression, RouxError **err)
{
    const RouxField *column = expression->column;
    if (!column || column->inferred || column->type.kind == ROUX_BOOLEAN)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "column \"%s\" is not a condition", column->name);
    return roux_error_hint(err, "Compare it with something, or use step.drop_empty.");
}

/* The expression for the current layer, and in `field` its type. */
static const char *compile(RouxPipeline *pipeline, const char *text, bool is_condition,
                           RouxField *field, RouxError **err)
{
    g_auto(Expression) expression = {.text = text};
    if (!bind(pipeline, &expression, err) ||
        (is_condition && !check_is_condition(&expression, err)))
        return NULL;
    *field = (RouxField){.type = roux_type(ROUX_TEXT), .inferred = true};
    if (expression.column && !is_condition)
        *field = (RouxField){NULL, expression.column->type, expression.column->inferred};
    else if (!pipeline->account && !try_expression(pipeline, &expression, is_condition, field, err))
        return NULL;
    return roux_pipeline_keep_take(pipeline, g_strdup(roux_rewrite_text(expression.rewrite)));
}

static bool check_filter(const RouxStep *step, RouxError **err)
{
    return declare_expression(step, roux_step_item(step, 0), err);
}

static bool filter(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    RouxField field;
    const char *condition = roux_pipeline_enter_database(pipeline, err)
                                ? compile(pipeline, roux_step_item(step, 0), true, &field, err)
                                : NULL;
    if (!condition)
        return false;
    g_autofree char *tail = g_strconcat("WHERE ", condition, NULL);
    /* Fenced, so that a later filter never sees the rows that this one takes out. */
    roux_pipeline_add_layer(pipeline, roux_pipeline_names(pipeline, true), tail, true);
    roux_pipeline_tell(pipeline, NULL);
    return true;
}

static bool check_formula(const RouxStep *step, RouxError **err)
{
    const char *name;
    json_t *text;
    json_object_foreach (step->options, name, text)
        if (!declare_expression(step, json_string_value(text), err))
            return roux_error_wrap(err, "column \"%s\"", name);
    return true;
}

static bool formula(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    if (!roux_pipeline_enter_database(pipeline, err))
        return false;
    g_autoptr(RouxSchema) result = roux_schema_copy(pipeline->schema);
    g_autofree const char **values =
        g_new0(const char *, result->n_fields + json_object_size(step->options));
    const char *name;
    json_t *text;
    json_object_foreach (step->options, name, text) {
        RouxField made;
        const char *value = compile(pipeline, json_string_value(text), false, &made, err);
        if (!value)
            return roux_error_wrap(err, "column \"%s\"", name);
        long column = roux_schema_find(result, name);
        RouxField *field = column < 0 || values[column] ? roux_schema_add(result, name, made.type)
                                                        : &result->fields[column];
        *field = (RouxField){field->name, made.type, made.inferred};
        values[field - result->fields] = value;
    }

    g_autoptr(GString) columns = g_string_new(NULL);
    for (size_t i = 0; i < result->n_fields; i++)
        g_string_append_printf(columns, "%s%s%s%s", i ? ", " : "", values[i] ? values[i] : "",
                               values[i] ? " AS " : "",
                               roux_pipeline_name(pipeline, result->fields[i].name));
    roux_pipeline_add_layer(pipeline, g_string_append(columns, roux_pipeline_traces(pipeline))->str,
                            "", true);
    roux_pipeline_take_schema(pipeline, g_steal_pointer(&result));
    roux_pipeline_tell(pipeline, NULL);
    return true;
}

const RouxStepType roux_sql_steps[] = {
    {"filter", "\"amount > 0\"", ROUX_TAKES_ONE, .check = check_filter, .perform = filter},
    {"formula", "{ total = \"price * quantity\" }", ROUX_TAKES_ENTRIES, .check = check_formula,
     .perform = formula},
    {0},
};
