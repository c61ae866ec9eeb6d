/* Calls of aggregates and window functions. */
#include "eventstore/sql/parser.h"

#define LIKE_ARGUMENT 0U
#define AS_A_SUM (~0U)

typedef enum {
    WEIGHED,   /* the query engine has it */
    UNWEIGHED, /* an aggregate that only SQLite has */
    WINDOW,    /* no aggregate */
} Family;

typedef struct {
    const char *names;
    size_t least, most; /* arguments */
    unsigned kinds;
    Family family;
    RouxAggregateKind kind;
    const char *in_sqlite; /* how its call starts there, if that differs */
} Function;

static const Function functions[] = {
    {"count", 0, 1, ROUX_KINDS(INTEGER), WEIGHED, ROUX_AGGREGATE_COUNT, NULL},
    {"count_if countif", 1, 1, ROUX_KINDS(INTEGER), WEIGHED, ROUX_AGGREGATE_COUNT, "count("},
    {"sum total", 1, 1, AS_A_SUM, WEIGHED, ROUX_AGGREGATE_SUM, "sum("},
    {"avg", 1, 1, ROUX_KINDS(DOUBLE), WEIGHED, ROUX_AGGREGATE_AVG, NULL},
    {"min", 1, 1, LIKE_ARGUMENT, WEIGHED, ROUX_AGGREGATE_MIN, NULL},
    {"max", 1, 1, LIKE_ARGUMENT, WEIGHED, ROUX_AGGREGATE_MAX, NULL},
    {"samples", 0, 1, ROUX_KINDS(INTEGER), WEIGHED, ROUX_AGGREGATE_SAMPLES, "count("},
    {"approx_count_distinct", 1, 1, ROUX_KINDS(INTEGER), WEIGHED,
     ROUX_AGGREGATE_APPROX_COUNT_DISTINCT, "count(DISTINCT "},
    {"percentile approx_quantile", 2, 2, AS_A_SUM, WEIGHED, ROUX_AGGREGATE_PERCENTILE,
     "roux_percentile("},
    {"median", 1, 1, AS_A_SUM, WEIGHED, ROUX_AGGREGATE_PERCENTILE, "roux_percentile("},
    {"histogram", 1, 2, ROUX_KINDS(TEXT), WEIGHED, ROUX_AGGREGATE_HISTOGRAM, "roux_histogram("},

    {"group_concat string_agg", 1, 2, ROUX_KINDS(TEXT), UNWEIGHED, 0, "group_concat("},
    {"json_group_array", 1, 1, ROUX_KINDS(TEXT), UNWEIGHED, 0, NULL},
    {"json_group_object", 2, 2, ROUX_KINDS(TEXT), UNWEIGHED, 0, NULL},

    {"row_number rank dense_rank", 0, 0, ROUX_KINDS(INTEGER), WINDOW, 0, NULL},
    {"percent_rank cume_dist", 0, 0, ROUX_KINDS(DOUBLE), WINDOW, 0, NULL},
    {"ntile", 1, 1, ROUX_KINDS(INTEGER), WINDOW, 0, NULL},
    {"lag lead", 1, 3, LIKE_ARGUMENT, WINDOW, 0, NULL},
    {"first_value last_value", 1, 1, LIKE_ARGUMENT, WINDOW, 0, NULL},
    {"nth_value", 2, 2, LIKE_ARGUMENT, WINDOW, 0, NULL},
};

/* A call, up to its closing bracket. */
typedef struct {
    const RouxToken *name;
    const Function *function;
    bool is_distinct;
    GPtrArray *args;
    RouxTerm model;
} Call;

void roux_aggregate_names(GPtrArray *names)
{
    g_ptr_array_add(names, g_strdup("margin"));
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        g_autofree char **each = g_strsplit(functions[i].names, " ", -1);
        for (char **name = each; *name; name++)
            g_ptr_array_add(names, *name);
    }
}

static const Function *find_function(const RouxToken *name)
{
    if (roux_token_is(name, "min max") && roux_token_opens_list(name + 1))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (roux_token_is(name, functions[i].names))
            return &functions[i];
    return NULL;
}

static void take_fraction(RouxParser *p, Call *call)
{
    if (call->args->len == 1)
        g_ptr_array_add(call->args, (RouxTerm *)roux_tree_constant(p->tree, roux_datum_f64(0.5)));
    const RouxTerm *given = call->args->pdata[1];
    double fraction =
        given->kinds == ROUX_KINDS(DOUBLE) ? given->value.f64 : (double)given->value.i64;
    if (!roux_term_is_constant(given, ROUX_NUMBER_KINDS) || fraction < 0 || fraction > 1)
        roux_parser_fail(p, p->at - 2, "For the 99th percentile, give 0.99.",
                         "a percentile's fraction must be a constant from 0 to 1");
    call->model.aggregate.fraction = fraction;
}

