/* For each field, one query finds the suspects among the chosen events: its commonest values, and
 * for numbers some thresholds. A second counts each suspect there and elsewhere. */
#include "eventstore/outliers/outliers.h"

#include <math.h>

#include "base/monitor.h"
#include "eventstore/archive/span.h"
#include "eventstore/kinds.h"

enum { N_COMMON_VALUES = 20, N_COMMON_LISTS = 500, MIN_VALUES_FOR_RANGES = 8 };
enum { ELSEWHERE, CHOSEN };

static const double thresholds[] = {0.02, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.98};
#define LEAST_SCORE 0.02

typedef struct {
    const char *field;
    RouxOp op; /* by which the field is tested against the value */
    RouxDatum value;
    double events, shares[2], score;
} Suspect;

typedef struct {
    RouxContrast *contrast;
    GPtrArray *memory;
    GStringChunk *texts;
    RouxMonitor quiet;      /* so that a damaged block is not named for each query */
    GHashTable *notices;    /* that have been passed on */
    const RouxExpr *side;   /* true or false */
    const RouxExpr *chosen; /* and within */
    double weights[2], n_samples[2];
    GArray *found; /* Suspect */
} Search;

static const RouxExpr *field_named(Search *search, const char *name)
{
    return roux_expr_new(search->memory, (RouxExpr){.op = ROUX_OP_FIELD, .name = name});
}

/* All the rows (RouxDatum) of a plan whose outputs are its key, if it has one, and its aggregates.
 */
static GArray *ask(Search *search, RouxEventPlan plan, RouxError **err)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    if (plan.n_keys)
        g_ptr_array_add(outputs, roux_expr_new(search->memory, (RouxExpr){.op = ROUX_OP_KEY}));
    for (size_t i = 0; i < plan.n_aggregates; i++)
        g_ptr_array_add(outputs, roux_expr_new(search->memory,
                                               (RouxExpr){.op = ROUX_OP_AGGREGATE, .index = i}));
    plan.n_outputs = outputs->len;
    plan.outputs = (const RouxExpr *const *)outputs->pdata;
    g_autoptr(RouxEventQuery) query =
        roux_event_query_new(search->contrast->table, &plan, &search->quiet);
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(RouxDatum));
    RouxEventRows rows;
    RouxRead read;
    while ((read = roux_event_query_next(query, &rows, err)) == ROUX_READ_BATCH) {
        for (size_t i = 0; i < rows.n_rows * plan.n_outputs; i++) {
            RouxDatum kept = roux_datum_keep(rows.data[i], search->texts);
            g_array_append_val(all, kept);
        }
    }
    RouxScanStats stats = roux_event_query_stats(query);
    search->contrast->coverage = MIN(search->contrast->coverage, roux_scan_coverage(&stats));
    search->contrast->rows_scanned += stats.rows_scanned;
    return read == ROUX_READ_END ? g_steal_pointer(&all) : NULL;
}

static GArray *ask_of_each_side(Search *search, const RouxAggregate *aggregates, size_t n,
                                RouxError **err)
{
    return ask(
        search,
        (RouxEventPlan){search->contrast->within, 1, &search->side, n, aggregates, .limit = -1},
        err);
}

static bool weigh_sides(Search *search, RouxError **err)
{
    static const RouxAggregate totals[] = {{.kind = ROUX_AGGREGATE_COUNT},
                                           {.kind = ROUX_AGGREGATE_SAMPLES}};
    g_autoptr(GArray) rows = ask_of_each_side(search, totals, G_N_ELEMENTS(totals), err);
    for (size_t i = 0; rows && i < rows->len; i += 1 + G_N_ELEMENTS(totals)) {
        const RouxDatum *row = &g_array_index(rows, RouxDatum, i);
        search->weights[row->i64] = roux_datum_real(row[1]);
        search->n_samples[row->i64] = roux_datum_real(row[2]);
    }
    search->contrast->n_chosen = search->weights[CHOSEN];
    search->contrast->n_others = search->weights[ELSEWHERE];
    return rows != NULL;
}

/* Finding suspects */

