#include "sql/guess.h"

#include <string.h>

/* An expression is the last of these that any of its parts is. */
typedef enum { UNKNOWN, WHOLE, FRACTION, NO_NUMBER } Guess;

static const char whole_functions[] = "count length instr row_number rank dense_rank ntile";
static const char fraction_functions[] = "avg total round julianday sqrt exp ln power";
/* These give what their arguments are. */
static const char passing_functions[] = "min max coalesce ifnull nullif lag lead";
static const char neutral_words[] = "( ) , . case then else end null distinct all";

static Guess guess_cast(const RouxToken *open)
{
    const RouxToken *type = open + open->to_close - 1;
    if (roux_token_is(type, "integer int bigint smallint"))
        return WHOLE;
    return roux_token_is(type, "real float double precision") ? FRACTION : NO_NUMBER;
}

static Guess guess_column(const RouxToken *token, const RouxSchema *columns)
{
    g_autofree char *name = roux_token_unquote(token);
    long index = columns ? roux_schema_find(columns, name) : -1;
    if (index < 0 || columns->fields[index].inferred)
        return UNKNOWN;
    RouxKind kind = columns->fields[index].type.kind;
    if (kind == ROUX_INTEGER || kind == ROUX_BOOLEAN)
        return WHOLE;
    return kind == ROUX_DOUBLE || kind == ROUX_DECIMAL ? FRACTION : NO_NUMBER;
}

/* From a WHEN to its THEN. */
static const RouxToken *skip_condition(const RouxToken *at, const RouxToken *end)
{
    for (int depth = 0; at < end && (depth || !roux_token_is(at, "then"));
         at = roux_token_after(at))
        depth += roux_token_is(at, "case") - roux_token_is(at, "end");
    return at;
}

/* Moves past the name, and past the arguments too unless they alone decide. */
static Guess guess_call(const RouxToken **at, const RouxSchema *columns)
{
    const RouxToken *name = (*at)++;
    if (roux_token_is(name, passing_functions))
        return UNKNOWN;
    *at = roux_token_after(*at);
    if (roux_token_is(name, "sum abs"))
        return roux_sql_guess_kind(name + 2, *at - 1, columns) == ROUX_DOUBLE ? FRACTION : WHOLE;
    if (roux_token_is(name, "filter over"))
        return UNKNOWN;
    if (roux_token_is(name, "cast"))
        return guess_cast(name + 1);
    if (roux_token_is(name, whole_functions))
        return WHOLE;
    return roux_token_is(name, fraction_functions) ? FRACTION : NO_NUMBER;
}

static Guess guess_next(const RouxToken **at, const RouxToken *end, const RouxSchema *columns)
{
    const RouxToken *token = *at;
    if (roux_token_is(token, "when")) {
        *at = skip_condition(token, end);
        return UNKNOWN;
    }
    bool neutral = roux_token_is(token, neutral_words);
    if (!neutral && token->kind == ROUX_TOKEN_WORD && token[1].to_close)
        return guess_call(at, columns);
    ++*at;
    if (neutral || token->kind == ROUX_TOKEN_PARAM)
        return UNKNOWN;
    if (token->kind == ROUX_TOKEN_NUMBER)
        return strspn(token->text, "0123456789") >= token->length ? WHOLE : FRACTION;
    if (roux_token_is(token, "+ - * / %"))
        return WHOLE;
    if (roux_token_is_name(token) && !roux_token_is(token, "select with"))
        return guess_column(token, columns);
    return NO_NUMBER;
}

RouxKind roux_sql_guess_kind(const RouxToken *first, const RouxToken *end,
                             const RouxSchema *columns)
{
    Guess whole = UNKNOWN;
    while (first < end) {
        Guess part = guess_next(&first, end, columns);
        whole = MAX(whole, part);
    }
    if (whole == FRACTION)
        return ROUX_DOUBLE;
    return whole == WHOLE ? ROUX_INTEGER : ROUX_TEXT;
}

static bool ends_item(const RouxToken *at)
{
    return at->kind == ROUX_TOKEN_END ||
           roux_token_is(at, ", ; from where group order limit union intersect except");
}

void roux_sql_guess_result(const RouxDialect *dialect, const char *query, RouxSchema *result)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, query, NULL);
    if (!tokens)
        return;
    const RouxToken *at = &g_array_index(tokens, RouxToken, 0);
    while (at->kind != ROUX_TOKEN_END && !roux_token_is(at, "select"))
        at = roux_token_after(at);

    for (size_t i = 0; i < result->n_fields && roux_token_is(at, "select ,"); i++) {
        const RouxToken *first = ++at;
        while (!ends_item(at))
            at = roux_token_after(at);
        if (roux_token_is(at - 1, "*")) /* the items no longer keep step with the columns */
            return;
        RouxField *field = &result->fields[i];
        if (field->inferred && field->type.kind == ROUX_TEXT)
            field->type = roux_type(roux_sql_guess_kind(first, at, NULL));
    }
}

/* A SELECT's rank is how deeply it is nested. A CTE may be read from any depth, so it comes last.
 */
enum { CTE_RANK = ROUX_SQL_MAX_DEPTH + 1, NO_RANK };

