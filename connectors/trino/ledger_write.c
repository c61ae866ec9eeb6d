/* Adding to the ledger. Rows are only appended, since appends alone never conflict in Iceberg, and
 * Hive has nothing else. */
#include "base/monitor.h"
#include "connectors/trino/ledger.h"
#include "connectors/trino/statement.h"

/* Each append is one more file for every later build to open. */
enum { MAX_LEDGER_FILES = 32 };

static bool make_ledger(RouxTrino *trino, const char *ledger, RouxError **err)
{
    g_autofree char *sql =
        roux_trino_format("CREATE TABLE IF NOT EXISTS %s (name varchar, mark varchar,"
                          " format integer, build_id varchar, record varchar, added timestamp(6))",
                          ledger);
    return roux_trino_run(trino, sql, err);
}

/* Makes the ledger, or counts its files, when the connection first writes to it. */
static int64_t *open_ledger(RouxTrino *trino, const char *ledger, RouxError **err)
{
    int64_t *known = g_hash_table_lookup(trino->ledger_files, ledger);
    if (known)
        return known;
    g_autofree char *sql = roux_trino_format("SELECT count(DISTINCT \"$path\") FROM %s", ledger);
    if (!make_ledger(trino, ledger, err))
        return NULL;
    int64_t n_files = trino->is_iceberg ? roux_trino_count(trino, sql, err) : 0;
    if (n_files < 0)
        return NULL;
    known = g_memdup2(&n_files, sizeof n_files);
    g_hash_table_insert(trino->ledger_files, g_strdup(ledger), known);
    return known;
}

/* Keeps two rows of each output, in one file. If the one that holds is older still, then two builds
 * since have not finished, and another is due anyway. A failure only leaves the ledger as it is. */
static void compact(RouxTrino *trino, const char *ledger)
{
    static const char *const statements[] = {
        "DELETE FROM %s WHERE mark IN (SELECT mark FROM (SELECT mark, row_number()"
        " OVER (PARTITION BY name ORDER BY added DESC) AS age FROM %s) WHERE age > 2)",
        "ALTER TABLE %s EXECUTE optimize",
        "ALTER TABLE %s EXECUTE expire_snapshots",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        g_autofree char *sql = roux_trino_format(statements[i], ledger, ledger);
        roux_trino_run(trino, sql, NULL);
    }
}

static bool append(RouxTrino *trino, const char *ledger, const RouxTrinoOutput *output,
                   const RouxLedgerRow *row, RouxError **err)
{
    int64_t *n_files = open_ledger(trino, ledger, err);
    if (!n_files)
        return false;
    if (trino->is_iceberg && ++*n_files > MAX_LEDGER_FILES) {
        compact(trino, ledger);
        *n_files = 2;
    }
    g_autofree char *format = g_strdup_printf("%d", row->format);
    g_autofree char *sql = roux_trino_format(
        "INSERT INTO %s (name, mark, format, build_id, record, added) VALUES (%L, %L, %s, %L, %L,"
        " CAST(current_timestamp(6) AT TIME ZONE 'UTC' AS timestamp(6)))",
        ledger, output->name, output->staged.name, format, row->build_id, row->record);
    return roux_trino_run(trino, sql, err);
}

/* Iceberg retries a commit only a few times, so a machine's recipes queue for it, without a word.
 */
static RouxMachineLock *await_turn(RouxTrino *trino, const char *ledger, RouxError **err)
{
    RouxMonitor quiet = {.parent = trino->base.monitor};
    g_autofree char *key = roux_trino_lock_key(trino, ledger);
    return roux_machine_lock_acquire((const char *[]){key, NULL}, &quiet, err);
}

bool roux_trino_add_to_ledger(RouxTrino *trino, const RouxTrinoOutput *output,
                              const RouxLedgerRow *row, RouxError **err)
{
    g_autofree char *ledger = roux_trino_table(trino, output->schema, ROUX_LEDGER_TABLE);
    RouxMachineLock *lock = await_turn(trino, ledger, err);
    bool added = lock && append(trino, ledger, output, row, err);
    roux_machine_lock_release(lock);
    return added ||
           roux_error_wrap(err, "cannot write the ledger of schema \"%s\"", output->schema);
}
