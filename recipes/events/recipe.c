#include "recipes/events/recipe.h"

#include "build/lender.h"
#include "build/run.h"
#include "connectors/events/events.h"
#include "connectors/events/write.h"
#include "recipes/events/cursor.h"
#include "recipes/events/follow.h"
#include "recipes/events/policy.h"

static const RouxOptionSpec options[] = {
    {"input", ROUX_OPTION_TEXT, true},       {"time", ROUX_OPTION_TEXT, false},
    {"sample", ROUX_OPTION_INTEGER, false},  {"retain", ROUX_OPTION_SCALAR, false},
    {"max_size", ROUX_OPTION_SCALAR, false}, {"thin", ROUX_OPTION_TABLE, false},
    {"archive", ROUX_OPTION_TABLE, false},   {0},
};

static const RouxDataset *input_of(const RouxRecipe *recipe)
{
    return recipe->inputs->pdata[0];
}

static const RouxDataset *output_of(const RouxRecipe *recipe)
{
    return recipe->outputs->pdata[0];
}

/* A macro, so that the list of patterns lives in the caller's block. */
#define LOGS_OF(recipe)                                                                            \
    ((RouxLogs){(recipe)->flow->dir, (const char *[]){input_of(recipe)->place.name, NULL},         \
                .options = input_of(recipe)->place.options})

static bool is_file(const RouxDataset *dataset)
{
    return !roux_connection_has_sql(dataset->connection);
}

static bool check_input(const RouxRecipe *recipe, RouxError **err)
{
    const RouxDataset *input = input_of(recipe);
    if (!is_file(input) || input->connection->connector == recipe->flow->file_system->connector)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "input \"%s\" is neither a file nor a table",
                   input->name);
    roux_error_hint(err, "Copy it to a table first, with recipe.sync.");
    return roux_recipe_blame(recipe, "input", err);
}

static bool check_cursor(const RouxRecipe *recipe, RouxError **err)
{
    const RouxDataset *input = input_of(recipe);
    bool has_cursor = json_object_get(roux_recipe_options(recipe), "cursor");
    if (has_cursor != is_file(input))
        return true;
    if (has_cursor) {
        roux_error_set(err, ROUX_ERROR_USAGE, "a cursor is for a table, and \"%s\" is a file",
                       input->name);
        roux_error_hint(err, "Remove \"cursor\": Roux knows how far it has read each file.");
    } else {
        roux_error_set(err, ROUX_ERROR_USAGE,
                       "without a cursor, the new rows of table \"%s\" cannot be told from the old",
                       input->name);
        roux_error_hint(err, "Add cursor = \"id\", naming a column that never decreases.");
    }
    return roux_recipe_blame(recipe, has_cursor ? "cursor" : "input", err);
}

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    RouxEventPolicy policy;
    if (roux_options_integer(roux_recipe_options(recipe), "sample", 1) < 1) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"sample\" must be 1 or more");
        roux_error_hint(err, "sample = 10 keeps one event in ten.");
        return roux_recipe_blame(recipe, "sample", err);
    }
    return roux_recipe_add_inputs(recipe, "input", err) && check_input(recipe, err) &&
           check_cursor(recipe, err) &&
           roux_event_policy_read(recipe->flow, recipe->declaration, &policy, err);
}

static json_t *read_memo(const char *text)
{
    json_t *memo = text ? json_loads(text, 0, NULL) : NULL;
    return memo ? memo : json_object();
}

static bool fail_in_input(const RouxDataset *input, RouxError **err)
{
    roux_declaration_blame(input->declaration, "file", err);
    return roux_error_wrap(err, "input \"%s\"", input->name);
}

