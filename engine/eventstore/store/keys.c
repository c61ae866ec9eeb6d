#include "eventstore/store/keys.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/staging.h"

#define COUNT_IN_STATE "n_keys"

/* The spare slots are for keys that are written and never committed. */
enum { N_SLOTS = ROUX_BATCH_KEYS_KEPT + 2400 };

typedef struct {
    XXH128_hash_t key;
    uint64_t digest;
    int64_t number; /* from 1; it lies in slot (number - 1) % N_SLOTS */
} Entry;

_Static_assert(sizeof(Entry) == 32, "a fixed layout");

struct RouxBatchKeys {
    char *folder, *path;
    int64_t n_saved, n_added;
    Entry *slots;
    GHashTable *known; /* of the slots that count */
};

static guint hash_entry(const void *entry)
{
    return (guint)((const Entry *)entry)->key.low64;
}

static gboolean have_same_key(const void *a, const void *b)
{
    return XXH128_isEqual(((const Entry *)a)->key, ((const Entry *)b)->key);
}

static bool read_slots(RouxBatchKeys *self, RouxError **err)
{
    FILE *file = fopen(self->path, "re");
    if (!file)
        return errno == ENOENT || roux_error_errno(err, "cannot read %s", self->path);
    size_t n = fread(self->slots, sizeof(Entry), N_SLOTS, file);
    bool is_read = !ferror(file) || roux_error_errno(err, "cannot read %s", self->path);
    fclose(file);
    for (Entry *entry = self->slots; entry < self->slots + n; entry++)
        if (entry->number > 0 && entry->number <= self->n_saved)
            g_hash_table_add(self->known, entry);
    return is_read;
}

RouxBatchKeys *roux_batch_keys_open(RouxEventWriter *writer, RouxError **err)
{
    int64_t n = json_integer_value(json_object_get(writer->contents->state, COUNT_IN_STATE));
    RouxBatchKeys *self = g_new(RouxBatchKeys, 1);
    *self = (RouxBatchKeys){.folder = g_strdup(writer->folder),
                            .path = g_build_filename(writer->folder, ROUX_KEYS_FILE, NULL),
                            .n_saved = n,
                            .n_added = n,
                            .slots = g_new0(Entry, N_SLOTS),
                            .known = g_hash_table_new(hash_entry, have_same_key)};
    if (!read_slots(self, err))
        g_clear_pointer(&self, roux_batch_keys_close);
    return self;
}

void roux_batch_keys_close(RouxBatchKeys *self)
{
    if (!self)
        return;
    g_hash_table_unref(self->known);
    g_free(self->slots);
    g_free(self->folder);
    g_free(self->path);
    g_free(self);
}

bool roux_batch_keys_find(const RouxBatchKeys *self, const char *key, uint64_t *digest)
{
    Entry wanted = {.key = XXH3_128bits(key, strlen(key))};
    const Entry *entry = g_hash_table_lookup(self->known, &wanted);
    if (entry)
        *digest = entry->digest;
    return entry != NULL;
}

void roux_batch_keys_add(RouxBatchKeys *self, const char *key, uint64_t digest)
{
    Entry *slot = &self->slots[self->n_added++ % N_SLOTS];
    if (g_hash_table_lookup(self->known, slot) == slot)
        g_hash_table_remove(self->known, slot);
    *slot = (Entry){XXH3_128bits(key, strlen(key)), digest, self->n_added};
    g_hash_table_add(self->known, slot);
}

static bool write_new_slots(const RouxBatchKeys *self, int fd)
{
    for (int64_t i = self->n_saved; i < self->n_added; i++) {
        size_t slot = (size_t)(i % N_SLOTS);
        if (!roux_file_write_at(fd, &self->slots[slot], sizeof(Entry), slot * sizeof(Entry)))
            return false;
    }
    return fdatasync(fd) == 0;
}

bool roux_batch_keys_save(RouxBatchKeys *self, json_t *state, RouxError **err)
{
    if (self->n_saved == self->n_added)
        return true;
    bool is_new = access(self->path, F_OK) != 0;
    int fd = open(self->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    bool is_written = (fd >= 0 && write_new_slots(self, fd)) ||
                      roux_error_errno(err, "cannot write %s", self->path);
    if (fd >= 0)
        close(fd);
    self->n_saved = self->n_added;
    json_object_set_new(state, COUNT_IN_STATE, json_integer(self->n_saved));
    return is_written && (!is_new || roux_file_sync(self->folder, err));
}
