#include "build/outputs.h"

#include "base/calendar.h"
#include "base/type.h"

/* The outputs that are on one connection. */
typedef struct {
    const RouxConnection *connection;
    RouxConn *conn;
    size_t n;
    size_t *indexes; /* among the recipe's outputs */
    RouxPlace *places;
    RouxEntry *entries; /* room for the connector's */
} Group;

static void group_clear(void *data)
{
    Group *group = data;
    for (size_t i = 0; i < group->n; i++)
        roux_entry_clear(&group->entries[i]);
    g_free(group->indexes);
    g_free(group->places);
    g_free(group->entries);
}

/* Always in the flow's order of connections, so that no two recipes wait for each other. */
static GArray *group_outputs(RouxSession *session, const RouxRecipe *recipe, RouxError **err)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    size_t n = recipe->outputs->len;
    for (size_t c = 0; c < recipe->flow->connections->len; c++) {
        Group group = {recipe->flow->connections->pdata[c], .indexes = g_new(size_t, n),
                       .places = g_new(RouxPlace, n), .entries = g_new0(RouxEntry, n)};
        for (size_t i = 0; i < n; i++) {
            const RouxDataset *output = recipe->outputs->pdata[i];
            if (output->connection == group.connection) {
                group.indexes[group.n] = i;
                group.places[group.n++] = output->place;
            }
        }
        if (group.n == 0) {
            group_clear(&group);
            continue;
        }
        group.conn = roux_session_conn(session, group.connection, ROUX_ACCESS_WRITE, err);
        g_array_append_val(groups, group);
        if (!group.conn)
            return NULL;
    }
    return g_steal_pointer(&groups);
}

/* Moves the group's entries to the recipe's, and tells the other recipes. */
static void adopt_entries(RouxSession *session, const RouxRecipe *recipe, Group *group,
                          RouxEntry *entries)
{
    for (size_t i = 0; i < group->n; i++) {
        RouxEntry *entry = &entries[group->indexes[i]];
        roux_entry_clear(entry);
        *entry = group->entries[i];
        group->entries[i] = (RouxEntry){0};
        roux_warehouse_update(session->warehouse, recipe->outputs->pdata[group->indexes[i]], entry);
    }
}

static bool check_writable(const RouxDataset *output, RouxError **err)
{
    if (!output->connection->settings.read_only)
        return roux_dataset_check_env(output, err);
    roux_error_set(err, ROUX_ERROR_REFUSED, "output \"%s\" is on \"%s\", a read-only connection",
                   output->name, output->connection->name);
    return roux_error_hint(err, "Put the output on another connection.");
}

/* One database under two names would have the recipe wait for its own lock. */
static bool check_one_writer(const RouxDataset *output, const RouxDataset *other, RouxError **err)
{
    const RouxConnection *a = output->connection, *b = other->connection;
    if (a == b || !a->connector || !a->connector->single_writer ||
        !g_str_equal(a->settings.url, b->settings.url))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "connections \"%s\" and \"%s\" are one database", b->name,
                   a->name);
    return roux_error_hint(err, "Put this recipe's outputs on just one of them.");
}

static bool check_outputs(const GPtrArray *outputs, RouxError **err)
{
    for (size_t i = 0; i < outputs->len; i++) {
        if (!check_writable(outputs->pdata[i], err))
            return false;
        for (size_t j = 0; j < i; j++)
            if (!check_one_writer(outputs->pdata[i], outputs->pdata[j], err))
                return false;
    }
    return true;
}

static bool check_owned(const RouxDataset *output, const RouxEntry *entry, RouxError **err)
{
    if (!entry->exists || entry->format)
        return roux_entry_check_format(entry, output->name, err);
    roux_error_set(err, ROUX_ERROR_REFUSED, "%s \"%s\" %s",
                   roux_connection_has_sql(output->connection) ? "table" : "file",
                   output->place.name,
                   entry->replaced ? "was replaced or altered after Roux made it"
                                   : "already exists, and Roux did not make it");
    return roux_error_hint(err, "Roux never overwrites other people's data. Move or remove it, or "
                                "put the output elsewhere.");
}

bool roux_outputs_lock(RouxSession *session, const RouxRecipe *recipe, RouxEntry *entries,
                       RouxError **err)
{
    if (!check_outputs(recipe->outputs, err))
        return false;
    g_autoptr(GArray) groups = group_outputs(session, recipe, err);
    if (!groups)
        return false;
    /* The timeout bounds the wait for another process, but not the queue within this one. */
    roux_monitor_start_timeout(session->monitor, recipe->timeout_seconds);
    size_t n_locked = 0;
    bool ok = true;
    while (ok && n_locked < groups->len) {
        Group *group = &g_array_index(groups, Group, n_locked);
        ok = roux_conn_lock(group->conn, group->places, group->n, err);
        n_locked += ok;
        ok = ok && roux_entries_read(group->conn, group->places, group->n, group->entries, err);
        if (ok)
            adopt_entries(session, recipe, group, entries);
    }
    for (size_t i = 0; ok && i < recipe->outputs->len; i++)
        ok = check_owned(recipe->outputs->pdata[i], &entries[i], err);
    while (!ok && n_locked > 0)
        roux_conn_unlock(g_array_index(groups, Group, --n_locked).conn);
    return ok;
}

static RouxEntry entry_for(const RouxRun *run, size_t index, const char *build_id)
{
    const RouxSession *session = &run->session;
    const RouxStage *stage = &session->stages[index];
    const RouxDataset *output = session->recipe->outputs->pdata[index];
    json_t *record = json_pack(
        "{ss so so so so* ss*}", "recipe", roux_recipe_name(session->recipe), "built_at",
        roux_instant_to_json(session->now_us), "fingerprint",
        roux_fingerprint_to_json(session->fingerprint), "types", roux_schema_to_json(stage->schema),
        "rows", stage->n_rows < 0 ? NULL : json_integer(stage->n_rows), "memo", run->memo);
    json_object_update(record, json_object_get(run->kept, output->name));
    return (RouxEntry){true, ROUX_LEDGER_FORMAT, g_strdup(build_id), .record = record};
}

bool roux_outputs_publish(RouxRun *run, const char *build_id, RouxEntry *entries, RouxError **err)
{
    RouxSession *session = &run->session;
    g_autoptr(GArray) groups = group_outputs(session, session->recipe, err);
    for (size_t g = 0; groups && g < groups->len; g++) {
        Group *group = &g_array_index(groups, Group, g);
        for (size_t i = 0; i < group->n; i++)
            group->entries[i] = entry_for(run, group->indexes[i], build_id);
        if (!roux_entries_publish(group->conn, group->places, group->entries, group->n, err))
            return false;
        adopt_entries(session, session->recipe, group, entries);
    }
    return groups != NULL;
}

void roux_outputs_unlock(RouxSession *session, const RouxRecipe *recipe)
{
    g_autoptr(GArray) groups = group_outputs(session, recipe, NULL);
    for (size_t i = 0; groups && i < groups->len; i++)
        roux_conn_unlock(g_array_index(groups, Group, i).conn);
}
