/* Which of the ledger's rows holds for each place. */
#include "connectors/trino/label.h"
#include "connectors/trino/ledger.h"
#include "connectors/trino/statement.h"

enum { NAME, MARK, FORMAT, BUILD_ID, RECORD };
enum { FIRST_FORMAT = 1 };

/* What one schema has under some names. Each is an object by name, and may be NULL. */
typedef struct {
    json_t *tables, *comments, *columns;
    json_t *rows; /* the ledger's, newest first */
} Findings;

static void findings_clear(Findings *found)
{
    json_decref(found->tables);
    json_decref(found->comments);
    json_decref(found->columns);
    json_decref(found->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

static json_t *fetch_rows(RouxTrino *trino, RouxTrinoScope scope, RouxError **err)
{
    g_autofree char *ledger = roux_trino_table(trino, scope.schema, ROUX_LEDGER_TABLE);
    g_autoptr(GString) sql = g_string_new(NULL);
    roux_trino_append(sql, "SELECT name, mark, format, build_id, record FROM %s WHERE true",
                      ledger);
    roux_trino_append_filter(sql, "name", scope.names);
    g_string_append(sql, " ORDER BY added DESC");
    g_autoptr(json_t) rows = roux_trino_fetch(trino, sql->str, err);
    json_t *by_name = rows ? json_object() : NULL;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        const char *name = roux_trino_cell(row, NAME);
        if (!json_object_get(by_name, name))
            json_object_set_new(by_name, name, json_array());
        json_array_append(json_object_get(by_name, name), row);
    }
    return by_name;
}

static bool describe_tables(RouxTrino *trino, RouxTrinoScope scope, Findings *found,
                            RouxError **err)
{
    g_autoptr(GPtrArray) existing = g_ptr_array_new();
    for (guint i = 0; i < scope.names->len; i++)
        if (roux_trino_kind(found->tables, scope.names->pdata[i]))
            g_ptr_array_add(existing, scope.names->pdata[i]);
    scope.names = existing;
    return existing->len == 0 || ((found->comments = roux_trino_list_comments(trino, scope, err)) &&
                                  (found->columns = roux_trino_list_columns(trino, scope, err)));
}

/* The ledger comes last, so that it has the row of any label that was seen. */
static bool look_up(RouxTrino *trino, RouxTrinoScope scope, Findings *found, RouxError **err)
{
    g_autoptr(GPtrArray) with_ledger = g_ptr_array_new();
    g_ptr_array_extend(with_ledger, (GPtrArray *)scope.names, NULL, NULL);
    g_ptr_array_add(with_ledger, ROUX_LEDGER_TABLE);
    found->tables = roux_trino_list_tables(
        trino, (RouxTrinoScope){scope.catalog, scope.schema, with_ledger}, err);
    if (!found->tables || !describe_tables(trino, scope, found, err))
        return false;
    return !roux_trino_kind(found->tables, ROUX_LEDGER_TABLE) ||
           (found->rows = fetch_rows(trino, scope, err));
}

static char **spell_columns(const json_t *columns, const RouxTrinoLabel *label)
{
    if (!columns)
        return NULL;
    char **names = g_new0(char *, json_array_size(columns) + 1);
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = roux_trino_cell(columns, i);
        const char *spelling = roux_trino_label_spell(label, name);
        names[i] = g_strdup(spelling ? spelling : name);
    }
    return names;
}

static const json_t *find_marked(const json_t *rows, const char *mark)
{
    for (size_t i = 0; mark && i < json_array_size(rows); i++)
        if (g_str_equal(roux_trino_cell(json_array_get(rows, i), MARK), mark))
            return json_array_get(rows, i);
    return NULL;
}

static void copy_row(const json_t *stored, bool holds, RouxLedgerRow *row)
{
    row->format = (int)json_integer_value(json_array_get(stored, FORMAT));
    row->build_id = holds ? g_strdup(json_string_value(json_array_get(stored, BUILD_ID))) : NULL;
    row->record = g_strdup(json_string_value(json_array_get(stored, RECORD)));
}

static void fill_row(const Findings *found, const char *name, RouxLedgerRow *row)
{
    RouxTrinoKind kind = roux_trino_kind(found->tables, name);
    g_auto(RouxTrinoLabel) label = roux_trino_label_read(found->comments, name);
    row->exists = kind != ROUX_TRINO_NOTHING;
    row->is_view = kind == ROUX_TRINO_VIEW;
    row->columns = spell_columns(json_object_get(found->columns, name), &label);

    const json_t *rows = json_object_get(found->rows, name);
    const json_t *marked = find_marked(rows, label.mark), *newest = json_array_get(rows, 0);
    if (marked)
        copy_row(marked, true, row);
    else if (g_strcmp0(label.output, name) == 0) /* it is Roux's, though its row is gone */
        row->format = MAX(FIRST_FORMAT, (int)json_integer_value(json_array_get(newest, FORMAT)));
    else if (newest) /* the table is gone, or has been given another comment */
        copy_row(newest, !row->exists, row);
}

static bool read_schema(RouxTrino *trino, const char *schema, const RouxPlace *places, size_t n,
                        RouxLedgerRow *rows, RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree size_t *indexes = g_new0(size_t, n);
    for (size_t i = 0; i < n; i++) {
        g_autofree char *its_schema = roux_trino_schema_of(trino, &places[i]);
        if (g_str_equal(its_schema, schema)) {
            indexes[names->len] = i;
            g_ptr_array_add(names, roux_trino_fold(places[i].name));
        }
    }
    g_auto(Findings) found = {0};
    if (!look_up(trino, (RouxTrinoScope){trino->url.catalog, schema, names}, &found, err))
        return false;
    for (guint i = 0; i < names->len; i++) {
        fill_row(&found, names->pdata[i], &rows[indexes[i]]);
        RouxTrinoOutput *output = roux_trino_output(trino, &places[indexes[i]]);
        if (output) {
            output->was_seen = true;
            output->kind = roux_trino_kind(found.tables, output->name);
        }
    }
    return true;
}

bool roux_trino_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                            RouxError **err)
{
    RouxTrino *trino = (RouxTrino *)conn;
    g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < n; i++) {
        g_autofree char *schema = roux_trino_schema_of(trino, &places[i]);
        if (*schema && g_hash_table_add(done, g_strdup(schema)) &&
            !read_schema(trino, schema, places + i, n - i, rows + i, err))
            return roux_error_wrap(err, "cannot read the ledger of schema \"%s\"", schema);
    }
    return true;
}
