#include "build/new_files.h"

#include "base/reader.h"

static bool find_glob(RouxIncrement *self, RouxError **err)
{
    RouxSession *session = self->session;
    session->glob = NULL;
    for (size_t i = 0; i < session->recipe->n_read_inputs; i++) {
        const RouxDataset *input = session->recipe->inputs->pdata[i];
        if (roux_connection_has_sql(input->connection))
            continue;
        RouxConn *conn = roux_session_conn(session, input->connection, ROUX_ACCESS_LOOK, err);
        g_autoptr(json_t) parts = conn ? roux_conn_parts(conn, &input->place, err) : NULL;
        if (!parts)
            return false;
        if (json_object_size(parts) == 0)
            continue;
        if (session->glob) {
            roux_error_set(err, ROUX_ERROR_USAGE, "it appends from two globs, \"%s\" and \"%s\"",
                           session->glob->name, input->name);
            return roux_error_hint(err, "Load each with a recipe of its own, or give it a cursor.");
        }
        session->glob = input;
        self->files = g_steal_pointer(&parts);
    }
    return true;
}

/* The table's, if it has one. */
static const RouxField *file_column(const RouxIncrement *self)
{
    const char *name = roux_options_text(self->session->glob->place.options, "file_column", NULL);
    bool has_always = g_strcmp0(name, roux_options_text(self->state, "file_column", NULL)) == 0;
    return name && has_always ? roux_table_field(&self->table, name, NULL) : NULL;
}

/* With no column to tell its rows by, a file is replaced by reading all of them again. */
static bool read_all_again(RouxIncrement *self, json_t *loaded, RouxError **err)
{
    const char *name;
    json_t *version;
    json_object_foreach (loaded, name, version) {
        if (json_object_get(self->files, name))
            continue;
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "file \"%s\" has changed, and its rows cannot be told from those of \"%s\", "
                       "which is gone",
                       (char *)self->changed_files->pdata[0], name);
        return roux_error_hint(
            err, "Undo the change, or put the other file back. With file_column on the dataset "
                 "from the first build on, this never arises.");
    }
    g_clear_pointer(&self->session->glob_parts, g_strfreev);
    return true;
}

/* A file goes by its path below the glob's fixed folders. When those change, the files loaded so
 * far are kept as [folder, version], so that a namesake elsewhere is not taken for one of them. */

static bool refuse_move(const RouxIncrement *self, const char *name, const char *doubt,
                        const json_t *earlier, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "the glob of \"%s\" has changed, and file \"%s\" has the %s one that was loaded "
                   "from \"%s\"",
                   self->session->glob->name, name, doubt,
                   json_string_value(json_array_get(earlier, 0)));
    return roux_error_hint(err, "Give it one glob for all the folders, such as \"*/*.csv\", and "
                                "build it with --full-refresh.");
}

static bool follow_move(RouxIncrement *self, json_t *loaded, RouxError **err)
{
    g_autofree char *folder = g_path_get_dirname(self->session->glob->place.name);
    const char *name, *before = roux_options_text(self->state, "folder", folder);
    g_autoptr(json_t) by_version = json_object();
    json_t *version;
    json_object_foreach (g_str_equal(before, folder) ? NULL : loaded, name, version) {
        if (!json_is_string(version))
            continue;
        json_t *earlier = json_pack("[sO]", before, version);
        json_object_set(by_version, json_string_value(version), earlier);
        json_object_set_new(loaded, name, earlier);
    }
    json_object_foreach (self->files, name, version) {
        const json_t *earlier = json_object_get(loaded, name);
        const json_t *twin = json_object_get(by_version, json_string_value(version));
        if (!earlier && twin)
            return refuse_move(self, name, "content, but not the name, of", twin, err);
        if (!json_is_array(earlier))
            continue;
        if (!json_equal(json_array_get(earlier, 1), version) &&
            !g_str_equal(json_string_value(json_array_get(earlier, 0)), folder))
            return refuse_move(self, name, "name, but not the content, of", earlier, err);
        json_object_set(loaded, name, json_array_get(earlier, 1));
    }
    json_object_set_new(self->state, "folder", json_string(folder));
    return true;
}

