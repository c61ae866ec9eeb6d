#include "recipes/events/listing.h"

#include <fnmatch.h>
#include <string.h>

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *skip_number_or_date(const char *at)
{
    while (at[0] && strchr("-._", at[0]) && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, G_CSET_DIGITS "T:Z");
    return at;
}

static bool is_end(const char *at)
{
    return !*at || g_str_equal(at, ".gz");
}

RouxKinship roux_kinship(const char *name, const char *original)
{
    name = base_name(name);
    original = base_name(original);
    size_t length = strlen(original);
    if (g_str_has_prefix(name, original))
        return name[length] && is_end(skip_number_or_date(name + length)) ? ROUX_ROTATED
                                                                          : ROUX_UNRELATED;
    const char *extension = strrchr(original, '.');
    if (!extension || strncmp(name, original, (size_t)(extension - original)) != 0)
        return ROUX_UNRELATED;
    const char *rest = skip_number_or_date(name + (extension - original));
    return g_str_has_prefix(rest, extension) && is_end(rest + strlen(extension)) ? ROUX_DATED
                                                                                 : ROUX_UNRELATED;
}

bool roux_are_siblings(const char *name, const char *other)
{
    const char *end = other;
    while (!is_end(skip_number_or_date(end)))
        end++;
    g_autofree char *log_name = g_strndup(other, (size_t)(end - other));
    return roux_kinship(name, log_name) == ROUX_ROTATED;
}

bool roux_logs_cover(RouxLogs logs, const char *name)
{
    for (const char *const *pattern = logs.patterns; *pattern; pattern++)
        if (g_str_equal(*pattern, name) || fnmatch(*pattern, name, FNM_PATHNAME) == 0)
            return true;
    return false;
}

static RouxLogFile *add_take(RouxLogListing *self, RouxFile *file)
{
    RouxLogFile *log = roux_log_file_take(file);
    if (log) {
        g_ptr_array_add(self->logs, log);
        g_hash_table_insert(self->by_name, file->shown, log);
    }
    return log;
}

static RouxLogFile *find_or_add(RouxLogListing *self, const char *name)
{
    RouxLogFile *log = g_hash_table_lookup(self->by_name, name);
    return log ? log : add_take(self, roux_file_new(self->input.dir, name));
}

static GPtrArray *list_folder(RouxLogListing *self, const char *folder)
{
    GPtrArray *names = g_hash_table_lookup(self->folders, folder);
    if (names)
        return names;
    g_autoptr(RouxFile) place = roux_file_new(self->input.dir, folder);
    g_autoptr(GDir) entries = g_dir_open(place->path, 0, NULL);
    names = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));)
        if (g_utf8_validate(entry, -1, NULL))
            g_ptr_array_add(names, g_strconcat(folder, entry, NULL));
    g_hash_table_insert(self->folders, g_strdup(folder), names);
    return names;
}

/* Also any name that starts with the original's, such as app.log.old: content decides. */
static bool add_kin(RouxLogListing *self, const char *origin)
{
    g_autofree char *folder = g_strndup(origin, (size_t)(base_name(origin) - origin));
    const GPtrArray *names = list_folder(self, folder);
    bool has_kin = false;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (g_str_has_prefix(name, origin) || roux_kinship(name, origin))
            has_kin |= find_or_add(self, name) != NULL;
    }
    return has_kin;
}

/* Gives whether any file of this input that was read before may still be there. */
static bool look_for_marks(RouxLogListing *self)
{
    bool has_any = false;
    for (guint i = 0; i < self->marks->len; i++) {
        RouxMark *mark = self->marks->pdata[i];
        if (mark->is_gone)
            continue;
        RouxLogFile *log = find_or_add(self, mark->name);
        bool is_ours = roux_logs_cover(self->input, mark->origin);
        if (log && roux_stamp_equal(log->stamp, mark->stamp)) {
            log->mark = mark;
            has_any |= is_ours;
            self->is_waiting |= is_ours && mark->is_waiting;
            if (is_ours && mark->is_waiting && !log->origin)
                log->origin = g_strdup(mark->origin);
        } else if (is_ours) {
            self->has_changed = true;
            has_any |= add_kin(self, mark->origin);
        }
    }
    return has_any;
}

static bool add_matches(RouxLogListing *self, const char *pattern, RouxError **err)
{
    g_autoptr(GPtrArray) matches = roux_files_match(self->input.dir, pattern, err);
    for (guint i = 0; matches && i < matches->len; i++) {
        const RouxFile *file = matches->pdata[i];
        if (g_hash_table_contains(self->by_name, file->shown))
            continue;
        RouxLogFile *log = add_take(self, g_steal_pointer(&matches->pdata[i]));
        if (log)
            log->origin = g_strdup(roux_log_file_name(log));
    }
    return matches != NULL;
}

bool roux_log_listing_fill(RouxLogListing *listing, const json_t *marks, RouxError **err)
{
    listing->marks = roux_marks_from_json(marks);
    listing->logs = g_ptr_array_new_with_free_func((GDestroyNotify)roux_log_file_free);
    listing->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    listing->folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(RouxError) absence = NULL;
    for (const char *const *pattern = listing->input.patterns; *pattern; pattern++) {
        g_clear_pointer(&absence, roux_error_free);
        if (!add_matches(listing, *pattern, &absence) && absence->code != ROUX_ERROR_NOT_FOUND)
            return roux_error_take(err, g_steal_pointer(&absence));
    }
    if (!look_for_marks(listing) && absence && !listing->input.may_be_absent)
        return roux_error_take(err, g_steal_pointer(&absence));
    for (guint i = 0; i < listing->logs->len; i++) {
        const RouxLogFile *log = listing->logs->pdata[i];
        listing->has_changed |= log->origin && !log->mark;
    }
    return true;
}

void roux_log_listing_clear(RouxLogListing *listing)
{
    g_clear_pointer(&listing->by_name, g_hash_table_unref);
    g_clear_pointer(&listing->folders, g_hash_table_unref);
    g_clear_pointer(&listing->logs, g_ptr_array_unref);
    g_clear_pointer(&listing->marks, g_ptr_array_unref);
}
