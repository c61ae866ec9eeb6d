#include "connectors/trino/scratch.h"

#include <string.h>

#include "base/hash.h"
#include "base/monitor.h"
#include "connectors/trino/label.h"
#include "connectors/trino/statement.h"

#define NAME_PATTERN                                                                               \
    "^_roux_(?<purpose>" ROUX_TRINO_STAGE "|" ROUX_TRINO_TEMPORARY "|" ROUX_TRINO_SET_ASIDE ")_"   \
    "(?<owner>(?<machine>[0-9a-f]{8})_(?<started>[0-9]+)_[0-9a-f]{16})_[0-9]+$"

/* Nothing shows whether a build on another machine is alive, so it is given this long. */
enum { FOREIGN_LIFE_SECONDS = 7 * 24 * 3600 };

/* Processes with the same answer see each other's machine locks. */
static char *machine_name(void)
{
    g_autofree char *id = NULL;
    g_autofree char *network = g_file_read_link("/proc/self/ns/net", NULL);
    g_file_get_contents("/etc/machine-id", &id, NULL, NULL);
    g_autofree char *all =
        g_strjoin(" ", g_get_host_name(), network ? network : "", id ? id : "", NULL);
    g_autofree char *hash = roux_hash(all, strlen(all));
    return g_strndup(hash, 8);
}

static int64_t now_seconds(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static bool become_owner(RouxTrino *trino, RouxError **err)
{
    g_autofree char *machine = machine_name();
    g_autofree char *owner = g_strdup_printf("%s_%" G_GINT64_FORMAT "_%08x%08x", machine,
                                             now_seconds(), g_random_int(), g_random_int());
    trino->owner_lock =
        roux_machine_lock_acquire((const char *[]){owner, NULL}, trino->base.monitor, err);
    trino->owner = trino->owner_lock ? g_steal_pointer(&owner) : NULL;
    return trino->owner != NULL;
}

char *roux_trino_scratch_name(RouxTrino *trino, const char *purpose, RouxError **err)
{
    if (!trino->owner && !become_owner(trino, err))
        return NULL;
    return g_strdup_printf("_roux_%s_%s_%u", purpose, trino->owner, ++trino->n_scratch_tables);
}

void roux_trino_discard(RouxTrino *trino, RouxTrinoKind kind, const char *table_sql)
{
    g_autofree char *sql =
        roux_trino_format("DROP %s IF EXISTS %s", roux_trino_keyword(kind), table_sql);
    roux_trino_clean_up(trino, sql, NULL);
}

/* Sweeping */

static bool is_abandoned(const GMatchInfo *name)
{
    g_autofree char *here = machine_name();
    g_autofree char *machine = g_match_info_fetch_named(name, "machine");
    g_autofree char *started = g_match_info_fetch_named(name, "started");
    g_autofree char *owner = g_match_info_fetch_named(name, "owner");
    if (!g_str_equal(machine, here))
        return now_seconds() - g_ascii_strtoll(started, NULL, 10) > FOREIGN_LIFE_SECONDS;
    RouxMonitor impatient = {.deadline_us = 1};
    RouxMachineLock *lock =
        roux_machine_lock_acquire((const char *[]){owner, NULL}, &impatient, NULL);
    bool was_free = lock != NULL;
    roux_machine_lock_release(lock);
    return was_free;
}

/* An output that was set aside goes back, unless its successor has arrived. */
static void restore_or_discard(RouxTrino *trino, const char *schema, const json_t *tables,
                               const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (char *)name);
    g_autoptr(json_t) comments =
        roux_trino_list_comments(trino, (RouxTrinoScope){trino->url.catalog, schema, names}, NULL);
    g_auto(RouxTrinoLabel) label = roux_trino_label_read(comments, name);
    RouxTrinoKind kind = roux_trino_kind(tables, name);
    g_autofree char *table_sql = roux_trino_table(trino, schema, name);
    if (label.output && !roux_trino_kind(tables, label.output)) {
        g_autofree char *output_sql = roux_trino_table(trino, schema, label.output);
        g_autofree char *sql = roux_trino_format("ALTER %s %s RENAME TO %s",
                                                 roux_trino_keyword(kind), table_sql, output_sql);
        roux_trino_clean_up(trino, sql, NULL);
    } else if (comments) {
        roux_trino_discard(trino, kind, table_sql);
    }
}

static void sweep(RouxTrino *trino, const char *schema, json_t *tables)
{
    g_autoptr(GRegex) pattern = g_regex_new(NAME_PATTERN, 0, 0, NULL);
    const char *name;
    const json_t *type;
    json_object_foreach (tables, name, type) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern, name, 0, &match) || !is_abandoned(match))
            continue;
        g_autofree char *purpose = g_match_info_fetch_named(match, "purpose");
        g_autofree char *table_sql = roux_trino_table(trino, schema, name);
        if (g_str_equal(purpose, ROUX_TRINO_SET_ASIDE))
            restore_or_discard(trino, schema, tables, name);
        else
            roux_trino_discard(trino, roux_trino_kind(tables, name), table_sql);
    }
}

static int64_t count_schemas(RouxTrino *trino, const char *schema, RouxError **err)
{
    g_autofree char *sql = roux_trino_format(
        "SELECT count(*) FROM %I.information_schema.schemata WHERE schema_name = %L",
        trino->url.catalog, schema);
    return roux_trino_count(trino, sql, err);
}

/* It may be there already, empty; or another build may be making it. */
static bool make_schema(RouxTrino *trino, const char *schema, RouxError **err)
{
    g_autofree char *sql = roux_trino_format("CREATE SCHEMA %I.%I", trino->url.catalog, schema);
    g_autoptr(RouxError) error = NULL;
    if (roux_trino_run(trino, sql, &error) ||
        (error->code == ROUX_ERROR_SQL && count_schemas(trino, schema, NULL) > 0))
        return true;
    roux_error_take(err, g_steal_pointer(&error));
    return roux_error_wrap(err, "cannot make schema \"%s\"", schema);
}

bool roux_trino_enter_schema(RouxTrino *trino, const char *schema, RouxError **err)
{
    if (g_hash_table_contains(trino->swept_schemas, schema))
        return true;
    g_autoptr(json_t) tables =
        roux_trino_list_tables(trino, (RouxTrinoScope){trino->url.catalog, schema, NULL}, err);
    if (!tables || (json_object_size(tables) == 0 && !make_schema(trino, schema, err)))
        return false;
    sweep(trino, schema, tables);
    g_hash_table_add(trino->swept_schemas, g_strdup(schema));
    return true;
}
