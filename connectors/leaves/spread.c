#include "connectors/leaves/spread.h"

#include <sys/stat.h>
#include <xxhash.h>

#include "base/text.h"
#include "connectors/leaves/holders.h"
#include "connectors/leaves/scatter.h"
#include "eventstore/query/plan_wire.h"
#include "eventstore/store/contents.h"
#include "eventstore/store/folder.h"

#define MEMORY_FILE "leaves.json"

typedef struct {
    RouxRemoteRows base;
    char *token, *name;
    int64_t deadline_ms;
    json_t *present; /* the leaves that have the table, as for a scatter */
    json_t *absent;  /* the same for those whose part is missing, each with its "reason" */
} Spread;

static void spread_free(void *data)
{
    Spread *self = data;
    json_decref(self->present);
    json_decref(self->absent);
    g_free(self->token);
    g_free(self->name);
    g_free(self);
}

static bool gather(const RouxRemoteRows *base, const RouxEventPlan *plan, RouxEventQuery *query,
                   RouxMonitor *monitor, RouxError **err)
{
    const Spread *self = (const Spread *)base;
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (!roux_plan_save(plan, bytes, err))
        return false;
    size_t i;
    const json_t *leaf;
    json_array_foreach (self->absent, i, leaf) {
        roux_leaf_tell_left_out(roux_options_text(leaf, "url", ""),
                                roux_options_text(leaf, "reason", ""), monitor);
        roux_event_query_miss(query, roux_leaf_count(leaf, "rows"));
    }
    RouxScatter scatter = {self->token,   self->name, self->deadline_ms,
                           self->present, bytes,      monitor};
    return roux_scatter(&scatter, query, err);
}

/* What the leaves say */

/* Its rows would count twice. */
static bool check_listed_once(const RouxFleet *fleet, const RouxLeafCalls *calls, RouxError **err)
{
    g_autoptr(json_t) urls = json_object();
    for (size_t i = 0; i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(calls, i);
        const char *id = roux_options_text(call->answer.head, "leaf", call->url);
        const char *other = roux_options_text(urls, id, NULL);
        if (other) {
            roux_error_set(err, ROUX_ERROR_USAGE, "%s and %s are the same leaf", other, call->url);
            return roux_error_hint(err, "List each leaf once.");
        }
        json_object_set_new(urls, id, json_string(call->url));
    }
    return true;
}

/* By URL, the last description of each leaf's part. Nothing relies on the file: without it the
 * shares of absent leaves are only guessed less well. */
static json_t *recall(const RouxFleet *fleet, const RouxLeafCalls *calls, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, MEMORY_FILE, NULL);
    g_autoptr(json_t) before = json_load_file(path, 0, NULL);
    json_t *parts = json_object();
    for (size_t i = 0; i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(calls, i);
        json_t *part = call->error ? json_object_get(before, call->url)
                                   : json_object_get(call->answer.head, "part");
        if (part)
            json_object_set(parts, call->url, part);
    }
    if (json_object_size(parts) && !json_equal(parts, before))
        roux_leaves_remember(path, parts);
    return parts;
}

/* The rows to count for a leaf of which none are known. */
static int64_t equal_share(json_t *parts)
{
    int64_t n_rows = 0;
    const char *url;
    const json_t *part;
    json_object_foreach (parts, url, part)
        n_rows += roux_leaf_count(part, "rows");
    return MAX(n_rows / (int64_t)MAX(json_object_size(parts), 1), 1);
}

