#include "eventstore/query/sorter.h"

#include <stdlib.h>
#include <string.h>

#include "eventstore/query/kernels.h"
#include "eventstore/query/scalar.h"

enum { SPARE_ROWS = 256 }; /* so that a small LIMIT does not sort at every row */

/* Most comparisons are settled by the prefix, without a look at the row. */
typedef struct {
    uint64_t prefix;
    const RouxDatum *row;
} Entry;

static size_t width_of(const RouxSorter *self)
{
    return self->n_keys + self->n_outputs;
}

static const RouxDatum *row_at(const RouxSorter *self, size_t index)
{
    return (const RouxDatum *)self->data.items + index * width_of(self);
}

static int compare_key(const RouxSortKey *key, RouxDatum a, RouxDatum b)
{
    if (!a.kind || !b.kind)
        return (!b.kind - !a.kind) * (key->nulls_first ? 1 : -1);
    return key->descending ? roux_datum_compare(b, a) : roux_datum_compare(a, b);
}

/* In the order of the values, though values that differ may share one. */
static uint64_t prefix_of(const RouxSortKey *key, RouxDatum value)
{
    enum { CLASS_BITS = 3 };
    if (value.kind == ROUX_DATUM_NULL)
        return key->nulls_first ? 0 : UINT64_MAX;
    uint64_t class = value.kind == ROUX_DATUM_INTERVAL ? 2 : MAX(value.kind, ROUX_DATUM_DOUBLE),
             bits = 0;
    if (roux_datum_has_bytes(value)) {
        memcpy(&bits, value.bytes, MIN(value.length, sizeof bits));
        bits = GUINT64_FROM_BE(bits);
    } else {
        double real = value.kind == ROUX_DATUM_DOUBLE ? value.f64 + 0.0 : (double)value.i64;
        bits = (uint64_t)roux_order_bits(roux_datum_f64(real).i64) ^ UINT64_C(1) << 63;
        class = class == ROUX_DATUM_DOUBLE ? 1 : class;
    }
    uint64_t prefix = class << (64 - CLASS_BITS) | bits >> CLASS_BITS;
    return key->descending ? ~prefix : prefix;
}

static int compare_entries(const void *a, const void *b, void *data)
{
    const RouxSorter *self = data;
    const Entry *left = a, *right = b;
    int order = (left->prefix > right->prefix) - (left->prefix < right->prefix);
    for (size_t i = 0; !order && i < self->n_keys; i++)
        order = compare_key(&self->keys[i], left->row[i], right->row[i]);
    return order;
}

bool roux_sorter_sort(RouxSorter *self, RouxError **err)
{
    if (self->n_keys == 0)
        return true;
    Entry *order = roux_lane_fit(&self->order, self->n, sizeof *order, self->budget, err);
    if (!order)
        return false;
    for (size_t i = 0; i < self->n; i++)
        order[i] = (Entry){prefix_of(self->keys, *row_at(self, i)), row_at(self, i)};
    qsort_r(order, self->n, sizeof *order, compare_entries, self);
    return true;
}

static bool append(RouxSorter *self, const RouxDatum *row, RouxError **err)
{
    size_t width = width_of(self);
    RouxDatum *data =
        roux_lane_fit(&self->data, (self->n + 1) * width, sizeof *data, self->budget, err);
    if (!data)
        return false;
    RouxDatum *copy = data + self->n++ * width;
    for (size_t i = 0; i < width; i++) {
        copy[i] = row[i];
        if (row[i].kind == ROUX_DATUM_FAULT)
            return roux_scalar_raise(row[i], err);
        if (roux_datum_has_bytes(row[i]) &&
            !roux_texts_keep(&self->texts, &copy[i], self->budget, err))
            return false;
    }
    return true;
}

static bool drop_the_rest(RouxSorter *self, RouxError **err)
{
    RouxSorter best = {self->n_keys,   self->keys,   self->n_outputs,
                       self->n_wanted, self->budget, .is_full = true};
    bool is_kept = roux_sorter_sort(self, err);
    for (size_t i = 0; is_kept && i < self->n_wanted; i++)
        is_kept = append(&best, ((const Entry *)self->order.items)[i].row, err);
    roux_sorter_clear(self);
    *self = best;
    return is_kept;
}

const RouxDatum *roux_sorter_bar(const RouxSorter *self)
{
    return self->is_full ? row_at(self, self->n_wanted - 1) : NULL;
}

bool roux_sorter_refuses(const RouxSorter *self, RouxDatum first_key)
{
    return self->is_full && first_key.kind != ROUX_DATUM_FAULT &&
           compare_key(self->keys, first_key, *roux_sorter_bar(self)) > 0;
}

bool roux_sorter_add(RouxSorter *self, const RouxDatum *row, RouxError **err)
{
    if (self->is_full &&
        compare_entries(&(Entry){0, row}, &(Entry){0, roux_sorter_bar(self)}, self) > 0 &&
        row->kind != ROUX_DATUM_FAULT)
        return true;
    bool has_enough =
        self->n_keys && self->n >= SPARE_ROWS && (self->n - SPARE_ROWS) / 2 >= self->n_wanted;
    return (!has_enough || drop_the_rest(self, err)) && append(self, row, err);
}

bool roux_sorter_adopt(RouxSorter *self, const RouxSorter *other, RouxError **err)
{
    for (size_t i = 0; i < other->n; i++)
        if (!roux_sorter_add(self, row_at(other, i), err))
            return false;
    return true;
}

const RouxDatum *roux_sorter_outputs(const RouxSorter *self, size_t index)
{
    const Entry *order = self->order.items;
    return (self->n_keys ? order[index].row : row_at(self, index)) + self->n_keys;
}

void roux_sorter_save(const RouxSorter *self, GString *out)
{
    size_t n = MIN(self->n, self->n_wanted);
    roux_wire_put(out, n);
    for (size_t i = 0; i < n; i++) {
        const RouxDatum *row = roux_sorter_outputs(self, i) - self->n_keys;
        for (size_t k = 0; k < width_of(self); k++)
            roux_wire_put_datum(out, row[k]);
    }
}

void roux_sorter_absorb(RouxSorter *self, RouxWire *in)
{
    g_autofree RouxDatum *row = g_new0(RouxDatum, width_of(self) + 1);
    size_t n = roux_wire_get(in, UINT32_MAX);
    for (size_t i = 0; i < n && !in->error; i++) {
        for (size_t k = 0; k < width_of(self); k++)
            row[k] = roux_wire_get_datum(in);
        if (!in->error && (self->n_keys || self->n < self->n_wanted))
            roux_sorter_add(self, row, &in->error);
    }
}

void roux_sorter_clear(RouxSorter *self)
{
    roux_lane_clear(&self->data, self->budget);
    roux_lane_clear(&self->order, self->budget);
    roux_texts_clear(&self->texts, self->budget);
    self->n = 0;
    self->is_full = false;
}
