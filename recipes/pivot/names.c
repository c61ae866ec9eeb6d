/* Naming a pivot's columns. A name never depends on rank, so that it keeps its meaning when the
 * data changes. */
#include <string.h>

#include "base/text.h"
#include "recipes/pivot/pivot.h"

enum { HASH_SUFFIX_BYTES = sizeof "_123abc" - 1 };

static const char cell_mark[] = "{cell}";
static const char value_mark[] = "{value}";

typedef struct {
    const char *pattern;
    size_t max_bytes;
    GHashTable *wanted; /* folded names, to how many columns would like each */
    GHashTable *taken;  /* folded names */
} Namer;

/* One column of a cell. */
typedef struct {
    const char *cell, *label;
    bool reserved; /* for NULL or the other values, whose names no value can take from them */
} Slot;

bool roux_pivot_check_pattern(const char *pattern, size_t n_cells, RouxError **err)
{
    const char *lacking = !strstr(pattern, value_mark)                 ? value_mark
                          : n_cells > 1 && !strstr(pattern, cell_mark) ? cell_mark
                                                                       : NULL;
    for (const char *at = pattern; (at = strchr(at, '{')); at++) {
        if (!g_str_has_prefix(at, cell_mark) && !g_str_has_prefix(at, value_mark)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "option \"names\" has an unknown mark, %.*s",
                           (int)strcspn(at, "}") + 1, at);
            return roux_error_hint(err, "The marks are {cell} and {value}.");
        }
    }
    if (!lacking)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "option \"names\" lacks %s", lacking);
    return roux_error_hint(err, "Columns need it to differ, as in \"{value}_{cell}\".");
}

static char *expand(const char *pattern, const char *cell, const char *label)
{
    GString *name = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        if (*at == '{') {
            g_string_append(name, g_str_has_prefix(at, cell_mark) ? cell : label);
            at += strcspn(at, "}");
        } else {
            g_string_append_c(name, *at);
        }
    }
    return g_string_free(name, FALSE);
}

static bool fits(const Namer *namer, const char *name)
{
    return *name && (!namer->max_bytes || strlen(name) <= namer->max_bytes);
}

static bool take(Namer *namer, const char *name)
{
    return fits(namer, name) && g_hash_table_add(namer->taken, g_utf8_casefold(name, -1));
}

/* Returns the new count. */
static int count_wanted(Namer *namer, const char *name, int change)
{
    char *folded = g_utf8_casefold(name, -1);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(namer->wanted, folded)) + change;
    g_hash_table_insert(namer->wanted, folded, GINT_TO_POINTER(count));
    return count;
}

static char *take_hashed(Namer *namer, const char *stem, const char *seed)
{
    g_autoptr(GString) salted = g_string_new(seed);
    for (;; g_string_append_c(salted, '+')) {
        g_autofree char *name = roux_name_with_hash(stem, salted->str, namer->max_bytes);
        if (take(namer, name))
            return g_steal_pointer(&name);
    }
}

/* It is the value that gives way, so that the cell's name shows wherever the pattern puts it. */
static char *stem_for_hash(const Namer *namer, const Slot *slot)
{
    g_autofree char *label = g_strdup(slot->label);
    if (namer->max_bytes && g_utf8_strlen(label, -1) > (long)namer->max_bytes)
        *g_utf8_offset_to_pointer(label, (long)namer->max_bytes) = '\0';
    for (;; *g_utf8_prev_char(label + strlen(label)) = '\0') {
        g_autofree char *stem = expand(namer->pattern, slot->cell, label);
        if (!*label || !namer->max_bytes || strlen(stem) + HASH_SUFFIX_BYTES <= namer->max_bytes)
            return g_steal_pointer(&stem);
    }
}

static void add_slots(GArray *slots, const RouxPivot *pivot, const char *label, bool reserved)
{
    for (unsigned i = 0; i < pivot->cells->len; i++) {
        Slot slot = {((const RouxExpression *)pivot->cells->pdata[i])->name, label, reserved};
        g_array_append_val(slots, slot);
    }
}

static GArray *list_slots(const RouxPivot *pivot)
{
    GArray *slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    for (unsigned i = 0; i < pivot->values->len; i++) {
        const char *label = g_array_index(pivot->values, RouxPivotValue, i).label;
        add_slots(slots, pivot, label ? label : "null", !label);
    }
    if (pivot->other)
        add_slots(slots, pivot, "other", true);
    return slots;
}

static void name_slots(Namer *namer, const GArray *slots, GPtrArray *names)
{
    unsigned first = names->len;
    for (unsigned i = 0; i < slots->len; i++) {
        Slot slot = g_array_index(slots, Slot, i);
        char *plain = expand(namer->pattern, slot.cell, slot.label);
        count_wanted(namer, plain, 1);
        g_ptr_array_add(names, plain);
    }
    /* Plain names are settled first, so that a hashed one cannot take one of them. */
    for (unsigned i = 0; i < slots->len; i++) {
        char *plain = names->pdata[first + i];
        bool contested =
            !g_array_index(slots, Slot, i).reserved && count_wanted(namer, plain, 0) > 1;
        if (contested || !take(namer, plain))
            g_clear_pointer(&names->pdata[first + i], g_free);
    }
    for (unsigned i = 0; i < slots->len; i++) {
        if (names->pdata[first + i])
            continue;
        const Slot *slot = &g_array_index(slots, Slot, i);
        g_autofree char *stem = stem_for_hash(namer, slot);
        names->pdata[first + i] = take_hashed(namer, stem, slot->label);
    }
}

static void add_leading(Namer *namer, GPtrArray *names, const char *name)
{
    g_ptr_array_add(names, take(namer, name) ? g_strdup(name) : take_hashed(namer, name, name));
}

GPtrArray *roux_pivot_column_names(const RouxPivot *pivot)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Namer namer = {
        .pattern = roux_options_text(pivot->options, "names", ROUX_PIVOT_DEFAULT_NAMES),
        .max_bytes = pivot->dialect->max_name_bytes,
        .wanted = wanted,
        .taken = taken,
    };
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < pivot->rows->n_fields; i++)
        add_leading(&namer, names, pivot->rows->fields[i].name);
    for (unsigned i = 0; i < pivot->totals->len; i++)
        add_leading(&namer, names, ((const RouxExpression *)pivot->totals->pdata[i])->name);
    g_autoptr(GArray) slots = list_slots(pivot);
    name_slots(&namer, slots, names);
    return names;
}
