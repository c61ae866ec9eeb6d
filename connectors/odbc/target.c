#include "connectors/odbc/target.h"

#include "base/type.h"
#include "connectors/odbc/catalog.h"
#include "connectors/odbc/describe.h"
#include "connectors/odbc/ledger.h"
#include "sql/lexer.h"

static bool look_up(RouxOdbc *self, const char *schema, const char *name, RouxLedgerRow *row,
                    RouxError **err)
{
    bool read = roux_odbc_read_ledger(&self->base, &(RouxPlace){schema, name, NULL}, 1, row, err);
    g_clear_pointer(&row->build_id, g_free);
    g_clear_pointer(&row->record, g_free);
    return read;
}

static bool refuse(const RouxOdbcOutput *output, const char *kind, const char *name,
                   RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_REFUSED, "replacing \"%s\" would lose or break %s \"%s\"",
                   output->name, kind, name);
    return roux_error_hint(err, "Roux did not make it. Drop it, build, and make it again.");
}

/* Both are described by the database, since a script may have altered the stage. */
static bool compare_columns(RouxOdbc *self, const RouxOdbcOutput *output, bool *same,
                            RouxError **err)
{
    g_autofree char *old_sql = g_strconcat("SELECT * FROM ", output->target_sql, NULL);
    g_autofree char *new_sql = g_strconcat("SELECT * FROM ", output->stage.sql, NULL);
    g_autoptr(RouxSchema) old = roux_odbc_describe_schema(self, old_sql, err);
    g_autoptr(RouxSchema) new = old ? roux_odbc_describe_schema(self, new_sql, err) : NULL;
    *same = new && old->n_fields == new->n_fields;
    for (size_t i = 0; *same && i < new->n_fields; i++)
        *same = g_str_equal(old->fields[i].name, new->fields[i].name) &&
                roux_type_equal(old->fields[i].type, new->fields[i].type);
    return new != NULL;
}

static bool mentions(const GArray *tokens, const char *name)
{
    for (size_t i = 0; tokens && i < tokens->len; i++) {
        const RouxToken *token = &g_array_index(tokens, RouxToken, i);
        g_autofree char *found = roux_token_is_name(token) ? roux_token_unquote(token) : NULL;
        if (found && g_ascii_strcasecmp(found, name) == 0)
            return true;
    }
    return false;
}

static bool needs_lost_column(const RouxOdbc *self, const RouxOdbcOutput *output,
                              const char *definition, char **old_columns)
{
    g_autoptr(GArray) tokens = roux_sql_tokenize(&self->dialect, definition, NULL);
    for (char **column = old_columns; column && *column; column++)
        if (roux_schema_find(output->stage.columns, *column) < 0 && mentions(tokens, *column) &&
            mentions(tokens, output->name))
            return true;
    return false;
}

/* A view that is an output may break, since its recipe runs next. */
static bool check_views(RouxOdbc *self, RouxOdbcTarget *target, char **old_columns, RouxError **err)
{
    const RouxOdbcOutput *output = target->output;
    g_autoptr(json_t) views = roux_odbc_list_views(self, output->schema, output->name, err);
    for (size_t i = 0; i < json_array_size(views); i++) {
        const char *name = roux_json_cell(views, i, 0), *definition = roux_json_cell(views, i, 1);
        if (self->vendor->views_follow_renames)
            g_ptr_array_add(target->restorers, g_strdup(definition));
        if (g_str_equal(name, output->name) ||
            !needs_lost_column(self, output, definition, old_columns))
            continue;
        RouxLedgerRow row = {0};
        bool read = look_up(self, output->schema, name, &row, err);
        g_strfreev(row.columns);
        if (!read || !row.format)
            return read && refuse(output, "view", name, err);
    }
    return views != NULL;
}

/* Emptying the table might delete their rows, and renaming it would take their keys along. */
static bool check_no_children(RouxOdbc *self, const RouxOdbcOutput *output, RouxError **err)
{
    g_autoptr(json_t) children = roux_odbc_list_children(self, output->schema, output->name, err);
    const char *child = roux_json_cell(children, 0, 0);
    return children && (!child || refuse(output, "a foreign key of table", child, err));
}

/* Gives the row of one that a new table would lack, or -1. */
static long sort_attachments(const json_t *attachments, RouxOdbcTarget *target)
{
    long fixed = -1;
    for (size_t i = 0; i < json_array_size(attachments); i++) {
        const char *name = roux_json_cell(attachments, i, 1);
        const char *restorer = roux_json_cell(attachments, i, 2);
        if (g_str_has_prefix(name, ROUX_ODBC_INDEX_PREFIX))
            g_ptr_array_add(target->own_indexes, g_strdup(name));
        else if (restorer)
            g_ptr_array_add(target->restorers, g_strdup(restorer));
        else
            fixed = (long)i;
    }
    return fixed;
}

static bool choose_way(RouxOdbc *self, RouxOdbcTarget *target, char **old_columns, RouxError **err)
{
    const RouxOdbcOutput *output = target->output;
    g_autoptr(json_t) attachments =
        roux_odbc_list_attachments(self, output->schema, output->name, err);
    if (!attachments)
        return false;
    long fixed = sort_attachments(attachments, target);
    /* A foreign key needs an index to point at, and looking for one is slow. */
    if ((fixed >= 0 || target->own_indexes->len) && !check_no_children(self, output, err))
        return false;
    bool are_tables = !target->is_view && !output->stage.view_query;
    if (are_tables && (fixed >= 0 || !self->vendor->swap) &&
        !compare_columns(self, output, &target->refills, err))
        return false;
    if (target->refills)
        return true;
    if (fixed >= 0)
        return refuse(output, roux_json_cell(attachments, (size_t)fixed, 0),
                      roux_json_cell(attachments, (size_t)fixed, 1), err);
    bool loses_column = false;
    for (char **column = old_columns; column && *column; column++)
        loses_column |= roux_schema_find(output->stage.columns, *column) < 0;
    return !(loses_column || self->vendor->views_follow_renames) ||
           check_views(self, target, old_columns, err);
}

bool roux_odbc_target_find(RouxOdbc *self, RouxOdbcOutput *output, RouxOdbcTarget *target,
                           RouxError **err)
{
    RouxLedgerRow row = {0};
    bool read = look_up(self, output->schema, output->name, &row, err);
    g_auto(GStrv) old_columns = row.columns;
    *target = (RouxOdbcTarget){output, row.exists, row.is_view,
                               .own_indexes = g_ptr_array_new_with_free_func(g_free),
                               .restorers = g_ptr_array_new_with_free_func(g_free)};
    return read && (!row.exists || choose_way(self, target, old_columns, err));
}

bool roux_odbc_check_unread(RouxOdbc *self, const RouxOdbcOutput *output, RouxError **err)
{
    g_autoptr(json_t) views = roux_odbc_list_views(self, output->schema, output->name, err);
    for (size_t i = 0; i < json_array_size(views); i++) {
        const char *name = roux_json_cell(views, i, 0);
        g_autoptr(GArray) tokens =
            roux_sql_tokenize(&self->dialect, roux_json_cell(views, i, 1), NULL);
        if (!g_str_equal(name, output->name) && mentions(tokens, output->name)) {
            roux_error_set(err, ROUX_ERROR_REFUSED, "view \"%s\" reads it", name);
            return roux_error_hint(err, "Drop the view first.");
        }
    }
    return views != NULL;
}

void roux_odbc_target_clear(void *data)
{
    RouxOdbcTarget *target = data;
    g_ptr_array_unref(target->own_indexes);
    g_ptr_array_unref(target->restorers);
}