/* NULL unless the condition holds. */
static const RouxTerm *one_if(RouxParser *p, const RouxTerm *condition)
{
    const RouxTerm *one = roux_term_i64(p, ROUX_DATUM_INTEGER, 1);
    return roux_term_new(
        p, (RouxTerm){ROUX_TERM_OPERATION, ROUX_OP_CASE, "CASE WHEN ? THEN ? ELSE ? END",
                      ROUX_ARGS(condition, one, roux_term_null(p)), .kinds = one->kinds});
}

static void parse_arguments(RouxParser *p, Call *call)
{
    const Function *function = call->function;
    GPtrArray *args = call->args;
    p->at += 2;
    call->is_distinct = roux_parse_quantifier(p);
    if (!roux_parser_sees(p, ")") && (function->least || !roux_parser_accept(p, "*")))
        roux_parse_expressions(p, args);
    roux_parser_expect(p, ")");
    if (!roux_parser_check_arity(p, call->name, args->len, MAX(function->least, call->is_distinct),
                                 function->most))
        return;
    if (roux_token_is(call->name, "count_if countif"))
        args->pdata[0] = (RouxTerm *)one_if(p, args->pdata[0]);
    if (function->kind == ROUX_AGGREGATE_PERCENTILE)
        take_fraction(p, call);
    if (function->kind == ROUX_AGGREGATE_HISTOGRAM && args->len == 2) {
        const RouxTerm *width = g_ptr_array_steal_index(args, 1);
        args->pdata[0] = (RouxTerm *)roux_term_bucket(p, width, args->pdata[0]);
    }
}

static unsigned kinds_of_result(const Call *call)
{
    const RouxTerm *argument = call->model.aggregate.argument;
    unsigned kinds = call->function->kinds;
    if (!argument)
        return kinds;
    if (kinds == LIKE_ARGUMENT && roux_token_is(call->name, "lag lead") && call->args->len == 3)
        return argument->kinds | ((const RouxTerm *)call->args->pdata[2])->kinds;
    if (kinds == LIKE_ARGUMENT)
        return argument->kinds;
    if (kinds != AS_A_SUM)
        return kinds;
    return argument->kinds & ROUX_KINDS(DOUBLE) ? ROUX_NUMBER_KINDS : ROUX_KINDS(INTEGER);
}

/* So that SQLite leaves out what is no number, and says so, as the query engine does. */
static const RouxTerm *only_numbers(RouxParser *p, const RouxTerm *term)
{
    const char *subject = "values";
    if (term->kind == ROUX_TERM_COLUMN)
        subject = roux_tree_format(p->tree, "values of \"%s\"",
                                   roux_relation_column(term->item->relation, term->column)->name);
    return roux_term_new(p, (RouxTerm){ROUX_TERM_VENEER, .form = "roux_number(?, ?)",
                                       ROUX_ARGS(term, roux_term_text(p, subject)),
                                       .kinds = term->kinds});
}

static GString *describe_call(RouxParser *p, Call *call)
{
    const Function *function = call->function;
    RouxAggregateKind kind = function->kind;
    RouxTerm *model = &call->model;
    bool takes_numbers = kind >= ROUX_AGGREGATE_SUM && kind <= ROUX_AGGREGATE_PERCENTILE;
    const RouxTerm *argument = call->args->len ? call->args->pdata[0] : NULL;
    if (takes_numbers && argument && argument->kinds == ROUX_KINDS(INTERVAL))
        argument = call->args->pdata[0] = (RouxTerm *)roux_term_epoch(p, argument);
    if (takes_numbers && argument && roux_term_means_time(argument))
        roux_parser_fail(p, call->name, "Take epoch(time) for its seconds.",
                         "a time is not a number");
    if (takes_numbers && argument && argument->kinds & (ROUX_KINDS(TEXT) | ROUX_KINDS(LIST)))
        call->args->pdata[0] = (RouxTerm *)only_numbers(p, argument);
    model->aggregate.argument = argument;
    model->aggregate.kind = kind;
    model->kinds = kinds_of_result(call);

    bool counts = function->family == WEIGHED && roux_token_is(call->name, "count samples");
    if (call->is_distinct && counts)
        model->aggregate.kind = ROUX_AGGREGATE_COUNT_DISTINCT;
    else if (function->family != WEIGHED ||
             (call->is_distinct && !roux_token_is(call->name, "min max")))
        model->traits = ROUX_NEEDS_SQLITE;

    g_autofree char *name = roux_token_name(call->name, &roux_event_syntax);
    GString *form = g_string_new(NULL);
    g_string_printf(form, "%s%s%s%s)", function->in_sqlite ? function->in_sqlite : name,
                    function->in_sqlite ? "" : "(", call->is_distinct ? "DISTINCT " : "",
                    counts && !argument ? "*" : roux_form_list(p, call->args->len, ", "));
    return form;
}

