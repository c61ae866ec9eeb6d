/* Calls of scalar functions: those that the query engine knows, and the rest of SQLite's. */
#include "eventstore/sql/parser.h"

#include <string.h>

#include "base/suggest.h"
#include "udf/udf.h"

enum { ANY_NUMBER = 100 }; /* SQLite takes little more */

#define ARG(index) ((const RouxTerm *)args->pdata[index])

static const RouxTerm *call_coalesce(RouxParser *p, GPtrArray *args)
{
    return roux_term_coalesce(p, args);
}

static const RouxTerm *call_iif(RouxParser *p, GPtrArray *args)
{
    return roux_term_case(p, args);
}

static const RouxTerm *call_nullif(RouxParser *p, GPtrArray *args)
{
    const RouxTerm *value = ARG(0);
    args->pdata[0] = (RouxTerm *)roux_term_compare(p, ROUX_OP_EQUAL, value, ARG(1));
    args->pdata[1] = (RouxTerm *)roux_term_null(p);
    g_ptr_array_add(args, (RouxTerm *)value);
    return roux_term_case(p, args);
}

static const RouxTerm *call_any(RouxParser *p, GPtrArray *args)
{
    return roux_term_has(p, ROUX_OP_HAS_ANY, args);
}

static const RouxTerm *call_all(RouxParser *p, GPtrArray *args)
{
    return roux_term_has(p, ROUX_OP_HAS_ALL, args);
}

static const RouxTerm *call_none(RouxParser *p, GPtrArray *args)
{
    return roux_term_not(p, call_any(p, args));
}

static const RouxTerm *call_regexp_matches(RouxParser *p, GPtrArray *args)
{
    return roux_term_regexp(p, ARG(0), ARG(1));
}

static const RouxTerm *call_now(RouxParser *p, G_GNUC_UNUSED GPtrArray *args)
{
    return roux_term_i64(p, ROUX_DATUM_TIME, p->host->now_us);
}

static const RouxTerm *call_time_bucket(RouxParser *p, GPtrArray *args)
{
    return roux_term_bucket(p, ARG(0), ARG(1));
}

static const RouxTerm *call_date_trunc(RouxParser *p, GPtrArray *args)
{
    return roux_term_truncate(p, ARG(0), ARG(1));
}

static const RouxTerm *call_epoch(RouxParser *p, GPtrArray *args)
{
    return roux_term_epoch(p, ARG(0));
}

static const RouxTerm *call_date_part(RouxParser *p, GPtrArray *args)
{
    return roux_term_part(p, ARG(0), ARG(1));
}

static const RouxTerm *call_to_timestamp(RouxParser *p, GPtrArray *args)
{
    return roux_term_to_time(p, ARG(0));
}

/* NULLs are passed over. */
static const RouxTerm *call_concat(RouxParser *p, GPtrArray *args)
{
    const char *form = roux_tree_format(p->tree, "('' || ifnull(%s, ''))",
                                        roux_form_list(p, args->len, ", '') || ifnull("));
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form,
                                       ROUX_LISTED_ARGS(args), .kinds = ROUX_KINDS(TEXT)});
}

/* SQLite's min and max are NULL if any argument is, so another takes the place of each NULL. */
static const RouxTerm *call_extreme(RouxParser *p, const char *name, GPtrArray *args)
{
    bool has_time = roux_kinds_of_all(args) & ROUX_KINDS(TIME);
    for (size_t i = 0; has_time && i < args->len; i++)
        args->pdata[i] = (RouxTerm *)roux_term_to_time(p, ARG(i));
    const RouxTerm *spare = roux_term_coalesce(p, args);
    for (size_t i = 0; i < args->len; i++)
        args->pdata[i] = (RouxTerm *)roux_term_new(
            p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_COALESCE, "coalesce(?, ?)",
                          ROUX_ARGS(ARG(i), spare), .kinds = spare->kinds});
    const char *form =
        roux_tree_format(p->tree, "%s(%s)", name, roux_form_list(p, args->len, ", "));
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form,
                                       ROUX_LISTED_ARGS(args), .kinds = spare->kinds});
}

static const RouxTerm *call_greatest(RouxParser *p, GPtrArray *args)
{
    return call_extreme(p, "max", args);
}

static const RouxTerm *call_least(RouxParser *p, GPtrArray *args)
{
    return call_extreme(p, "min", args);
}