static Spread *spread_new(const RouxFleet *fleet, const RouxLeafCalls *calls, const char *name,
                          json_t *parts, const json_t *lost)
{
    Spread *self = g_new(Spread, 1);
    *self = (Spread){{gather},           g_strdup(fleet->token), g_strdup(name),
                     fleet->deadline_ms, json_array(),           json_array()};
    for (size_t i = 0; i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(calls, i);
        const json_t *part = json_object_get(parts, call->url);
        json_int_t n_rows = roux_leaf_count(part, "rows");
        if (call->error)
            json_array_append_new(self->absent,
                                  json_pack("{ss sI ss}", "url", call->url, "rows",
                                            n_rows ? n_rows : (json_int_t)equal_share(parts),
                                            "reason", call->error->message));
        else if (part)
            json_array_append_new(self->present,
                                  json_pack("{ss sI}", "url", call->url, "rows", n_rows));
    }
    size_t i;
    json_t *folder;
    json_array_foreach (lost, i, folder) {
        if (!roux_leaf_count(folder, "rows"))
            json_object_set_new(folder, "rows", json_integer(equal_share(parts)));
        json_array_append(self->absent, folder);
    }
    return self;
}

static void add_fields(RouxContents *contents, const json_t *part)
{
    const unsigned stored_kinds = (1U << ROUX_DATUM_INTERVAL) - 1;
    const char *name;
    const json_t *kinds;
    json_object_foreach (json_object_get(part, "fields"), name, kinds)
        roux_contents_add_field(contents, name, (unsigned)json_integer_value(kinds) & stored_kinds);
}

/* The version changes too when a leaf goes or comes back. */
static RouxEventTable *assemble(const RouxFleet *fleet, const RouxLeafCalls *calls,
                                const char *folder, const char *name, const json_t *parts)
{
    RouxContents *contents = roux_contents_new();
    struct stat status = {0};
    for (size_t i = 0; i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(calls, i);
        const json_t *part = json_object_get(parts, call->url);
        const char *version = call->error ? "absent" : roux_options_text(part, "version", "");
        roux_contents_advance(contents, XXH3_64bits(version, strlen(version)));
        add_fields(contents, part);
        status.st_size += roux_leaf_count(part, "bytes");
    }
    return roux_event_table_new(folder, name, contents, -1, &status);
}

static bool check_is_found(const RouxFleet *fleet, const RouxLeafCalls *calls, const char *name,
                           const json_t *parts, const json_t *lost, RouxError **err)
{
    const RouxLeafCall *absent = NULL;
    size_t n_absent = 0;
    for (size_t i = fleet->n_leaves; i-- > 0;) {
        if (roux_leaf_calls_at(calls, i)->error) {
            absent = roux_leaf_calls_at(calls, i);
            n_absent++;
        }
    }
    if (n_absent < fleet->n_leaves && json_object_size(parts))
        return true;
    const json_t *folder = json_array_get(lost, 0);
    if (folder)
        return roux_error_set(err, ROUX_ERROR_DATA, "leaf %s has lost event table \"%s\": %s",
                              roux_options_text(folder, "url", ""), name,
                              roux_options_text(folder, "reason", ""));
    if (!absent)
        return roux_error_set(err, ROUX_ERROR_NOT_FOUND, "no leaf has an event table \"%s\"", name);
    roux_leaf_call_check(absent, err);
    return n_absent == fleet->n_leaves
               ? roux_error_wrap(err, "no leaf answered")
               : roux_error_wrap(err, "no leaf that answered has an event table \"%s\"", name);
}

RouxEventTable *roux_spread_table_open(const RouxFleet *fleet, const char *dir, const char *name,
                                       RouxMonitor *monitor, RouxError **err)
{
    g_autofree char *folder = roux_folder_path(dir, name, err);
    g_autoptr(json_t) head = json_pack("{so}", "table", roux_leaf_text(name));
    RouxLeafRequest request = {"describe", head, NULL, fleet->deadline_ms};
    g_autoptr(RouxLeafCalls) calls =
        folder ? roux_fleet_ask_all(fleet, request, monitor, err) : NULL;
    if (!calls || !check_listed_once(fleet, calls, err))
        return NULL;
    g_autoptr(json_t) parts = recall(fleet, calls, folder);
    g_autoptr(json_t) lost = roux_holders_find_lost(dir, name, fleet, calls);
    if (!check_is_found(fleet, calls, name, parts, lost, err))
        return NULL;
    RouxEventTable *table = assemble(fleet, calls, folder, name, parts);
    table->remote = &spread_new(fleet, calls, name, parts, lost)->base;
    table->free_remote = spread_free;
    return table;
}

