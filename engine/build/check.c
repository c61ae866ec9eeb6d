#include "build/check.h"

#include "base/hash.h"
#include "base/render.h"
#include "build/offenders.h"

enum { SHOWN_ROWS = 5 };

typedef struct {
    RouxSession *session;
    RouxCheckSubject *subjects;
    size_t n_subjects;
    json_t *results;
    json_t *offenders;  /* a list for each subject */
    RouxError *failure; /* of the first check that failed */
    GString *evidence;  /* its rows, and then the other failures */
} Checking;

static bool has_columns(const RouxCheck *check, const RouxCheckSubject *subject)
{
    for (size_t i = 0; i < json_array_size(check->columns); i++)
        if (roux_schema_find(subject->columns,
                             json_string_value(json_array_get(check->columns, i))) < 0)
            return false;
    return true;
}

/* Among several outputs, those that have its columns; if none has, the first, to say so. */
static bool applies(const Checking *checking, const RouxCheck *check, size_t index)
{
    const char *output = roux_options_text(check->options, "output", NULL);
    if (output)
        return g_str_equal(output, checking->subjects[index].output->name);
    bool any_has = false;
    for (size_t i = 0; i < checking->n_subjects; i++)
        any_has |= has_columns(check, &checking->subjects[i]);
    return any_has && check->kind != ROUX_CHECK_SQL ? has_columns(check, &checking->subjects[index])
                                                    : index == 0;
}

static void append_rows(GString *text, const RouxFinding *finding)
{
    if (finding->rows)
        roux_render_table(text, &finding->rows->batch, MIN(finding->rows->batch.n_rows, SHOWN_ROWS),
                          false);
}

static void report(Checking *checking, const RouxCheck *check, const RouxDataset *output,
                   const RouxFinding *finding)
{
    g_autofree char *line = g_strdup_printf(
        "check \"%s\" %s%s%s: %s", check->title, check->only_warns ? "warns" : "failed",
        checking->n_subjects > 1 ? " on " : "", checking->n_subjects > 1 ? output->name : "",
        finding->fault);
    if (check->only_warns) {
        roux_monitor_notice(checking->session->monitor,
                            finding->rows ? "%s; see \"roux show %s --failed\"" : "%s", line,
                            output->name);
        return;
    }
    if (checking->failure) {
        g_string_append_printf(checking->evidence, "%s\n", line);
    } else {
        roux_error_set(&checking->failure, ROUX_ERROR_CHECK, "%s", line);
        roux_error_at(&checking->failure, check->source.file, check->source.line);
    }
    append_rows(checking->evidence, finding);
    if (finding->rows)
        roux_error_hint(&checking->failure, "See the rows with \"roux show %s --failed\".",
                        output->name);
}

static bool run_check(Checking *checking, const RouxCheck *check, size_t index, RouxError **err)
{
    RouxCheckSubject *subject = &checking->subjects[index];
    if (subject->is_unfinished && check->kind > ROUX_CHECK_ROW_COUNT)
        return true;
    g_autofree char *hash = roux_hash_json(check->call);
    bool only_new = subject->new_rows && json_object_get(subject->passed, hash);
    g_auto(RouxFinding) finding = {0};
    if (!roux_check_examine(checking->session, check, subject, only_new, &finding, err)) {
        roux_error_at(err, check->source.file, check->source.line);
        return roux_error_wrap(err, "check \"%s\"", check->title);
    }
    const char *status = !finding.fault ? "passed" : check->only_warns ? "warned" : "failed";
    json_array_append_new(checking->results,
                          json_pack("{ss ss ss ss?}", "output", subject->output->name, "check",
                                    check->title, "status", status, "message", finding.fault));
    if (!finding.fault) {
        if (subject->passes && check->kind <= ROUX_CHECK_UNIQUE)
            json_object_set_new(subject->passes, hash, json_true());
        return true;
    }
    json_array_append_new(json_array_get(checking->offenders, index),
                          roux_offenders_entry(check->title, &finding));
    subject->new_rows_fail |= only_new && !check->only_warns && check->kind < ROUX_CHECK_UNIQUE;
    report(checking, check, subject->output, &finding);
    return true;
}

static bool run_all(Checking *checking, RouxError **err)
{
    const RouxRecipe *recipe = checking->session->recipe;
    for (size_t i = 0; i < recipe->checks->len; i++) {
        const RouxCheck *check = &g_array_index(recipe->checks, RouxCheck, i);
        for (size_t j = 0; j < checking->n_subjects; j++)
            if (applies(checking, check, j) && !run_check(checking, check, j, err))
                return false;
    }
    return true;
}

static void keep_offenders(const Checking *checking)
{
    const RouxRecipe *recipe = checking->session->recipe;
    for (size_t i = 0; i < checking->n_subjects; i++) {
        g_autoptr(RouxError) error = NULL;
        if (!roux_offenders_save(recipe->flow->state_dir, checking->subjects[i].output->name,
                                 json_array_get(checking->offenders, i), &error))
            roux_monitor_notice(checking->session->monitor, "cannot keep the rows that failed: %s",
                                error->message);
    }
}

bool roux_checks_run(RouxSession *session, RouxCheckSubject *subjects, size_t n_subjects,
                     json_t *results, RouxError **err)
{
    g_autoptr(json_t) offenders = json_array();
    g_autoptr(GString) evidence = g_string_new(NULL);
    for (size_t i = 0; i < n_subjects; i++)
        json_array_append_new(offenders, json_array());
    Checking checking = {session, subjects, n_subjects, results, offenders, NULL, evidence};
    int64_t rows_fetched = session->rows_fetched;
    session->is_checking = true;
    bool ran = run_all(&checking, err);
    keep_offenders(&checking);
    session->is_checking = false;
    session->rows_fetched = rows_fetched;
    if (!checking.failure)
        return ran;
    checking.failure->detail = evidence->len ? g_strdup(g_strchomp(evidence->str)) : NULL;
    return roux_error_take(err, checking.failure);
}

json_t *roux_volumes_of(const json_t *record)
{
    json_t *volumes = json_object_get(record, "volumes"), *rows = json_object_get(record, "rows");
    return volumes ? json_copy(volumes) : rows ? json_pack("[O]", rows) : NULL;
}

json_t *roux_volumes_after(const RouxRecipe *recipe, const json_t *volumes, int64_t n_rows)
{
    bool is_wanted = false;
    for (size_t i = 0; i < recipe->checks->len; i++)
        is_wanted |= g_array_index(recipe->checks, RouxCheck, i).kind == ROUX_CHECK_VOLUME;
    if (!is_wanted)
        return NULL;
    json_t *after = volumes ? json_deep_copy(volumes) : json_array();
    if (n_rows >= 0)
        json_array_append_new(after, json_integer(n_rows));
    if (json_array_size(after) > ROUX_MAX_VOLUME_BUILDS + 1)
        json_array_remove(after, 0);
    return after;
}
