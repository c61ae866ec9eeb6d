#include "recipes/prepare/composer.h"

#include <string.h>

#include "base/value.h"
#include "sql/lexer.h"
#include "sql/quote.h"

/* Each is one more column of every later layer, and databases allow only so many. */
enum { MAX_NAMED_VALUES = 200 };

static const RouxFunctionForm standard_forms[ROUX_N_FUNCTIONS] = {
    [ROUX_FN_TEXT_COLUMN] = {"$1", NULL},
    [ROUX_FN_DOUBLE_COLUMN] = {"$1", NULL},
    [ROUX_FN_LENGTH] = {"CHAR_LENGTH($1)", NULL},
    [ROUX_FN_SUBSTRING] = {"SUBSTRING($1 FROM $2 FOR $3)", NULL},
    [ROUX_FN_POSITION] = {"POSITION($2 IN $1)", NULL},
    [ROUX_FN_REPLACE] = {"REPLACE($1, $2, $3)", NULL},
    [ROUX_FN_PAD_DIGITS] = {"$1", NULL},
    [ROUX_FN_DATE_TO_TIMESTAMP] = {"CAST($1 AS TIMESTAMP)", NULL},
    [ROUX_FN_TIMESTAMP_TO_DATE] = {"CAST($1 AS DATE)", NULL},
    [ROUX_FN_YEAR] = {"EXTRACT(YEAR FROM $1)", NULL},
    [ROUX_FN_QUARTER] = {"FLOOR((EXTRACT(MONTH FROM $1) + 2) / 3)", NULL},
    [ROUX_FN_MONTH] = {"EXTRACT(MONTH FROM $1)", NULL},
    [ROUX_FN_DAY] = {"EXTRACT(DAY FROM $1)", NULL},
    [ROUX_FN_HOUR] = {"EXTRACT(HOUR FROM $1)", NULL},
    [ROUX_FN_MINUTE] = {"EXTRACT(MINUTE FROM $1)", NULL},
    [ROUX_FN_SECOND] = {"FLOOR(EXTRACT(SECOND FROM $1))", NULL},
};

RouxComposer roux_composer_make(RouxPipeline *pipeline)
{
    return (RouxComposer){.pipeline = pipeline,
                          .layers = g_ptr_array_new_with_free_func(roux_string_free),
                          .by_sql = g_hash_table_new(g_str_hash, g_str_equal)};
}

void roux_composer_clear(RouxComposer *self)
{
    g_ptr_array_unref(self->layers);
    g_hash_table_unref(self->by_sql);
}

void roux_composer_begin_column(RouxComposer *self)
{
    self->fits = NULL;
    self->depth = 0;
}

void roux_composer_add_layers(const RouxComposer *self)
{
    for (size_t i = 0; i < self->layers->len; i++)
        roux_pipeline_add_layer(self->pipeline, ((GString *)self->layers->pdata[i])->str, "", true);
}

/* One token, a call, or something in brackets. */
static bool is_atom(const RouxDialect *dialect, const char *sql)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, sql, NULL);
    if (!tokens || tokens->len < 2)
        return false;
    const RouxToken *at = &g_array_index(tokens, RouxToken, 0);
    if (at->kind == ROUX_TOKEN_WORD && at[1].to_close && !roux_token_is(at, "not"))
        at++;
    return roux_token_after(at)->kind == ROUX_TOKEN_END;
}

static const char *enclose_take(RouxComposer *self, char *sql)
{
    g_autofree char *bare = sql;
    return roux_pipeline_keep_take(self->pipeline, is_atom(self->pipeline->dialect, bare)
                                                       ? g_steal_pointer(&bare)
                                                       : g_strconcat("(", bare, ")", NULL));
}

const char *roux_compose(RouxComposer *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return enclose_take(self, sql);
}

const char *roux_compose_lack(RouxComposer *self)
{
    self->lacking = true;
    return "NULL";
}

const char *roux_compose_value(RouxComposer *self, RouxValue value)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    if (!roux_sql_value(sql, self->pipeline->dialect, &value, NULL))
        return roux_compose_lack(self);
    return roux_compose(self, "%s", sql->str);
}

const char *roux_compose_text(RouxComposer *self, const char *text)
{
    return roux_compose_value(self, roux_value_text(text, strlen(text)));
}

