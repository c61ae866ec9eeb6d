#include "notebook/result.h"

#include "base/calendar.h"
#include "base/monitor.h"
#include "base/text.h"

RouxResult *roux_result_new(void)
{
    return g_new0(RouxResult, 1);
}

RouxResult *roux_result_of_rows(const RouxBatch *rows, RouxError **err)
{
    g_autoptr(RouxResult) result = roux_result_new();
    result->rows = roux_builder_new(rows->schema);
    roux_builder_append_batch(result->rows, rows);
    return roux_builder_finish(result->rows, err) ? g_steal_pointer(&result) : NULL;
}

void roux_result_free(RouxResult *result)
{
    if (!result)
        return;
    roux_builder_free(result->rows);
    json_decref(result->chart);
    json_decref(result->value);
    json_decref(result->statements);
    g_free(result->printed);
    g_free(result->sql);
    g_free(result);
}

double roux_result_coverage(const RouxResult *result)
{
    double least = 1;
    const char *cell;
    const json_t *record;
    json_object_foreach (result->statements, cell, record) {
        const json_t *coverage = json_object_get(record, "coverage");
        least = coverage ? MIN(least, json_number_value(coverage)) : least;
    }
    return least;
}

char *roux_result_caveat(const RouxResult *result)
{
    double least = roux_result_coverage(result);
    g_autofree char *share = roux_coverage_text(least);
    return least < 1 ? g_strconcat("; partial, with coverage ", share, NULL) : g_strdup("");
}

bool roux_result_is_cut(const RouxResult *result)
{
    return result->rows && (result->has_more || result->rows->batch.n_rows > ROUX_SHOWN_ROWS);
}

char *roux_result_summary(const RouxResult *result)
{
    if (!result->rows)
        return g_strdup(result->chart ? "chart" : "value");
    size_t n_rows = result->rows->batch.n_rows;
    bool is_cut = !result->chart && roux_result_is_cut(result);
    g_autofree char *count =
        roux_count_of((int64_t)(is_cut ? MIN(n_rows, ROUX_SHOWN_ROWS) : n_rows), "row", "rows");
    const char *lead = is_cut ? "the first " : "";
    return g_strconcat(result->chart ? "chart of " : lead, count, NULL);
}

char *roux_result_age(const RouxResult *result, int64_t now_us)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"day", 86400}, {"hour", 3600}, {"minute", 60}};
    int64_t seconds = (now_us - result->at_us) / ROUX_US_PER_SECOND;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        long n = (long)(seconds / units[i].seconds);
        if (n > 0)
            return g_strdup_printf("%ld %s%s ago", n, units[i].name, n == 1 ? "" : "s");
    }
    return g_strdup("just now");
}