/* Limits the session to the files that are new or changed. */
static void list_unread(RouxIncrement *self, const json_t *loaded)
{
    RouxSession *session = self->session;
    g_autoptr(GStrvBuilder) wanted = g_strv_builder_new();
    const char *name;
    json_t *version;
    json_object_foreach (self->files, name, version) {
        const json_t *before = json_object_get(loaded, name);
        if (!json_equal(before, version))
            g_strv_builder_add(wanted, name);
        if (before && !json_equal(before, version))
            g_ptr_array_add(self->changed_files, (char *)name);
    }
    g_strfreev(session->glob_parts);
    session->glob_parts = g_strv_builder_end(wanted);
    self->reads_nothing = !*session->glob_parts;
}

bool roux_new_files_choose(RouxIncrement *self, RouxError **err)
{
    RouxSession *session = self->session;
    if (self->writing->mode != ROUX_WRITE_APPEND || self->writing->cursor) {
        json_object_del(self->state, "files");
        return true;
    }
    if (!find_glob(self, err))
        return false;
    if (!session->glob)
        return true;
    json_t *loaded = json_object_get(self->state, "files");
    if (self->table.name && !loaded) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "it is not known which files of \"%s\" are in \"%s\" already",
                       session->glob->name, self->output->name);
        return roux_error_hint(err,
                               "Load them all with --full-refresh, or keep the recipe as it was.");
    }
    if (!follow_move(self, loaded, err))
        return false;
    list_unread(self, loaded);
    if (self->changed_files->len && !file_column(self) && !read_all_again(self, loaded, err))
        return false;
    if (!session->glob_parts || !loaded) {
        const char *column = roux_options_text(session->glob->place.options, "file_column", NULL);
        json_object_set_new(self->state, "file_column", column ? json_string(column) : json_null());
    }
    if (!loaded)
        json_object_set_new(self->state, "files", loaded = json_object());
    json_object_update(loaded, self->files);
    return true;
}

/* A recipe may put other values under the file column's name, which then tell no file's rows. */
static bool check_file_column(RouxIncrement *self, RouxError **err)
{
    const RouxField *column = self->files ? file_column(self) : NULL;
    const RouxField *theirs = column ? roux_table_field(&self->batch, column->name, NULL) : NULL;
    if (!theirs)
        return true;
    const char *sql = ROUX_SQL(self, "SELECT DISTINCT %I FROM %s", theirs->name, self->batch.sql);
    g_autoptr(RouxBuilder) names = roux_reader_head_take(roux_conn_query(self->conn, sql, err),
                                                         json_object_size(self->files) + 1, err);
    for (size_t row = 0; names && row < names->batch.n_rows; row++) {
        RouxValue name = roux_column_value(names->batch.columns, row);
        if (name.is_null || name.type.kind != ROUX_TEXT ||
            !json_object_getn(self->files, name.text.bytes, name.text.length))
            json_object_set_new(self->state, "file_column", json_null());
    }
    return names != NULL;
}

bool roux_new_files_withdraw(RouxIncrement *self, RouxError **err)
{
    if (!check_file_column(self, err))
        return false;
    if (self->changed_files->len == 0)
        return true;
    if (!self->session->glob_parts)
        return roux_increment_delete(self, &self->table, "1 = 1", err);
    if (!file_column(self)) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "file \"%s\" has changed, but the recipe now alters the file_column",
                       (char *)self->changed_files->pdata[0]);
        return roux_error_hint(err, "Select that column as it is, or use --full-refresh.");
    }
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < self->changed_files->len; i++)
        roux_sql_append(names, self->conn->dialect, "%s%L", i ? ", " : "",
                        (char *)self->changed_files->pdata[i]);
    return roux_increment_delete(
        self, &self->table, ROUX_SQL(self, "%I IN (%s)", file_column(self)->name, names->str), err);
}
