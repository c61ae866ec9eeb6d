#include "connectors/files/ledger.h"

#include <errno.h>

#include "connectors/files/version.h"

enum { LEDGER_FORMAT = 1 };

static const char ledger_role[] = "ledger";

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* The entries, newest first; none if there is no ledger, or it cannot be understood. */
static json_t *load_entries(const RouxFile *file, struct timespec *written, RouxError **err)
{
    g_autofree char *path = roux_companion_path(file->path, ledger_role);
    g_autofree char *shown = roux_companion_path(file->shown, ledger_role);
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno == ENOENT || errno == ENOTDIR)
            return json_array();
        roux_error_errno(err, "cannot read \"%s\"", shown);
        return NULL;
    }
    *written = status.st_mtim;
    g_autoptr(json_t) ledger = json_load_file(path, 0, NULL);
    json_int_t format = json_integer_value(json_object_get(ledger, "format"));
    if (format > LEDGER_FORMAT) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "\"%s\" has format %" JSON_INTEGER_FORMAT ", and this Roux knows format %d",
                       shown, format, LEDGER_FORMAT);
        roux_error_hint(err, "A newer Roux wrote it; upgrade this one.");
        return NULL;
    }
    json_t *entries = json_object_get(ledger, "contents");
    return json_is_array(entries) ? json_incref(entries) : json_array();
}

static json_t *find_entry(const json_t *entries, const char *key, const char *value)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (g_strcmp0(roux_options_text(json_array_get(entries, i), key, NULL), value) == 0)
            return json_array_get(entries, i);
    }
    return NULL;
}

/* Sets `*entry` to a new reference to that of the file as it stands, or to NULL. For a missing file
 * it is the newest. */
static bool find_current(const RouxFile *file, const RouxMonitor *monitor, bool *exists,
                         json_t **entry, RouxError **err)
{
    struct timespec written = {0};
    g_autoptr(json_t) entries = load_entries(file, &written, err);
    if (!entries)
        return false;
    struct stat status;
    *exists = lstat(file->path, &status) == 0;
    json_t *found = *exists ? NULL : json_array_get(entries, 0);
    if (*exists && S_ISREG(status.st_mode) && json_array_size(entries) > 0) {
        /* An edit comes after the ledger was written, so it shows in a stamp from before then. */
        if (is_before(status.st_mtim, written))
            found = find_entry(entries, "stamp", roux_file_stamp(&status).text);
        if (!found) {
            g_autofree char *hash = roux_file_hash(file, monitor, err);
            if (!hash)
                return false;
            found = find_entry(entries, "hash", hash);
        }
    }
    *entry = json_incref(found);
    return true;
}

bool roux_file_ledger_read(const RouxFile *file, const RouxMonitor *monitor, RouxLedgerRow *row,
                           RouxError **err)
{
    g_autoptr(json_t) entry = NULL;
    if (!find_current(file, monitor, &row->exists, &entry, err))
        return false;
    row->format = (int)json_integer_value(json_object_get(entry, "record_format"));
    row->build_id = g_strdup(roux_options_text(entry, "build_id", NULL));
    row->record = g_strdup(roux_options_text(entry, "record", NULL));
    if (row->exists && !entry) {
        g_autofree char *ledger_path = roux_companion_path(file->path, ledger_role);
        row->replaced = g_file_test(ledger_path, G_FILE_TEST_EXISTS);
    }
    return true;
}

static json_t *make_entry(const RouxFile *stage, const RouxLedgerRow *row,
                          const RouxMonitor *monitor, RouxError **err)
{
    struct stat status;
    if (stat(stage->path, &status) != 0) {
        roux_error_errno(err, "cannot read \"%s\"", stage->shown);
        return NULL;
    }
    g_autofree char *hash = roux_file_hash(stage, monitor, err);
    if (!hash)
        return NULL;
    return json_pack("{ss ss si ss? ss?}", "hash", hash, "stamp", roux_file_stamp(&status).text,
                     "record_format", row->format, "build_id", row->build_id, "record",
                     row->record);
}

/* The temporary name is fixed, so that kills leave no more than one behind. */
static bool save(const RouxFile *file, const json_t *ledger, RouxError **err)
{
    g_autofree char *path = roux_companion_path(file->path, ledger_role);
    g_autofree char *new_path = roux_companion_path(file->path, "new-ledger");
    remove(new_path);
    if (json_dump_file(ledger, new_path, JSON_INDENT(2)) == 0 && roux_sync(new_path) &&
        roux_rename_durably(new_path, path))
        return true;
    roux_error_errno(err, "cannot write the ledger of \"%s\"", file->shown);
    remove(new_path);
    return false;
}

bool roux_file_ledger_add(const RouxFile *file, const RouxFile *stage, const RouxLedgerRow *row,
                          const RouxMonitor *monitor, RouxError **err)
{
    bool exists = false;
    g_autoptr(json_t) current = NULL;
    if (!find_current(file, monitor, &exists, &current, err))
        return false;
    if (exists && !current) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "Roux did not make \"%s\", or it was edited since",
                       file->shown);
        return roux_error_hint(err, "Move or delete the file, or write to another.");
    }
    json_t *entry = make_entry(stage, row, monitor, err);
    if (!entry)
        return false;
    g_autoptr(json_t) ledger = json_pack("{si s[o O*]}", "format", LEDGER_FORMAT, "contents", entry,
                                         exists ? current : NULL);
    return save(file, ledger, err);
}