static void suspect(GArray *suspects, Suspect candidate)
{
    for (size_t i = 0; i < suspects->len; i++) {
        Suspect *known = &g_array_index(suspects, Suspect, i);
        if (known->op == candidate.op && roux_datum_compare(known->value, candidate.value) == 0) {
            known->events += candidate.events;
            return;
        }
    }
    g_array_append_val(suspects, candidate);
}

static void suspect_items(GArray *suspects, const char *field, RouxDatum list, double events)
{
    for (RouxDatum item; roux_datum_next_item(&list, &item);)
        suspect(suspects, (Suspect){field, ROUX_OP_HAS_ANY, item, .events = events});
}

static int compare_by_events(const void *a, const void *b)
{
    double left = ((const Suspect *)a)->events, right = ((const Suspect *)b)->events;
    return (left < right) - (left > right);
}

static bool suspect_common_values(Search *search, const RouxEventField *field, GArray *suspects,
                                  RouxError **err)
{
    static const RouxAggregate count = {.kind = ROUX_AGGREGATE_COUNT};
    const RouxExpr *key = field_named(search, field->name);
    RouxSortKey commonest = {roux_expr_new(search->memory, (RouxExpr){.op = ROUX_OP_AGGREGATE}),
                             .descending = true};
    bool has_lists = field->kinds & ROUX_KINDS(LIST);
    g_autoptr(GArray) rows =
        ask(search,
            (RouxEventPlan){search->chosen, 1, &key, 1, &count, .n_sort_keys = 1, &commonest,
                            has_lists ? N_COMMON_LISTS : N_COMMON_VALUES},
            err);
    for (size_t i = 0; rows && i < rows->len; i += 2) {
        const RouxDatum *row = &g_array_index(rows, RouxDatum, i);
        RouxOp op = row->kind ? has_lists ? ROUX_OP_HAS_ANY : ROUX_OP_EQUAL : ROUX_OP_IS;
        if (row->kind == ROUX_DATUM_LIST)
            suspect_items(suspects, field->name, row[0], roux_datum_real(row[1]));
        else
            suspect(suspects,
                    (Suspect){field->name, op, row[0], .events = roux_datum_real(row[1])});
    }
    g_array_sort(suspects, compare_by_events);
    g_array_set_size(suspects, MIN(suspects->len, N_COMMON_VALUES));
    return rows != NULL;
}

static bool suspect_ranges(Search *search, const char *field, GArray *suspects, RouxError **err)
{
    RouxAggregate percentiles[G_N_ELEMENTS(thresholds)];
    for (size_t i = 0; i < G_N_ELEMENTS(thresholds); i++)
        percentiles[i] = (RouxAggregate){ROUX_AGGREGATE_PERCENTILE, field_named(search, field),
                                         .fraction = thresholds[i]};
    g_autoptr(GArray) row =
        ask(search,
            (RouxEventPlan){search->chosen, .n_aggregates = G_N_ELEMENTS(percentiles), percentiles,
                            .limit = -1},
            err);
    for (size_t i = 0; row && i < row->len; i++) {
        RouxDatum value = g_array_index(row, RouxDatum, i);
        if (value.kind && thresholds[i] <= 0.7)
            suspect(suspects, (Suspect){field, ROUX_OP_AT_LEAST, value, .events = 0});
        if (value.kind && thresholds[i] >= 0.3)
            suspect(suspects, (Suspect){field, ROUX_OP_AT_MOST, value, .events = 0});
    }
    return row != NULL;
}

/* Judging them */

/* An end of Wilson's interval. It is wide, since many suspects are tried. */
static double bound_share(double share, double n_samples, double direction)
{
    const double z = 3, spread = z * z / n_samples;
    return (share + spread / 2 + direction * sqrt(spread * (share * (1 - share) + spread / 4))) /
           (1 + spread);
}

