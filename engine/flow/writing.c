#include "flow/writing.h"

#include "base/duration.h"
#include "base/options.h"
#include "base/suggest.h"
#include "flow/flow.h"

static const char *const mode_names[] = {"replace", "view",    "append",
                                         "merge",   "history", "partition"};

static const RouxOptionSpec partition_options[] = {
    {"column", ROUX_OPTION_TEXT, true},    {"by", ROUX_OPTION_TEXT, true},
    {"since", ROUX_OPTION_TEXT, true},     {"zone", ROUX_OPTION_TEXT, false},
    {"follows", ROUX_OPTION_TABLE, false}, {0},
};

const char *roux_write_mode_name(RouxWriteMode mode)
{
    return mode_names[mode];
}

static bool misused(const char *fact, const char *advice, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "%s", fact);
    return roux_error_hint(err, "%s", advice);
}

static bool read_mode(RouxWriting *writing, const json_t *options, RouxError **err)
{
    const char *name = roux_options_text(options, "write", "replace");
    for (writing->mode = 0; writing->mode < ROUX_WRITE_PARTITIONS; writing->mode++)
        if (g_str_equal(name, mode_names[writing->mode]))
            return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no way to write called \"%s\"", name);
    return roux_error_suggest(err, name, mode_names, ROUX_WRITE_PARTITIONS);
}

static bool read_key(RouxWriting *writing, const json_t *options, RouxError **err)
{
    bool is_keyed = writing->mode == ROUX_WRITE_MERGE || writing->mode == ROUX_WRITE_HISTORY;
    writing->key = json_object_get(options, "key");
    if (is_keyed && !json_array_size(writing->key))
        return misused("it has no key to match rows by", "Add key = { \"id\" }.", err);
    return is_keyed || !writing->key ||
           misused("a key is for write = \"merge\" or \"history\"",
                   "Set \"write\", or remove \"key\".", err);
}

static bool read_cursor(RouxWriting *writing, const json_t *options, RouxError **err)
{
    writing->cursor = roux_options_text(options, "cursor", NULL);
    return !writing->cursor || roux_writing_is_incremental(writing) ||
           misused("a cursor is for write = \"append\", \"merge\" or \"history\"",
                   "Set \"write\", or remove \"cursor\".", err);
}

static bool read_lookback(RouxWriting *writing, const json_t *options, RouxError **err)
{
    const json_t *lookback = writing->lookback = json_object_get(options, "lookback");
    double seconds = 0;
    if (lookback && !(writing->key && writing->cursor))
        return misused("a lookback needs a cursor and a key",
                       "Without a key, the rows that it reads again would be added twice.", err);
    return (json_is_number(lookback) && json_number_value(lookback) == 0) ||
           roux_duration_option(options, "lookback", &seconds, err);
}

static bool read_delete_missing(RouxWriting *writing, const json_t *options, RouxError **err)
{
    writing->delete_missing = roux_options_boolean(options, "delete_missing", false);
    return !writing->delete_missing || writing->key ||
           misused("delete_missing needs a key", "Add write = \"merge\" and key = { \"id\" }.",
                   err);
}

static bool read_follows(RouxWriting *writing, const json_t *partition, RouxError **err)
{
    json_t *column, *follows = writing->follows = json_object_get(partition, "follows");
    const char *input;
    bool is_sound = json_array_size(follows) == 0;
    json_object_foreach (follows, input, column)
        is_sound &= json_is_string(column);
    return is_sound || misused("\"follows\" does not name a column for each input",
                               "Write follows = { orders = \"day\" }.", err);
}

static bool read_partition(RouxWriting *writing, const json_t *options, RouxError **err)
{
    json_t *partition = json_object_get(options, "partition");
    if (!partition)
        return true;
    if (writing->mode != ROUX_WRITE_REPLACE)
        return misused("a partitioned output replaces one period at a time",
                       "Remove \"write\", or \"partition\".", err);
    if (!json_is_object(partition))
        return misused(
            "\"partition\" has no named options",
            "Write partition = { column = \"day\", by = \"day\", since = \"2026-01-01\" }.", err);
    const char *culprit = NULL;
    RouxPeriodRange since;
    if (!roux_options_check(partition, partition_options, NULL, &culprit, err) ||
        !roux_periods_init(&writing->periods, roux_options_text(partition, "by", NULL),
                           roux_options_text(partition, "zone", "UTC"), err) ||
        !roux_period_parse(&writing->periods, roux_options_text(partition, "since", NULL), &since,
                           err))
        return roux_error_wrap(err, "option \"partition\"");
    writing->mode = ROUX_WRITE_PARTITIONS;
    writing->partition_column = roux_options_text(partition, "column", NULL);
    writing->first_period = since.first;
    return read_follows(writing, partition, err);
}

