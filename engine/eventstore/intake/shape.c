#include "eventstore/intake/shape.h"

#include <string.h>
#include <xxhash.h>

enum {
    N_KEPT = 256,
    /* Names that have only ever had NULL are no fields of the table, so its writer has the last
     * word. This bounds the work that is done before that. */
    MAX_NAMES = 2 * ROUX_MAX_EVENT_FIELDS,
};

typedef struct {
    RouxShape shape;
    size_t n;
    char **names;
    size_t *lengths;
} Entry;

struct RouxShapes {
    RouxDraft *draft;
    const char *time_name;
    Entry *last;
    Entry *kept[N_KEPT]; /* by hash; a newcomer takes the place */
};

RouxShapes *roux_shapes_new(RouxDraft *draft, const char *time_name)
{
    RouxShapes *self = g_new0(RouxShapes, 1);
    self->draft = draft;
    self->time_name = time_name ? time_name : ROUX_TIME_FIELD;
    return self;
}

static void entry_free(Entry *entry)
{
    if (!entry)
        return;
    g_strfreev(entry->names);
    g_free(entry->lengths);
    g_free(entry->shape.slots);
    g_free(entry);
}

void roux_shapes_free(RouxShapes *shapes)
{
    for (size_t i = 0; shapes && i < N_KEPT; i++)
        entry_free(shapes->kept[i]);
    g_free(shapes);
}

static bool fits(const Entry *entry, const RouxMember *members, size_t n)
{
    if (!entry || entry->n != n)
        return false;
    for (size_t i = 0; i < n; i++)
        if (entry->lengths[i] != members[i].name_length ||
            memcmp(entry->names[i], members[i].name, entry->lengths[i]) != 0)
            return false;
    return true;
}

/* The last with that name: exactly or, failing that, ignoring case. */
static long find_member(const Entry *entry, const char *name)
{
    long similar = -1;
    for (long i = (long)entry->n - 1; i >= 0; i--) {
        if (g_str_equal(entry->names[i], name))
            return i;
        if (similar < 0 && g_ascii_strcasecmp(entry->names[i], name) == 0)
            similar = i;
    }
    return similar;
}

static const char *field_name(const Entry *entry, size_t member)
{
    const char *name = entry->names[member];
    bool is_displaced = g_str_equal(name, ROUX_TIME_FIELD) &&
                        (entry->shape.time_member < 0 ||
                         !g_str_equal(name, entry->names[entry->shape.time_member]));
    return is_displaced ? ROUX_OTHER_TIME_FIELD : name;
}

static void choose_slots(Entry *entry)
{
    RouxShape *shape = &entry->shape;
    g_autoptr(GHashTable) last = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < entry->n; i++)
        g_hash_table_insert(last, (char *)field_name(entry, i), &entry->names[i]);
    shape->has_repeats = g_hash_table_size(last) < entry->n;
    shape->slots = g_new(RouxSlot, entry->n);
    for (size_t i = 0; i < entry->n; i++)
        if ((long)i != shape->time_member && (long)i != shape->rate_member &&
            g_hash_table_lookup(last, field_name(entry, i)) == &entry->names[i])
            shape->slots[shape->n_slots++] = (RouxSlot){.member = (uint32_t)i};
}

static Entry *entry_new(const RouxShapes *self, const RouxMember *members, size_t n)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.n = n, .names = g_new0(char *, n + 1), .lengths = g_new(size_t, n)};
    for (size_t i = 0; i < n; i++) {
        entry->names[i] = g_strndup(members[i].name, members[i].name_length);
        entry->lengths[i] = members[i].name_length;
    }
    entry->shape.time_member = find_member(entry, self->time_name);
    entry->shape.rate_member = find_member(entry, ROUX_RATE_FIELD);
    choose_slots(entry);
    return entry;
}

RouxShape *roux_shapes_find(RouxShapes *shapes, const RouxMember *members, size_t n,
                            RouxError **err)
{
    if (fits(shapes->last, members, n))
        return &shapes->last->shape;
    if (n > ROUX_MAX_EVENT_FIELDS) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "the event has more fields than the limit of %d",
                       ROUX_MAX_EVENT_FIELDS);
        return NULL;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < n; i++)
        hash = XXH3_64bits_withSeed(members[i].name, members[i].name_length, hash);
    Entry **place = &shapes->kept[hash % N_KEPT];
    if (!fits(*place, members, n)) {
        entry_free(*place);
        *place = entry_new(shapes, members, n);
    }
    shapes->last = *place;
    return &shapes->last->shape;
}

static uint32_t enter_name(RouxShapes *self, const char *name)
{
    return roux_draft_field(self->draft, name, strlen(name));
}

bool roux_shapes_enter(RouxShapes *shapes, RouxShape *shape, RouxError **err)
{
    shape->time_field = enter_name(shapes, ROUX_TIME_FIELD);
    shape->rate_field = enter_name(shapes, ROUX_RATE_FIELD);
    for (size_t i = 0; i < shape->n_slots; i++) {
        RouxSlot *slot = &shape->slots[i];
        slot->field = enter_name(shapes, field_name((const Entry *)shape, slot->member));
        if (slot->field > MAX_NAMES) {
            roux_error_set(err, ROUX_ERROR_LIMIT,
                           "the events have more fields between them than the limit of %d",
                           ROUX_MAX_EVENT_FIELDS);
            return roux_error_hint(err, "A key that holds data, such as an id, makes a field of "
                                        "each value. Send it as a value instead.");
        }
    }
    shape->is_entered = true;
    return true;
}