static bool count_suspects(Search *search, GArray *suspects, RouxError **err)
{
    g_autofree RouxAggregate *counts = g_new(RouxAggregate, suspects->len + 1);
    for (size_t i = 0; i < suspects->len; i++) {
        const Suspect *one = &g_array_index(suspects, Suspect, i);
        const RouxExpr *field = field_named(search, one->field);
        const RouxExpr *value = roux_expr_new(search->memory, (RouxExpr){.value = one->value});
        counts[i] = (RouxAggregate){
            ROUX_AGGREGATE_COUNT, .filter = ROUX_OPERATION(search->memory, one->op, field, value)};
    }
    g_autoptr(GArray) rows = ask_of_each_side(search, counts, suspects->len, err);
    for (size_t first = 0; rows && first < rows->len; first += 1 + suspects->len) {
        const RouxDatum *row = &g_array_index(rows, RouxDatum, first);
        for (size_t i = 0; i < suspects->len; i++) {
            Suspect *one = &g_array_index(suspects, Suspect, i);
            one->shares[row->i64] = MIN(roux_datum_real(row[1 + i]) / search->weights[row->i64], 1);
            one->events = row->i64 == CHOSEN ? roux_datum_real(row[1 + i]) : one->events;
        }
    }
    return rows != NULL;
}

/* Of a field's ranges, which overlap, only the best is kept. */
static void keep_the_guilty(Search *search, GArray *suspects)
{
    Suspect best_range = {.score = LEAST_SCORE};
    for (size_t i = 0; i < suspects->len; i++) {
        Suspect one = g_array_index(suspects, Suspect, i);
        one.score = bound_share(one.shares[CHOSEN], search->n_samples[CHOSEN], -1) -
                    bound_share(one.shares[ELSEWHERE], search->n_samples[ELSEWHERE], 1);
        if (one.op == ROUX_OP_AT_LEAST || one.op == ROUX_OP_AT_MOST)
            best_range = one.score > best_range.score ? one : best_range;
        else if (one.score > LEAST_SCORE)
            g_array_append_val(search->found, one);
    }
    /* A range that does little more than hold one guilty value says less than that value. */
    for (size_t i = 0; best_range.field && i < search->found->len; i++) {
        const Suspect *one = &g_array_index(search->found, Suspect, i);
        if (one->field == best_range.field && one->score > 0.9 * best_range.score)
            return;
    }
    if (best_range.field)
        g_array_append_val(search->found, best_range);
}

static bool search_field(Search *search, const RouxEventField *field, RouxError **err)
{
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    if (!suspect_common_values(search, field, suspects, err))
        return false;
    bool has_ranges = field->kinds & ROUX_NUMBER_KINDS && suspects->len >= MIN_VALUES_FOR_RANGES;
    if ((has_ranges && !suspect_ranges(search, field->name, suspects, err)) ||
        (suspects->len && !count_suspects(search, suspects, err)))
        return false;
    keep_the_guilty(search, suspects);
    return true;
}

/* The whole search */

static bool names_field(const RouxExpr *expr, const char *name)
{
    bool found = expr->op == ROUX_OP_FIELD && g_str_equal(expr->name, name);
    for (size_t i = 0; !found && i < expr->n_args; i++)
        found = names_field(expr->args[i], name);
    return found;
}

static int compare_by_score(const void *a, const void *b)
{
    double left = ((const Suspect *)a)->score, right = ((const Suspect *)b)->score;
    return (left < right) - (left > right);
}

static void append_condition(RouxBuilder *rows, size_t column, const Suspect *one)
{
    const char *test = one->op == ROUX_OP_AT_LEAST  ? ">="
                       : one->op == ROUX_OP_AT_MOST ? "<="
                       : one->op == ROUX_OP_HAS_ANY ? "has"
                                                    : "=";
    const char *type = roux_datum_kind_name(one->value.kind);
    roux_append_bytes(&rows->columns[column], test, strlen(test));
    roux_append_bytes(&rows->columns[column + 1], type, strlen(type));
}

