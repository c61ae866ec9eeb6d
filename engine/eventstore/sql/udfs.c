/* Calls of the functions that flow.lua declares. */
#include "eventstore/sql/parser.h"

#include "sql/quote.h"
#include "udf/udf.h"

const RouxUdf *roux_parser_find_udf(const RouxParser *p, const RouxToken *name)
{
    const RouxUdf *const *udf = p->host->udfs;
    g_autofree char *typed = udf ? roux_token_unquote(name) : NULL;
    while (udf && *udf && g_ascii_strcasecmp((*udf)->name, typed) != 0)
        udf++;
    return udf ? *udf : NULL;
}

static bool check_name(RouxParser *p, const RouxUdf *udf, RouxError **err)
{
    g_autoptr(GPtrArray) taken = roux_built_in_names(p);
    g_autofree char *lower = g_ascii_strdown(udf->name, -1);
    if (!g_ptr_array_find_with_equal_func(taken, lower, g_str_equal, NULL))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "SQL over events has a function of that name already");
    roux_error_hint(err, "Give the udf another name.");
    return roux_udf_blame(udf, err);
}

static bool check_result(const RouxUdf *udf, RouxError **err)
{
    if (udf->returns.kind != ROUX_BLOB)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "it returns a blob, which cannot be used on events");
    roux_error_hint(err, "Have it return text, or call it with step.apply.");
    return roux_udf_blame(udf, err);
}

static unsigned kinds_of_result(RouxKind kind)
{
    if (kind == ROUX_BOOLEAN)
        return ROUX_KINDS(BOOLEAN);
    if (roux_kind_is_number(kind))
        return kind == ROUX_INTEGER ? ROUX_KINDS(INTEGER) : ROUX_KINDS(DOUBLE);
    return roux_kind_is_time(kind) ? ROUX_KINDS(TIME) : ROUX_KINDS(TEXT);
}

const RouxTerm *roux_parse_udf_call(RouxParser *p, const RouxUdf *udf)
{
    const RouxToken *name = p->at;
    RouxError *error = NULL;
    if (!check_name(p, udf, &error) || !check_result(udf, &error))
        return roux_parser_fail_take(p, name, error);
    g_autoptr(GPtrArray) args = roux_parse_arguments(p);
    if (p->error)
        return roux_term_null(p);
    if (!roux_udf_check_arity(udf, args->len, &error) ||
        !roux_udf_prepare(udf, p->host->monitor, &error))
        return roux_parser_fail_take(p, name, error);

    g_autofree char *call = roux_sql_format(&roux_event_syntax, "%I(%s)", udf->name,
                                            roux_form_list(p, args->len, ", "));
    const char *form = roux_kind_is_time(udf->returns.kind)
                           ? roux_tree_format(p->tree, "roux_time(%s)", call)
                           : call;
    return roux_term_new(p,
                         (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_UDF, form, ROUX_LISTED_ARGS(args),
                                    .udf = udf, .kinds = kinds_of_result(udf->returns.kind)});
}
