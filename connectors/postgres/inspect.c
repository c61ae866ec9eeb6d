/* PREPARE leaves a lock on every relation that a query leads to, through views and policies, and
 * costs no planning. The functions in play are found by name, in the text of the query and of those
 * views and policies, so a namesake counts against sharing too. Only EXPLAIN checks rights. */
#include "connectors/postgres/inspect.h"

#include "base/hash.h"
#include "base/table_json.h"
#include "connectors/postgres/inspect_sql.h"
#include "connectors/postgres/session.h"
#include "sql/lexer.h"
#include "sql/sql.h"

typedef struct {
    RouxPgAsker asker;
    RouxInspection *found;
    json_t *facts;       /* that make up its meaning for anyone */
    json_t *login_facts; /* and for this login, if it is personal */
    GHashTable *names;   /* that may be of functions */
    GString *symbols;
} Inspector;

/* Built-in functions that are not immutable, yet give every user the same. */
static const char *const impersonal_functions[] = {"age",
                                                   "array_to_json",
                                                   "array_to_string",
                                                   "bernoulli",
                                                   "clock_timestamp",
                                                   "concat",
                                                   "concat_ws",
                                                   "convert_from",
                                                   "convert_to",
                                                   "date",
                                                   "date_add",
                                                   "date_part",
                                                   "date_subtract",
                                                   "date_trunc",
                                                   "extract",
                                                   "format",
                                                   "gen_random_uuid",
                                                   "generate_series",
                                                   "json_agg",
                                                   "json_build_array",
                                                   "json_build_object",
                                                   "json_object_agg",
                                                   "json_populate_record",
                                                   "json_populate_recordset",
                                                   "json_to_record",
                                                   "json_to_recordset",
                                                   "jsonb_agg",
                                                   "jsonb_build_array",
                                                   "jsonb_build_object",
                                                   "jsonb_object_agg",
                                                   "jsonb_populate_record",
                                                   "jsonb_populate_recordset",
                                                   "jsonb_to_record",
                                                   "jsonb_to_recordset",
                                                   "length",
                                                   "make_timestamptz",
                                                   "now",
                                                   "numeric",
                                                   "overlaps",
                                                   "pg_sleep",
                                                   "quote_literal",
                                                   "quote_nullable",
                                                   "random",
                                                   "row_to_json",
                                                   "statement_timestamp",
                                                   "system",
                                                   "text",
                                                   "time",
                                                   "timestamp",
                                                   "timestamptz",
                                                   "timetz",
                                                   "timezone",
                                                   "to_char",
                                                   "to_date",
                                                   "to_json",
                                                   "to_jsonb",
                                                   "to_number",
                                                   "to_timestamp",
                                                   "transaction_timestamp",
                                                   NULL};

/* Those that depend on the login, but on nothing that ROUX_PG_LOGIN leaves out. */
static const char *const login_functions[] = {"current_database", "current_schema",
                                              "current_schemas",  "current_setting",
                                              "pg_has_role",      NULL};

static const char login_words[] =
    "current_user current_role session_user system_user user current_schema";
static const char *const catalog_types[] = {
    "regclass",    "regcollation", "regconfig",    "regdictionary", "regnamespace", "regoper",
    "regoperator", "regproc",      "regprocedure", "regrole",       "regtype",      NULL};

/* What IN, LIKE, BETWEEN, ORDER BY and the like stand for. */
#define IMPLIED_OPERATORS "<> <= >= !~~* "

static json_t *ask(const Inspector *self, const char *question, const char *const operands[3],
                   RouxError **err)
{
    g_autofree char *sql = roux_sql_expand(question, operands);
    return self->asker.fetch(self->asker.conn, sql, err);
}

static bool ask_for_facts(const Inspector *self, json_t *facts, const char *question,
                          const char *operand, RouxError **err)
{
    return json_array_append_new(facts, ask(self, question, (const char *[3]){operand}, err)) == 0;
}

/* The first reason is kept. */
static void note_personal(Inspector *self, bool is_opaque, const char *reason, const char *name)
{
    self->found->is_opaque |= is_opaque;
    if (!self->found->personal)
        self->found->personal = g_strdup_printf("%s \"%s\"", reason, name);
}