static const struct {
    const char *name;
    size_t least, most; /* arguments */
    const RouxTerm *(*make)(RouxParser *, GPtrArray *args);
} own_functions[] = {
    {"coalesce", 2, ANY_NUMBER, call_coalesce},
    {"ifnull", 2, 2, call_coalesce},
    {"iif", 3, 3, call_iif},
    {"nullif", 2, 2, call_nullif},
    {"any", 2, ANY_NUMBER, call_any},
    {"all", 2, ANY_NUMBER, call_all},
    {"none", 2, ANY_NUMBER, call_none},
    {"regexp_matches", 2, 2, call_regexp_matches},
    {"now", 0, 0, call_now},
    {"time_bucket", 2, 2, call_time_bucket},
    {"date_trunc", 2, 2, call_date_trunc},
    {"epoch", 1, 1, call_epoch},
    {"date_part", 2, 2, call_date_part},
    {"to_timestamp", 1, 1, call_to_timestamp},
    {"concat", 1, ANY_NUMBER, call_concat},
    {"greatest", 2, ANY_NUMBER, call_greatest},
    {"least", 2, ANY_NUMBER, call_least},
};

bool roux_parser_check_arity(RouxParser *p, const RouxToken *name, size_t n, size_t least,
                             size_t most)
{
    if (n >= least && n <= most)
        return true;
    const char *range = least == most ? "" : roux_tree_format(p->tree, "%zu to ", least);
    roux_parser_fail(p, name, NULL, "%.*s() takes %s%zu argument%s, not %zu", (int)name->length,
                     name->text, range, most, least == 1 && most == 1 ? "" : "s", n);
    return false;
}

/* SQLite's own */

static unsigned kinds_of_call(const RouxToken *name, const GPtrArray *args)
{
    if (roux_token_is(name, "like glob json_valid"))
        return ROUX_KINDS(BOOLEAN);
    if (roux_token_is(name, "length instr unicode unixepoch random sign json_array_length"))
        return ROUX_KINDS(INTEGER);
    if (roux_token_is(name, "round julianday sqrt exp ln log log2 log10 pow power mod pi degrees "
                            "radians sin cos tan asin acos atan atan2 sinh cosh tanh"))
        return ROUX_KINDS(DOUBLE);
    if (roux_token_is(name, "abs ceil ceiling floor trunc"))
        return ARG(0)->kinds == ROUX_KINDS(INTEGER) ? ROUX_KINDS(INTEGER) : ROUX_NUMBER_KINDS;
    if (roux_token_is(name, "min max likely unlikely"))
        return roux_kinds_of_all(args);
    if (roux_token_is(name, "lower upper substr substring trim ltrim rtrim replace printf format "
                            "typeof hex quote char date time datetime strftime json json_array "
                            "json_object json_type"))
        return ROUX_KINDS(TEXT);
    return ROUX_SCALAR_KINDS;
}

static int add_name(void *names, G_GNUC_UNUSED int n_values, char **values,
                    G_GNUC_UNUSED char **columns)
{
    g_ptr_array_add(names, g_strdup(values[0]));
    return SQLITE_OK;
}

const char *roux_function_advice(const RouxToken *name)
{
    static const struct {
        const char *names, *advice;
    } missing[] = {
        {"stddev stddev_pop stddev_samp stdev variance var_pop var_samp",
         "The variance is avg(x * x) - avg(x) * avg(x), and the standard deviation its sqrt()."},
        {"arg_max arg_min argmax argmin max_by min_by",
         "Use ORDER BY with LIMIT 1, or row_number() OVER (PARTITION BY … ORDER BY …)."},
        {"unnest", "Write FROM requests, json_each(tags), whose column \"value\" has each item."},
        {"generate_series range", "Write WITH RECURSIVE series(n) AS (SELECT 1 UNION ALL "
                                  "SELECT n + 1 FROM series WHERE n < 10)."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(missing); i++)
        if (roux_token_is(name, missing[i].names))
            return missing[i].advice;
    return NULL;
}

static sqlite3 *probe_of(RouxParser *p)
{
    if (!p->probe)
        sqlite3_open(":memory:", &p->probe);
    return p->probe;
}

GPtrArray *roux_built_in_names(RouxParser *p)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    roux_aggregate_names(names);
    for (size_t i = 0; i < G_N_ELEMENTS(own_functions); i++)
        g_ptr_array_add(names, g_strdup(own_functions[i].name));
    sqlite3_exec(probe_of(p), "PRAGMA function_list", add_name, names, NULL);
    return names;
}

