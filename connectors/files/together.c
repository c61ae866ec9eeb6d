#include "connectors/files/together.h"

#include "base/type.h"
#include "connectors/files/plan.h"

/* How each column is read; NULL if there is no plan. */
static char *describe_plan(const RouxScanInput *input)
{
    g_autoptr(RouxPlan) plan = roux_plan_new(input->survey, &input->spellings, NULL, NULL);
    if (!plan)
        return NULL;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < plan->n_columns; i++) {
        const RouxReading *reading = &plan->columns[i].reading;
        g_string_append_printf(text, "%s %d %s\n", roux_type_name(reading->type).text,
                               reading->spelling, input->survey->columns[i].name);
    }
    return g_string_free(text, false);
}

static bool survey(RouxScanInput *input, RouxError **err)
{
    g_auto(RouxFileScan) scan = {.input = input};
    return roux_file_scan_to_end(&scan, err);
}

/* Rows that earlier reads set aside do not count against this one's max_rejects. */
static bool survey_all(RouxScanInput *input, GPtrArray *all, RouxError **err)
{
    g_autoptr(RouxSurvey) of_some = input->survey;
    GPtrArray *some = input->files;
    int64_t max_rejects = input->settings->max_rejects;
    input->survey = roux_survey_new(of_some->declared);
    input->files = all;
    input->settings->max_rejects = max_rejects > 0 ? INT64_MAX : max_rejects;
    bool surveyed = survey(input, err);
    input->files = some;
    input->settings->max_rejects = max_rejects;
    return surveyed;
}

bool roux_survey_together(RouxScanInput *input, GPtrArray *all, const char *memo, RouxError **err)
{
    if (!survey(input, err))
        return false;
    g_autofree char *alone = describe_plan(input), *before = NULL;
    if (alone && memo && g_file_get_contents(memo, &before, NULL, NULL) &&
        g_str_equal(alone, before))
        return true;
    if (!survey_all(input, all, err))
        return false;
    g_autofree char *together = describe_plan(input);
    g_autofree char *dir = memo ? g_path_get_dirname(memo) : NULL;
    if (together && dir && g_mkdir_with_parents(dir, 0777) == 0)
        g_file_set_contents(memo, together, -1, NULL);
    return true;
}