static const RouxTerm *finish_call(RouxParser *p, Call *call)
{
    g_autoptr(GString) form = describe_call(p, call);
    RouxTerm *model = &call->model;
    if (roux_parser_accept(p, "filter ( where")) {
        model->aggregate.filter = roux_parse_expression(p);
        g_ptr_array_add(call->args, (RouxTerm *)model->aggregate.filter);
        g_string_append(form, " FILTER (WHERE ?)");
        roux_parser_expect(p, ")");
    }
    bool has_window = roux_parser_accept(p, "over");
    if (has_window)
        roux_parse_window(p, form, call->args);
    else if (call->function->family == WINDOW)
        roux_parser_unexpected(p, "OVER");
    for (size_t i = 0; i < call->args->len; i++)
        roux_parser_forbid(p, call->name, call->args->pdata[i],
                           ROUX_HAS_WINDOW | (has_window ? 0 : ROUX_HAS_AGGREGATE),
                           has_window ? "a window function" : "an aggregate");
    if (call->function->family != WINDOW && p->scope && !p->scope->select->aggregate_at)
        p->scope->select->aggregate_at = call->name;
    model->kind = has_window ? ROUX_TERM_SYNTAX : ROUX_TERM_AGGREGATE;
    model->traits |= has_window ? ROUX_HAS_WINDOW | ROUX_NEEDS_SQLITE : ROUX_HAS_AGGREGATE;
    model->form = form->str;
    model->n_args = call->args->len;
    model->args = (const RouxTerm **)call->args->pdata;
    return roux_term_new(p, *model);
}

/* SQLite sees only rows that stand for themselves, so there it is 0. */
static const RouxTerm *parse_margin(RouxParser *p)
{
    const RouxToken *name = p->at;
    p->at += 2;
    const RouxTerm *of = roux_parse_expression(p);
    roux_parser_expect(p, ")");
    if (of->kind != ROUX_TERM_AGGREGATE || of->traits & ROUX_NEEDS_SQLITE ||
        of->aggregate.kind > ROUX_AGGREGATE_SUM)
        return roux_parser_fail(p, name, "Write margin(count(*)) or margin(sum(bytes)).",
                                "margin() takes a count or a sum");
    bool is_count = of->aggregate.kind == ROUX_AGGREGATE_COUNT;
    RouxTerm model = {
        ROUX_TERM_AGGREGATE,         .form = roux_tree_format(p->tree, "abs(0.0 * %s)", of->form),
        .n_args = of->n_args,        .args = of->args,
        .aggregate = of->aggregate,  .kinds = ROUX_KINDS(DOUBLE),
        .traits = ROUX_HAS_AGGREGATE};
    model.aggregate.kind = is_count ? ROUX_AGGREGATE_MARGIN_OF_COUNT : ROUX_AGGREGATE_MARGIN_OF_SUM;
    return roux_term_new(p, model);
}

/* total() is a sum that is a double, and never NULL. */
static const RouxTerm *as_total(RouxParser *p, const RouxTerm *sum)
{
    const RouxTerm *zero = roux_tree_constant(p->tree, roux_datum_f64(0));
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    g_ptr_array_add(choices, (RouxTerm *)roux_term_arithmetic(p, ROUX_OP_ADD, sum, zero));
    g_ptr_array_add(choices, (RouxTerm *)zero);
    return roux_term_coalesce(p, choices);
}

static const RouxTerm *parse_call(RouxParser *p, const Function *function)
{
    g_autoptr(GPtrArray) args = g_ptr_array_new();
    Call call = {p->at, function, .args = args};
    parse_arguments(p, &call);
    if (p->error)
        return roux_term_null(p);
    const RouxTerm *term = finish_call(p, &call);
    return roux_token_is(call.name, "total") ? as_total(p, term) : term;
}

/* At a function's name. */
static bool has_over(const RouxToken *name)
{
    const RouxToken *next = roux_token_after(name + 1);
    if (roux_token_is(next, "filter") && next[1].to_close)
        next = roux_token_after(next + 1);
    return roux_token_is(next, "over");
}

const RouxTerm *roux_parse_aggregate(RouxParser *p)
{
    if (roux_parser_sees(p, "margin"))
        return parse_margin(p);
    const Function *function = find_function(p->at);
    if (!function)
        return NULL;
    if (!p->scope || has_over(p->at))
        return parse_call(p, function);
    /* An aggregate reads rows, so within it no alias hides a column. */
    GPtrArray *shadowed = g_steal_pointer(&p->scope->shadowed);
    const RouxTerm *term = parse_call(p, function);
    p->scope->shadowed = shadowed;
    return term;
}