/* Texts. */

static void read_name(Inspector *self, const RouxToken *at, bool follows_dot)
{
    char *name = roux_token_name(at, &roux_postgres_dialect);
    if (!follows_dot && roux_token_is(at, login_words))
        note_personal(self, false, "it uses", name);
    if (g_strv_contains(catalog_types, name))
        note_personal(self, true, "it uses", name);
    if (roux_token_is(at, "u") && at->text[1] == '&' && at->text[2] == '"')
        note_personal(self, true, "it spells a name with", "U&");
    if (follows_dot || roux_token_is(at + 1, "(")) /* row.f means f(row) */
        g_hash_table_add(self->names, name);
    else
        g_free(name);
}

/* Accepts NULL. */
static bool read_text(Inspector *self, const char *sql, RouxError **err)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(&roux_postgres_dialect, sql ? sql : "", err);
    for (size_t i = 0; tokens && i < tokens->len; i++) {
        const RouxToken *at = &g_array_index(tokens, RouxToken, i);
        if (roux_token_is_name(at))
            read_name(self, at, i > 0 && roux_token_is(at - 1, "."));
        else if (at->kind == ROUX_TOKEN_SYMBOL)
            g_string_append_len(self->symbols, at->text, (gssize)at->length);
    }
    return tokens != NULL;
}

/* Relations. */

static bool run_take(const Inspector *self, char *sql, RouxError **err)
{
    g_autoptr(json_t) rows = self->asker.fetch(self->asker.conn, sql, err);
    g_free(sql);
    return rows != NULL;
}

static json_t *resolve(const Inspector *self, const char *sql, RouxError **err)
{
    g_autoptr(GPtrArray) statements = roux_sql_scan_one(&roux_postgres_dialect, sql, err);
    unsigned id = g_random_int(); /* a cancel may leave the statement behind */
    if (!statements || !run_take(self, g_strdup_printf("PREPARE _roux_%x AS %s", id, sql), err) ||
        !run_take(self, g_strdup_printf("DEALLOCATE _roux_%x", id), err))
        return NULL;
    const GArray *tables = ((RouxStatement *)statements->pdata[0])->tables;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < tables->len; i++) {
        RouxSpan span = g_array_index(tables, RouxTableRef, i).span;
        g_autofree char *name = g_strndup(sql + span.start, span.end - span.start);
        roux_pg_append(names, "%spg_catalog.to_regclass(%L)", i ? ", " : "", name);
    }
    return ask(self, ROUX_PG_LOCKED, (const char *[3]){names->str}, err);
}

static bool read_relations(Inspector *self, const char *locked, RouxError **err)
{
    g_autoptr(json_t) rows = ask(self, ROUX_PG_RELATIONS, (const char *[3]){locked}, err);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *name = roux_json_cell(rows, i, 0), *sort = roux_json_cell(rows, i, 1),
                   *query = roux_json_cell(rows, i, 2);
        if (g_strcmp0(sort, "secured") == 0)
            note_personal(self, false, "row-level security guards", name);
        else if (sort)
            note_personal(self, true, "each user may get other rows from", name);
        if (!read_text(self, query, err))
            return false;
        json_array_append_new(self->facts, json_pack("[s s?]", name, query));
        json_object_set_new(self->found->reads, name,
                            json_loads(roux_json_cell(rows, i, 3), 0, NULL));
    }
    return rows != NULL;
}

static bool read_policies(Inspector *self, const char *locked, RouxError **err)
{
    g_autofree char *condition = g_strdup_printf("c.oid = ANY (%s::oid[])", locked);
    json_t *rows = ask(self, ROUX_PG_RULES, (const char *[3]){condition}, err);
    json_array_append_new(self->login_facts, rows);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!read_text(self, roux_json_cell(rows, i, 0), err))
            return false;
    return rows != NULL;
}

/* Code. */

