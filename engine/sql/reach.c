#include "sql/reach.h"

#include <string.h>

#include "sql/lexer.h"

/* Keywords and types that a bracket may follow, then functions that SQL databases have built in. */
static const char harmless_before_bracket[] =
    "all and any as between by case cube distinct else except exists filter from group having in "
    "intersect join like limit materialized not on or over rollup row select sets then union using "
    "values when where char datetime decimal numeric timestamp varchar "
    "abs avg cast ceil ceiling char_length coalesce concat concat_ws count cume_dist date day "
    "dense_rank exp extract first_value floor greatest hour lag last_value lead least left length "
    "ln log10 lower lpad ltrim max min minute mod month now nth_value ntile nullif percent_rank "
    "position power quarter rank replace right round row_number rpad rtrim second sign sqrt "
    "date_add date_format datediff group_concat if ifnull "
    "stddev_pop stddev_samp substr substring sum trim upper var_pop var_samp week year";

static const char revealing_words[] =
    "current_user session_user system_user user current_role current_schema current_catalog "
    "current_path straight_join apply nextval currval next previous";

static const char followers_of_table[] =
    "cross except fetch for full group having inner intersect join left limit offset on order "
    "right straight_join tablesample union using where window";

/* Comments that some databases run, and names spelt with escapes. */
static bool has_doubtful_syntax(const char *sql)
{
    return g_regex_match_simple("/\\*M?!|--[^-\\s]|[uU]&\"", sql, G_REGEX_RAW, 0);
}

static bool is_cte_heading(const RouxToken *name)
{
    const RouxToken *after = roux_token_after(name + 1);
    return roux_token_is(name - 1, "with recursive ,") && roux_token_is(after, "as") &&
           after[1].to_close;
}

bool roux_sql_is_self_evident(const RouxDialect *dialect, const char *sql)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, sql, NULL);
    for (size_t i = 1; tokens && i + 1 < tokens->len; i++) {
        const RouxToken *at = &g_array_index(tokens, RouxToken, i);
        bool is_call = roux_token_is_name(at) && roux_token_is(at + 1, "(") && !is_cte_heading(at);
        if (is_call && (roux_token_is(at - 1, ".") || !roux_token_is(at, harmless_before_bracket)))
            return false;
        if (roux_token_is(at, revealing_words) ||
            (at->kind == ROUX_TOKEN_SYMBOL &&
             (memchr(at->text, '@', at->length) || *at->text == '{')))
            return false;
    }
    return tokens && !has_doubtful_syntax(sql);
}

/* Columns. */

/* Some databases ignore the case, and even the accents, of any letter. */
static char *fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *parted = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL);
    g_autoptr(GString) letters = g_string_new(NULL);
    for (const char *at = parted; *at; at = g_utf8_next_char(at))
        if (!g_unichar_ismark(g_utf8_get_char(at)))
            g_string_append_unichar(letters, g_utf8_get_char(at));
    return g_utf8_casefold(letters->str, -1);
}

static bool is_named(const RouxToken *at, const char *name)
{
    if (!roux_token_is_name(at))
        return false;
    g_autofree char *spelt = roux_token_unquote(at);
    return g_ascii_strcasecmp(spelt, name) == 0;
}

static bool is_column(const RouxToken *at, const RouxSchema *schema)
{
    for (size_t i = 0; i < schema->n_fields; i++)
        if (is_named(at, schema->fields[i].name))
            return true;
    return false;
}

static bool is_product(const RouxToken *star)
{
    const RouxToken *next = star + 1;
    return next->kind == ROUX_TOKEN_NUMBER || roux_token_is(next, "( - +") ||
           (roux_token_is_name(next) && !roux_token_is(next, "from into except exclude replace"));
}

/* Whether the SELECT in whose FROM the table stands takes columns that it does not name. */
static bool select_takes_all(const RouxToken *first, const RouxToken *table)
{
    const RouxToken *start = first;
    for (const RouxToken *at = first; at < table; at++)
        if (at->to_close && at + at->to_close > table)
            start = at + 1;
    if (!roux_token_is(start, "select with") || roux_token_is(table - 1, "table only in ."))
        return true;
    for (const RouxToken *at = start; at->kind != ROUX_TOKEN_END && !roux_token_is(at, ")");
         at = roux_token_after(at))
        if (roux_token_is(at, "natural pivot unpivot match_recognize") ||
            (roux_token_is(at, "*") && !is_product(at)))
            return true;
    return false;
}

/* An alias stands for the whole row, unless a column follows it, or it is being declared. */
static bool row_is_used(const RouxToken *first, const RouxToken *alias, const RouxSchema *schema)
{
    g_autofree char *name = roux_token_unquote(alias);
    for (const RouxToken *at = first + 1; at->kind != ROUX_TOKEN_END; at++) {
        if (at == alias || !is_named(at, name))
            continue;
        if (roux_token_is(at + 1, ".") ? !is_column(at + 2, schema) : !roux_token_is(at - 1, "as"))
            return true;
    }
    return false;
}

static bool may_use_all(const RouxToken *first, const RouxToken *table, const RouxSchema *schema)
{
    const RouxToken *alias = table + 1;
    roux_token_skip(&alias, "as");
    bool has_alias = roux_token_is_name(alias) && !roux_token_is(alias, followers_of_table);
    return table == first || !has_alias || roux_token_is(alias + 1, "(") ||
           select_takes_all(first, table) || row_is_used(first, alias, schema);
}

json_t *roux_sql_columns_used(const RouxDialect *dialect, const char *sql, const char *table,
                              const RouxSchema *schema)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, sql, NULL);
    if (!tokens || has_doubtful_syntax(sql))
        return json_true();
    const RouxToken *first = &g_array_index(tokens, RouxToken, 0);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const RouxToken *at = first; at->kind != ROUX_TOKEN_END; at++) {
        if (is_named(at, table) && may_use_all(first, at, schema))
            return json_true();
        if (roux_token_is_name(at)) {
            g_autofree char *spelt = roux_token_unquote(at);
            g_hash_table_add(names, fold(spelt));
        }
    }
    json_t *used = json_array();
    for (size_t i = 0; i < schema->n_fields; i++) {
        const char *name = schema->fields[i].name;
        g_autofree char *folded = fold(name);
        if (g_hash_table_contains(names, folded))
            json_array_append_new(used, json_string_nocheck(name));
    }
    return used;
}