static bool check_output(const RouxRecipe *recipe, RouxError **err)
{
    const RouxDataset *output = recipe->outputs->pdata[0];
    const char *mode = mode_names[recipe->writing.mode];
    if (recipe->writing.mode == ROUX_WRITE_VIEW && recipe->indexes->len)
        return misused("a view cannot have indexes", "Remove \"indexes\", or write a table.", err);
    if (!roux_writing_is_incremental(&recipe->writing))
        return true;
    if (recipe->outputs->len > 1) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is for a recipe with one output", mode);
        return roux_error_hint(err, "Give each output a recipe of its own.");
    }
    if (roux_connection_has_sql(output->connection))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is for a table, and \"%s\" is a file", mode,
                   output->name);
    return roux_error_hint(err, "Write a table, and copy it to the file with recipe.sync.");
}

static bool begins_with(const RouxIndex *index, const RouxIndex *start)
{
    for (size_t i = 0; i < start->n_columns; i++)
        if (i == index->n_columns || g_ascii_strcasecmp(index->columns[i], start->columns[i]) != 0)
            return false;
    return true;
}

static void add_own_index(RouxRecipe *recipe)
{
    const RouxWriting *writing = &recipe->writing;
    size_t n = writing->partition_column ? 1 : json_array_size(writing->key);
    g_autofree const char **columns = g_new(const char *, n);
    for (size_t i = 0; i < n; i++)
        columns[i] = writing->key ? json_string_value(json_array_get(writing->key, i))
                                  : writing->partition_column;
    RouxIndex index = {n, columns};
    bool is_needed = n > 0;
    for (size_t i = 0; i < recipe->indexes->len; i++)
        is_needed &= !begins_with(&g_array_index(recipe->indexes, RouxIndex, i), &index);
    if (!is_needed)
        return;
    index.columns = g_steal_pointer(&columns);
    g_array_append_val(recipe->indexes, index);
}

static bool check_only_adds(const RouxRecipe *recipe, const char **culprit, RouxError **err)
{
    static const char *const options[] = {"write",     "key",     "lookback", "delete_missing",
                                          "partition", "indexes", "types"};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (json_object_get(roux_recipe_options(recipe), *culprit = options[i])) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" does not apply to an event table",
                           options[i]);
            return roux_error_hint(err, "It has no schema, and is only added to. Remove it.");
        }
    }
    return true;
}

bool roux_recipe_read_writing(RouxRecipe *recipe, const char **culprit, RouxError **err)
{
    if (recipe->declaration->type->writes_events)
        return check_only_adds(recipe, culprit, err);
    static const struct {
        const char *option;
        bool (*read)(RouxWriting *, const json_t *, RouxError **);
    } readers[] = {{"write", read_mode},
                   {"key", read_key},
                   {"cursor", read_cursor},
                   {"lookback", read_lookback},
                   {"delete_missing", read_delete_missing},
                   {"partition", read_partition}};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        *culprit = readers[i].option;
        if (!readers[i].read(&recipe->writing, roux_recipe_options(recipe), err))
            return false;
    }
    *culprit = recipe->writing.partition_column ? "partition" : "write";
    add_own_index(recipe);
    return check_output(recipe, err);
}

bool roux_recipe_check_follows(const RouxRecipe *recipe, RouxError **err)
{
    const char *name;
    json_t *column;
    json_object_foreach (recipe->writing.follows, name, column) {
        const RouxDataset *input = roux_flow_dataset(recipe->flow, name, err);
        if (input && roux_recipe_reads(recipe, input))
            continue;
        roux_error_set(err, ROUX_ERROR_USAGE, "it follows \"%s\", which is not one of its inputs",
                       name);
        return roux_recipe_blame(recipe, "partition", err);
    }
    return true;
}