const char *roux_compose_column(RouxComposer *self, const RouxField *field)
{
    const char *name = roux_pipeline_name(self->pipeline, field->name);
    if (field->type.kind == ROUX_TEXT)
        return ROUX_CALL(self, ROUX_FN_TEXT_COLUMN, name);
    return field->type.kind == ROUX_DOUBLE ? ROUX_CALL(self, ROUX_FN_DOUBLE_COLUMN, name) : name;
}

const char *roux_compose_comparable(RouxComposer *self, const char *sql, RouxKind kind)
{
    if (kind != ROUX_TEXT)
        return sql;
    GString *comparable = g_string_new(NULL);
    roux_sql_in_byte_order(comparable, self->pipeline->dialect, sql);
    return enclose_take(self, g_string_free(comparable, false));
}

const char *roux_compose_unless_empty(RouxComposer *self, const char *sql, RouxKind kind)
{
    return kind == ROUX_TEXT ? roux_compose(self, "NULLIF(%s, '')", sql) : sql;
}

const char *roux_compose_cast(RouxComposer *self, const char *sql, RouxType type)
{
    g_autoptr(GString) name = g_string_new(NULL);
    roux_sql_type(name, self->pipeline->dialect, type);
    return roux_compose(self, "CAST(%s AS %s)", sql, name->str);
}

const char *roux_compose_slice(RouxComposer *self, const char *text, long from, long length)
{
    return ROUX_CALL(self, ROUX_FN_SUBSTRING, text, roux_compose(self, "%ld", from),
                     roux_compose(self, "%ld", length));
}

static RouxFunctionForm form_of(const RouxComposer *self, RouxFunction function)
{
    const RouxFunctionForm *own = self->pipeline->dialect->functions;
    return own && own[function].value ? own[function] : standard_forms[function];
}

bool roux_composer_has(const RouxComposer *self, RouxFunction function)
{
    return form_of(self, function).value != NULL;
}

static const char *expand(RouxComposer *self, const char *form, const char *const operands[3])
{
    return enclose_take(self, roux_sql_expand(form, operands));
}

static int count_uses(const char *form)
{
    int n = 0;
    for (; form && (form = strstr(form, "$1")); form++)
        n++;
    return n;
}

const char *roux_compose_call(RouxComposer *self, RouxFunction function,
                              const char *const operands[3])
{
    enum { MAX_REPEATED_BYTES = 400 };
    RouxFunctionForm form = form_of(self, function);
    if (!form.value)
        return roux_compose_lack(self);
    const char *used[3] = {operands[0], operands[1], operands[2]};
    size_t n_repeats = (size_t)MAX(count_uses(form.value) + count_uses(form.fits) - 1, 0);
    if (n_repeats * strlen(used[0]) > MAX_REPEATED_BYTES)
        used[0] = roux_compose_let(self, used[0]);
    if (form.fits)
        roux_compose_require(self, used[0], expand(self, form.fits, used));
    return expand(self, form.value, used);
}

void roux_compose_require(RouxComposer *self, const char *subject, const char *condition)
{
    const char *holds = roux_compose(self, "%s IS NULL OR %s", subject, condition);
    self->fits =
        self->fits ? roux_compose(self, "CASE WHEN %s THEN %s END", self->fits, holds) : holds;
}

const char *roux_compose_let(RouxComposer *self, const char *sql)
{
    if (self->fits)
        sql = roux_compose(self, "CASE WHEN %s THEN %s END", self->fits, sql);
    size_t depth = self->depth++;
    const char *key =
        roux_pipeline_keep_take(self->pipeline, g_strdup_printf("%zu %s", depth, sql));
    const char *name = g_hash_table_lookup(self->by_sql, key);
    if (name)
        return name;
    if (g_hash_table_size(self->by_sql) >= MAX_NAMED_VALUES)
        return roux_compose_lack(self);
    name = roux_compose(self, "_roux_value%u", g_hash_table_size(self->by_sql) + 1);
    g_hash_table_insert(self->by_sql, (char *)key, (char *)name);
    if (depth == self->layers->len)
        g_ptr_array_add(self->layers, g_string_new("*"));
    g_string_append_printf(self->layers->pdata[depth], ", %s AS %s", sql, name);
    return name;
}