static bool read_code(Inspector *self, const char *path, RouxError **err)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree const char **keys = (const char **)g_hash_table_get_keys_as_array(self->names, NULL);
    for (size_t i = 0; keys[i]; i++)
        roux_pg_append(names, i ? ", %L" : "%L", keys[i]);
    g_autofree char *symbols = roux_pg_format("%L", self->symbols->str);
    g_autoptr(json_t) rows =
        ask(self, ROUX_PG_CODE, (const char *[3]){names->str, symbols, path}, err);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *name = roux_json_cell(rows, i, 0), *sort = roux_json_cell(rows, i, 1);
        if (g_strcmp0(sort, "pure") == 0)
            json_array_append(self->facts, json_array_get(rows, i));
        else if (sort || !g_strv_contains(impersonal_functions, name))
            note_personal(self, sort || !g_strv_contains(login_functions, name),
                          "it may call function", name);
    }
    return rows != NULL;
}

/* What opaque code reads is not known, so every rule in the database is taken to matter. */
static bool identify_login(Inspector *self, RouxError **err)
{
    json_t *facts = self->facts;
    json_array_append(facts, self->login_facts);
    return ask_for_facts(self, facts, ROUX_PG_LOGIN, NULL, err) &&
           (!self->found->is_opaque ||
            (ask_for_facts(self, facts, ROUX_PG_RULES, ROUX_PG_IS_LASTING, err) &&
             ask_for_facts(self, facts, ROUX_PG_SURROUNDINGS, NULL, err)));
}

static bool gather(Inspector *self, const char *sql, unsigned extras, RouxError **err)
{
    bool identify = extras & ROUX_INSPECT_LOGIN;
    g_autoptr(json_t) resolved = resolve(self, sql, err);
    if (!resolved ||
        (extras & ROUX_INSPECT_RIGHTS &&
         !run_take(self, g_strconcat("EXPLAIN ", sql, NULL), err)) ||
        !run_take(self, g_strdup("SET LOCAL search_path = pg_catalog, pg_temp"), err))
        return false;
    g_autofree char *locked = roux_pg_format("%L", roux_json_cell(resolved, 0, 0));
    g_autofree char *path = roux_pg_format("%L", roux_json_cell(resolved, 0, 1));
    g_autofree char *named = roux_pg_format("%L", roux_json_cell(resolved, 0, 2));
    return ask_for_facts(self, self->facts, ROUX_PG_WHERE, named, err) &&
           read_relations(self, locked, err) && read_text(self, sql, err) &&
           (!identify || read_policies(self, locked, err)) && read_code(self, path, err) &&
           (!identify || !self->found->personal || identify_login(self, err));
}

bool roux_pg_inspect_through(RouxPgAsker asker, const char *sql, unsigned extras,
                             RouxInspection *found, RouxError **err)
{
    g_autoptr(json_t) facts = json_array();
    g_autoptr(json_t) login_facts = json_array();
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) symbols = g_string_new(IMPLIED_OPERATORS);
    found->reads = json_object();
    if (!gather(&(Inspector){asker, found, facts, login_facts, names, symbols}, sql, extras, err))
        return false;
    found->meaning = roux_hash_json(facts);
    return true;
}

/* On a connection of this connector's. */

static json_t *fetch_rows(RouxConn *conn, const char *sql, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    g_autoptr(PGresult) result = roux_pg_send(pg, sql, err) ? roux_pg_finish(pg, err) : NULL;
    json_t *rows = result ? json_array() : NULL;
    for (int i = 0; i < PQntuples(result); i++) {
        json_t *row = json_array();
        for (int j = 0; j < PQnfields(result); j++)
            json_array_append_new(row, PQgetisnull(result, i, j)
                                           ? json_null()
                                           : json_string_nocheck(PQgetvalue(result, i, j)));
        json_array_append_new(rows, row);
    }
    return rows;
}

bool roux_pg_inspect_query(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                           RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    bool nested = PQtransactionStatus(pg->server) != PQTRANS_IDLE;
    if (!roux_pg_run(pg, nested ? "SAVEPOINT roux_inspect" : "BEGIN READ ONLY", err))
        return !nested && roux_pg_roll_back(pg);
    bool done = roux_pg_inspect_through((RouxPgAsker){conn, fetch_rows}, sql, extras, found, err);
    if (!nested || !roux_pg_clean_up(pg, "ROLLBACK TO roux_inspect; RELEASE roux_inspect"))
        roux_pg_roll_back(pg);
    return done;
}