static bool find_work(const RouxRecipe *recipe, const char *memo_text, int64_t now_us,
                      char **reason, RouxError **err)
{
    const RouxDataset *input = input_of(recipe), *output = output_of(recipe);
    g_autoptr(json_t) memo = read_memo(memo_text);
    RouxLogNews news = ROUX_LOGS_TAKEN;
    if (is_file(input) && !input->producer &&
        !(roux_dataset_check_env(input, err) &&
          roux_logs_find_news(LOGS_OF(recipe), memo, &news, err)))
        return fail_in_input(input, err);
    if (news == ROUX_LOGS_CHANGED || news == ROUX_LOGS_WAITING) {
        *reason = g_strdup_printf("input %s %s", input->name,
                                  news == ROUX_LOGS_CHANGED ? "changed" : "has a line that waits");
    } else if (memo_text) {
        g_autofree char *dir = roux_events_dir(&output->connection->settings);
        g_autoptr(RouxEventTable) table = roux_event_table_open(dir, output->place.name, NULL);
        RouxEventPolicy policy;
        if (table && roux_event_policy_read(recipe->flow, recipe->declaration, &policy, NULL))
            *reason = g_strdup(roux_event_policy_due(&policy, table, memo, now_us));
    }
    return true;
}

/* If every line is bad, the fault is likelier the recipe's, and mending it must find them again.
 * One stray line does not hold up a log that has been read before. */
static bool check_some_good(RouxRun *run, const RouxIntake *intake, RouxError **err)
{
    RouxIntakeCounts counts = roux_intake_counts(intake);
    if (counts.n_good > 0 || counts.n_bad <= (roux_run_memo(run) ? 1 : 0))
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "no new line was good, so none is taken");
    return roux_error_hint(err,
                           "Check \"time\", and the input's format. If the lines are at fault, "
                           "they are left out once a good one follows.");
}

static bool take_new_rows(RouxRun *run, RouxIntake *intake, json_t *memo, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const RouxDataset *input = input_of(recipe);
    bool taken = is_file(input) ? roux_take_from_logs(LOGS_OF(recipe), memo, intake,
                                                      roux_run_monitor(run), err)
                                : roux_take_past_cursor(run, input->name, memo, intake, err);
    if (!taken || !roux_intake_flush(intake, err) || !check_some_good(run, intake, err))
        return false;
    roux_intake_sum_up(intake, "time = ");
    return true;
}

static bool fill(RouxRun *run, RouxEventWriter *writer, RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const RouxOptions *given = roux_recipe_options(recipe);
    const RouxDataset *output = output_of(recipe);
    RouxIntakeRules rules = {roux_options_text(given, "time", NULL),
                             roux_options_integer(given, "sample", 1), true, run->session.now_us};
    g_autofree char *dir = roux_events_dir(&output->connection->settings);
    g_autoptr(RouxIntake) intake =
        roux_intake_new(writer, dir, output->place.name, rules, roux_run_monitor(run));
    g_autoptr(json_t) memo = read_memo(roux_run_memo(run));
    RouxEventPolicy policy;
    if (!roux_event_policy_read(recipe->flow, recipe->declaration, &policy, err))
        return false;
    policy.archive.lender = roux_lender_of(run->session.warehouse);
    if ((run->is_afresh && !roux_archive_forget(writer, &policy.archive, err)) ||
        !take_new_rows(run, intake, memo, err) ||
        !roux_event_policy_apply(&policy, writer, memo, rules.now_us, roux_run_monitor(run), err))
        return false;
    g_autofree char *memo_text = json_dumps(memo, JSON_COMPACT);
    roux_run_set_memo(run, memo_text);
    return roux_intake_keep_rejects(intake, err);
}

static bool run_recipe(RouxRun *run, RouxError **err)
{
    const RouxDataset *output = output_of(roux_run_recipe(run));
    RouxConn *conn = roux_session_conn(&run->session, output->connection, ROUX_ACCESS_WRITE, err);
    RouxEventWriter *writer = conn ? roux_events_writer(conn, &output->place) : NULL;
    g_autoptr(RouxEventTable) before = writer ? roux_event_writer_table(writer, err) : NULL;
    if (!before)
        return false;
    if (run->is_afresh)
        roux_event_writer_clear(writer);
    g_autoptr(RouxEventTable) after =
        fill(run, writer, err) ? roux_event_writer_table(writer, err) : NULL;
    if (!after)
        return false;
    run->left_rows_alone = g_str_equal(before->version, after->version);
    *roux_session_stage(&run->session, output) = roux_events_describe_stage(after);
    return true;
}

const RouxRecipeType roux_events_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "events",
    .options = options,
    .declare = declare,
    .run = run_recipe,
    .writes_events = true,
    .find_work = find_work,
};