/* The outermost select items that give a column some name. */
typedef struct {
    int rank;
    char *function; /* NULL unless each of them is one call of it */
} Origin;

typedef struct {
    const RouxDialect *dialect;
    GHashTable *origins; /* by the column's name, in lower case */
    int union_rank;      /* of the outermost; its other arm may give anything */
} Origins;

static void origin_free(void *origin)
{
    g_free(((Origin *)origin)->function);
    g_free(origin);
}

static bool ends_with_alias(const RouxToken *first, const RouxToken *last)
{
    return last > first && (roux_token_is_name(last) || last->kind == ROUX_TOKEN_STRING) &&
           (last[-1].kind != ROUX_TOKEN_SYMBOL || roux_token_is(last - 1, ")"));
}

static void note_item(Origins *self, const RouxToken *first, const RouxToken *last, int rank)
{
    g_autofree char *alias = ends_with_alias(first, last) ? roux_token_unquote(last) : NULL;
    if (alias)
        last -= roux_token_is(last - 1, "as") ? 2 : 1;
    bool is_call = last > first && roux_token_is_name(first) && first[1].to_close &&
                   last == first + 1 + first[1].to_close;
    if (!alias && !is_call)
        return;
    g_autofree char *name = alias ? g_ascii_strdown(alias, -1)
                                  : g_ascii_strdown(first->text, last->text + 1 - first->text);
    g_autofree char *function = is_call ? roux_token_name(first, self->dialect) : NULL;
    Origin *known = g_hash_table_lookup(self->origins, name);
    if (!known || rank < known->rank) {
        Origin origin = {rank, g_steal_pointer(&function)};
        g_hash_table_insert(self->origins, g_steal_pointer(&name),
                            g_memdup2(&origin, sizeof origin));
    } else if (rank == known->rank && g_strcmp0(function, known->function) != 0) {
        g_clear_pointer(&known->function, g_free);
    }
}

static void note_select_list(Origins *self, const RouxToken *at, const RouxToken *end, int rank)
{
    at += roux_token_is(at + 1, "distinct all");
    do {
        const RouxToken *first = ++at;
        while (at < end && (!ends_item(at) || roux_token_is(at - 1, "distinct")))
            at = roux_token_after(at);
        note_item(self, first, at - 1, rank);
    } while (at < end && roux_token_is(at, ","));
}

static void find_origins(Origins *self, const RouxToken *first, const RouxToken *end, int rank)
{
    for (const RouxToken *at = first; at < end; at = roux_token_after(at)) {
        if (at->to_close) {
            bool is_cte = at > first && roux_token_is(at - 1, "as materialized");
            find_origins(self, at + 1, at + at->to_close,
                         is_cte ? CTE_RANK : MIN(rank + 1, CTE_RANK));
        } else if (roux_token_is(at, "select")) {
            note_select_list(self, at, end, rank);
        } else if (roux_token_is(at, "union")) {
            self->union_rank = MIN(self->union_rank, rank);
        }
    }
}

GPtrArray *roux_sql_guess_functions(const RouxDialect *dialect, const char *query,
                                    const RouxSchema *result)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, query, NULL);
    g_autoptr(GHashTable) origins =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, origin_free);
    Origins self = {dialect, origins, NO_RANK};
    if (tokens)
        find_origins(&self, &g_array_index(tokens, RouxToken, 0),
                     &g_array_index(tokens, RouxToken, tokens->len - 1), 0);
    GPtrArray *functions = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < result->n_fields; i++) {
        g_autofree char *name = g_ascii_strdown(result->fields[i].name, -1);
        const Origin *origin = g_hash_table_lookup(origins, name);
        bool is_sure = origin && origin->rank < self.union_rank;
        g_ptr_array_add(functions, is_sure ? g_strdup(origin->function) : NULL);
    }
    return functions;
}

/* SQLite's date functions read the clock when they are given 'now', or nothing. */
static bool is_given_now(const RouxToken *open)
{
    for (const RouxToken *at = open + 1; at < open + open->to_close; at = roux_token_after(at)) {
        if (at->kind == ROUX_TOKEN_STRING &&
            g_ascii_strncasecmp(at->text, "'now'", at->length) == 0)
            return true;
    }
    return open->to_close == 1;
}

static bool asks_for_time(const RouxToken *at)
{
    if (!at[1].to_close)
        return roux_token_is(at, "current_date current_timestamp localtimestamp");
    if (roux_token_is(at, "date datetime julianday strftime unixepoch"))
        return is_given_now(at + 1);
    return roux_token_is(at, "now current_timestamp localtimestamp clock_timestamp "
                             "statement_timestamp transaction_timestamp");
}

bool roux_sql_reads_clock(const char *sql)
{
    static const RouxDialect every_quote = {
        .backtick_names = true, .dollar_strings = true, .escape_strings = true};
    g_autoptr(GArray) tokens = roux_sql_tokenize(&every_quote, sql, NULL);
    for (size_t i = 0; tokens && i + 1 < tokens->len; i++) {
        if (asks_for_time(&g_array_index(tokens, RouxToken, i)))
            return true;
    }
    return false;
}