static void fail_as_unknown(RouxParser *p, const RouxToken *name)
{
    g_autoptr(GPtrArray) names = roux_built_in_names(p);
    for (const RouxUdf *const *udf = p->host->udfs; udf && *udf; udf++)
        g_ptr_array_add(names, g_strdup((*udf)->name));
    g_autofree char *typed = roux_token_unquote(name);
    const char *nearest = roux_nearest_name(typed, (const char *const *)names->pdata, names->len);
    const char *hint = roux_function_advice(name);
    if (!hint && nearest)
        hint = roux_tree_format(p->tree, "Did you mean %s()?", nearest);
    roux_parser_fail(p, name, hint, "no such function: %s", typed);
}

/* In WHERE, so that an aggregate which Roux does not know of is refused too. */
static bool check_with_sqlite(RouxParser *p, const RouxToken *name, const char *form)
{
    g_autofree char *sql = g_strconcat("SELECT 1 WHERE ", form, NULL);
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(probe_of(p), sql, -1, &statement, NULL);
    sqlite3_finalize(statement);
    if (status != SQLITE_OK && g_str_has_prefix(sqlite3_errmsg(p->probe), "no such function"))
        fail_as_unknown(p, name);
    else if (status != SQLITE_OK)
        roux_parser_fail(p, name, NULL, "%s", sqlite3_errmsg(p->probe));
    return status == SQLITE_OK;
}

/* SQLite's date functions read the clock when they are given 'now', or no time at all. */
static void use_own_clock(RouxParser *p, const RouxToken *name, GPtrArray *args)
{
    size_t index = roux_token_is(name, "strftime");
    if (args->len == index)
        g_ptr_array_add(args, (RouxTerm *)call_now(p, args));
    else if (args->len > index && roux_term_is_constant(ARG(index), ROUX_KINDS(TEXT)) &&
             g_ascii_strcasecmp(ARG(index)->value.bytes, "now") == 0)
        args->pdata[index] = (RouxTerm *)call_now(p, args);
}

static const RouxTerm *call_sqlite(RouxParser *p, const RouxToken *name, GPtrArray *args)
{
    if (roux_token_is(name, "date time datetime julianday strftime unixepoch"))
        use_own_clock(p, name, args);
    g_autofree char *lower = roux_token_name(name, &roux_event_syntax);
    const char *form =
        roux_tree_format(p->tree, "%s(%s)", lower, roux_form_list(p, args->len, ", "));
    if (p->error || !check_with_sqlite(p, name, form))
        return roux_term_null(p);
    unsigned traits = roux_token_is(name, "random randomblob") ? ROUX_IS_VOLATILE : 0;
    return roux_term_new(p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_SQLITE, form,
                                       ROUX_LISTED_ARGS(args), .kinds = kinds_of_call(name, args),
                                       .traits = traits});
}

GPtrArray *roux_parse_arguments(RouxParser *p)
{
    GPtrArray *args = g_ptr_array_new();
    p->at += 2;
    if (!roux_parser_sees(p, ")") && !roux_parser_accept(p, "*"))
        roux_parse_expressions(p, args);
    roux_parser_expect(p, ")");
    return args;
}

const RouxTerm *roux_parse_call(RouxParser *p)
{
    const RouxUdf *udf = roux_parser_find_udf(p, p->at);
    if (udf)
        return roux_parse_udf_call(p, udf);
    const RouxTerm *aggregate = roux_parse_aggregate(p);
    if (aggregate)
        return aggregate;
    const RouxToken *name = p->at;
    g_autoptr(GPtrArray) args = roux_parse_arguments(p);
    for (size_t i = 0; i < G_N_ELEMENTS(own_functions); i++) {
        if (!roux_token_is(name, own_functions[i].name))
            continue;
        bool fits = roux_parser_check_arity(p, name, args->len, own_functions[i].least,
                                            own_functions[i].most);
        return fits ? own_functions[i].make(p, args) : roux_term_null(p);
    }
    return call_sqlite(p, name, args);
}