static double count_rows(const json_t *leaves)
{
    double n_rows = 0;
    for (size_t i = 0; i < json_array_size(leaves); i++)
        n_rows += (double)roux_leaf_count(json_array_get(leaves, i), "rows");
    return n_rows;
}

double roux_spread_table_coverage(const RouxEventTable *table)
{
    const Spread *self = (const Spread *)table->remote;
    double n_present = count_rows(self->present), n_absent = count_rows(self->absent);
    return n_absent > 0 ? n_present / (n_present + n_absent) : 1;
}

char **roux_spread_tables_list(const RouxFleet *fleet, RouxMonitor *monitor)
{
    g_autoptr(json_t) head = json_object();
    g_autoptr(RouxLeafCalls) calls = roux_fleet_ask_all(
        fleet, (RouxLeafRequest){"tables", head, NULL, fleet->deadline_ms}, monitor, NULL);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; calls && i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(calls, i);
        if (call->error)
            roux_leaf_tell_left_out(call->url, call->error->message, monitor);
        const char *name;
        for (size_t k = 0; (name = roux_options_item(call->answer.head, "tables", k)); k++)
            if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, g_strdup(name));
    }
    roux_sort_texts(names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

/* Summaries */

static void add_summary(RouxTableSummary *sum, const RouxEventTable *table,
                        const RouxLeafCall *call)
{
    const json_t *part = call->answer.head;
    sum->n_blocks += roux_leaf_count(part, "blocks");
    sum->n_rows += roux_leaf_count(part, "rows");
    sum->n_lost_rows += roux_leaf_count(part, "lost_rows");
    sum->n_events += json_number_value(json_object_get(part, "events"));
    sum->min_time = MIN(sum->min_time, roux_options_integer(part, "min_time", INT64_MAX));
    sum->max_time = MAX(sum->max_time, roux_options_integer(part, "max_time", INT64_MIN));
    for (size_t i = 0; i < table->n_fields; i++) {
        const json_t *field =
            json_object_get(json_object_get(part, "fields"), table->fields[i].name);
        sum->fields[i].kinds |= (unsigned)roux_leaf_count(field, "kinds");
        sum->fields[i].encodings |= (unsigned)roux_leaf_count(field, "encodings");
        sum->fields[i].n_values += roux_leaf_count(field, "values");
        sum->fields[i].n_bytes += roux_leaf_count(field, "bytes");
    }
    const char *damage;
    for (size_t i = 0; (damage = roux_options_item(part, "damage", i)); i++)
        g_ptr_array_add(sum->damage, g_strdup_printf("leaf %s: %s", call->url, damage));
}

RouxTableSummary *roux_spread_table_summarise(const RouxFleet *fleet, const RouxEventTable *table,
                                              RouxMonitor *monitor, RouxError **err)
{
    const json_t *absent = json_array_get(((const Spread *)table->remote)->absent, 0);
    if (absent) {
        roux_error_set(err, ROUX_ERROR_CONNECTION, "cannot check leaf %s: %s",
                       roux_options_text(absent, "url", ""),
                       roux_options_text(absent, "reason", ""));
        return NULL;
    }
    g_autoptr(json_t) head = json_pack("{so}", "table", roux_leaf_text(table->name));
    g_autoptr(RouxLeafCalls) calls = roux_fleet_ask_all(
        fleet, (RouxLeafRequest){"summarise", head, NULL, ROUX_LEAF_LONG_MS}, monitor, err);
    g_autoptr(RouxTableSummary) sum = calls ? roux_table_summary_new(table) : NULL;
    for (size_t i = 0; sum && i < fleet->n_leaves; i++) {
        if (!roux_leaf_call_check(roux_leaf_calls_at(calls, i), err))
            return NULL;
        add_summary(sum, table, roux_leaf_calls_at(calls, i));
    }
    return g_steal_pointer(&sum);
}