static RouxBuilder *tabulate(const GArray *found, bool wants_conditions, RouxError **err)
{
    enum { N_USUAL_COLUMNS = 6 };
    static const RouxField columns[] = {{"field", {ROUX_TEXT, 0, 0}, false},
                                        {"value", {ROUX_TEXT, 0, 0}, false},
                                        {"events", {ROUX_INTEGER, 0, 0}, false},
                                        {"share", {ROUX_DOUBLE, 0, 0}, false},
                                        {"share_elsewhere", {ROUX_DOUBLE, 0, 0}, false},
                                        {"score", {ROUX_DOUBLE, 0, 0}, false},
                                        {"test", {ROUX_TEXT, 0, 0}, false},
                                        {"type", {ROUX_TEXT, 0, 0}, false}};
    size_t n_columns = wants_conditions ? G_N_ELEMENTS(columns) : N_USUAL_COLUMNS;
    g_autoptr(RouxBuilder) rows = roux_builder_new(&(RouxSchema){n_columns, (RouxField *)columns});
    g_autoptr(GString) value = g_string_new(NULL);
    for (size_t i = 0; i < found->len; i++) {
        const Suspect *one = &g_array_index(found, Suspect, i);
        g_string_assign(value, wants_conditions              ? ""
                               : one->op == ROUX_OP_AT_LEAST ? ">= "
                               : one->op == ROUX_OP_AT_MOST  ? "<= "
                                                             : "");
        roux_datum_print(value, one->value);
        roux_append_bytes(&rows->columns[0], one->field, strlen(one->field));
        if (one->value.kind)
            roux_append_bytes(&rows->columns[1], value->str, value->len);
        else
            roux_append_null(&rows->columns[1]);
        roux_append_i64(&rows->columns[2], llround(one->events));
        const double figures[] = {one->shares[CHOSEN], one->shares[ELSEWHERE], one->score};
        for (size_t j = 0; j < G_N_ELEMENTS(figures); j++)
            roux_append_f64(&rows->columns[3 + j], round(figures[j] * 1000) / 1000);
        if (wants_conditions)
            append_condition(rows, N_USUAL_COLUMNS, one);
    }
    return roux_builder_finish(rows, err) ? g_steal_pointer(&rows) : NULL;
}

static void say_once(void *data, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    const Search *search = data;
    bool is_of_coverage = strstr(text, "damaged") || g_str_has_prefix(text, "leaf ");
    if (is_of_coverage && g_hash_table_add(search->notices, g_strdup(text)))
        roux_monitor_notice(search->contrast->monitor, "%s", text);
}

static bool search_all(Search *search, RouxError **err)
{
    const RouxContrast *contrast = search->contrast;
    const RouxExpr *no = roux_expr_new(
        search->memory, (RouxExpr){.value = roux_datum_i64(ROUX_DATUM_BOOLEAN, false)});
    const RouxExpr *truth = ROUX_OPERATION(search->memory, ROUX_OP_OR, contrast->chosen, no);
    search->side = ROUX_OPERATION(search->memory, ROUX_OP_COALESCE, truth, no);
    search->chosen = contrast->within ? ROUX_OPERATION(search->memory, ROUX_OP_AND,
                                                       contrast->within, contrast->chosen)
                                      : contrast->chosen;
    if (!weigh_sides(search, err))
        return false;
    for (size_t i = 0;
         contrast->n_chosen > 0 && contrast->n_others > 0 && i < contrast->table->n_fields; i++) {
        const RouxEventField *field = &contrast->table->fields[i];
        bool is_ranked = !g_str_equal(field->name, ROUX_TIME_FIELD) &&
                         !g_str_equal(field->name, ROUX_RATE_FIELD) &&
                         !(contrast->hidden_fields && contrast->hidden_fields[i]) &&
                         !names_field(contrast->chosen, field->name);
        if (is_ranked && !search_field(search, field, err))
            return roux_error_wrap(err, "field \"%s\"", field->name);
    }
    return true;
}

RouxBuilder *roux_outliers_find(RouxContrast *contrast, RouxError **err)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GHashTable) notices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Suspect));
    Search search = {contrast, memory, texts, .notices = notices, .found = found};
    search.quiet = (RouxMonitor){.parent = contrast->monitor, .say = say_once, .data = &search};
    contrast->coverage = 1;
    if (roux_archive_is_reached(contrast->table, contrast->within))
        roux_monitor_notice(contrast->monitor, "only live events are compared, not archived ones");
    if (!search_all(&search, err))
        return NULL;
    g_array_sort(found, compare_by_score);
    return tabulate(found, contrast->wants_conditions, err);
}
