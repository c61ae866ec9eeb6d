#include "notebook/names.h"

#include <string.h>

#include "base/text.h"
#include "sql/quote.h"
#include "sql/reserved.h"

struct RouxNames {
    const RouxGraph *graph;
    const RouxDialect *dialect;
    /* In lower case, which is safe whether or not the database minds case. */
    GHashTable *spoken_for; /* the bare names that must still find something else */
    GHashTable *taken;      /* every name that there is, and those that have been made up */
    /* From a name as the user has it to its SQL. */
    GHashTable *cells, *ctes;
};

static GHashTable *name_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_name(GHashTable *set, const char *name)
{
    g_hash_table_insert(set, g_ascii_strdown(name, -1), NULL);
}

static bool has_name(GHashTable *set, const char *name)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    return g_hash_table_contains(set, folded);
}

static void gather(RouxNames *names, const RouxNode *body)
{
    const RouxStatement *statement = body->statement;
    for (size_t i = 0; i < statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(statement->tables, RouxTableRef, i);
        add_name(names->taken, table->name);
        if (table->qualified || roux_graph_cell_at(names->graph, body, table))
            continue;
        add_name(names->spoken_for, table->name);
        const RouxDataset *dataset = roux_flow_dataset_at(names->graph->flow, table);
        if (dataset && !dataset->place.schema) {
            add_name(names->spoken_for, dataset->place.name);
            add_name(names->taken, dataset->place.name);
        }
    }
    for (size_t i = 0; i < statement->ctes->len; i++)
        add_name(names->taken, statement->ctes->pdata[i]);
}

static bool is_too_long(const RouxNames *names, const char *name)
{
    return names->dialect->max_name_bytes && strlen(name) > names->dialect->max_name_bytes;
}

static char *spell(const RouxNames *names, const char *name, bool in_quotes)
{
    bool is_plain = !in_quotes && roux_flow_check_name("", name, NULL);
    return is_plain && !roux_sql_is_reserved(name) ? g_strdup(name)
                                                   : roux_sql_format(names->dialect, "%I", name);
}

static char *make_up(RouxNames *names, const char *base, const char *suffix)
{
    g_autofree char *name = g_strconcat(base, suffix, NULL);
    while (has_name(names->taken, name) || is_too_long(names, name)) {
        g_autofree char *seed = g_steal_pointer(&name);
        name = roux_name_with_hash(base, seed, names->dialect->max_name_bytes);
    }
    add_name(names->taken, name);
    return spell(names, name, false);
}

static void name_cells(RouxNames *names, const RouxNode *body)
{
    const GArray *tables = body->statement->tables;
    for (size_t i = 0; i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        const char *name = table->name;
        if (!roux_graph_cell_at(names->graph, body, table) ||
            g_hash_table_contains(names->cells, name))
            continue;
        bool is_free = !has_name(names->spoken_for, name) && !is_too_long(names, name);
        bool in_quotes = !g_ascii_isalpha(body->cell->source.text[table->span.start]);
        g_hash_table_insert(names->cells, g_strdup(name),
                            is_free ? spell(names, name, in_quotes)
                                    : make_up(names, name, "_cell"));
    }
}

static char *cte_key(const RouxNode *body, const char *name)
{
    return g_strdup_printf("%zu %s", body->cell->index, name);
}

static void name_ctes(RouxNames *names, const RouxNode *body)
{
    const RouxStatement *statement = body->statement;
    for (size_t i = 0; i < statement->cte_mentions->len; i++) {
        const char *name = g_array_index(statement->cte_mentions, RouxTableRef, i).name;
        g_autofree char *key = cte_key(body, name);
        if (!g_hash_table_contains(names->ctes, key) &&
            (has_name(names->spoken_for, name) || has_name(names->cells, name)))
            g_hash_table_insert(names->ctes, g_steal_pointer(&key), make_up(names, name, "_cte"));
    }
    /* A database that is weak on scopes also confuses two CTEs of one name. */
    for (size_t i = 0; body->dialect->inner_with_is_blind && i < statement->ctes->len; i++)
        add_name(names->spoken_for, statement->ctes->pdata[i]);
}

char *roux_cell_table(const RouxNode *tabled, const RouxDialect *dialect)
{
    g_autofree char *name = g_strconcat("_roux_cell_", tabled->cell->name, NULL);
    return roux_name_with_hash(name, name, dialect->max_name_bytes);
}

RouxNames *roux_names_new(const RouxGraph *graph, const GPtrArray *bodies, const GPtrArray *tabled,
                          const RouxDialect *dialect)
{
    static void (*const passes[])(RouxNames *, const RouxNode *) = {gather, name_cells, name_ctes};
    RouxNames *names = g_new(RouxNames, 1);
    *names = (RouxNames){
        graph, dialect, name_table_new(), name_table_new(), name_table_new(), name_table_new()};
    for (size_t i = 0; i < tabled->len; i++) {
        const RouxNode *node = tabled->pdata[i];
        g_autofree char *table = roux_cell_table(node, dialect);
        g_hash_table_insert(names->cells, g_strdup(node->cell->name), spell(names, table, true));
    }
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++)
        for (size_t i = 0; i < bodies->len; i++)
            passes[pass](names, bodies->pdata[i]);
    return names;
}

void roux_names_free(RouxNames *names)
{
    if (!names)
        return;
    g_hash_table_unref(names->spoken_for);
    g_hash_table_unref(names->taken);
    g_hash_table_unref(names->cells);
    g_hash_table_unref(names->ctes);
    g_free(names);
}

const char *roux_names_of_cell(const RouxNames *names, const RouxCell *cell)
{
    return g_hash_table_lookup(names->cells, cell->name);
}

const char *roux_names_of_cte(const RouxNames *names, const RouxNode *body, const char *name)
{
    g_autofree char *key = cte_key(body, name);
    return g_hash_table_lookup(names->ctes, key);
}

/* The old name stays as an alias, for the columns that it qualifies. */
static void rename_at(const RouxNames *names, const RouxTableRef *mention, const char *sql,
                      RouxRewrite *rewrite)
{
    g_autofree char *bare = spell(names, mention->name, false);
    g_autofree char *quoted = spell(names, mention->name, true);
    bool is_same = g_str_equal(sql, bare) || g_str_equal(sql, quoted);
    g_autofree char *text =
        mention->can_alias && !is_same ? g_strconcat(sql, " AS ", bare, NULL) : g_strdup(sql);
    roux_rewrite_replace(rewrite, mention->span, text);
}

void roux_names_apply(const RouxNames *names, const RouxNode *body, RouxRewrite *rewrite)
{
    const RouxStatement *statement = body->statement;
    for (size_t i = 0; i < statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(statement->tables, RouxTableRef, i);
        const RouxCell *cell = roux_graph_cell_at(names->graph, body, table);
        if (cell)
            rename_at(names, table, roux_names_of_cell(names, cell), rewrite);
    }
    for (size_t i = 0; i < statement->cte_mentions->len; i++) {
        const RouxTableRef *mention = &g_array_index(statement->cte_mentions, RouxTableRef, i);
        const char *sql = roux_names_of_cte(names, body, mention->name);
        if (sql)
            rename_at(names, mention, sql, rewrite);
    }
}
