#include "eventstore/query/wire.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"

/* A number takes a byte for each seven bits, of which the top bit says that more follow. */
enum { DIGIT_BITS = 7, MORE = 1 << DIGIT_BITS };

void roux_wire_put(GString *out, uint64_t number)
{
    for (; number >= MORE; number >>= DIGIT_BITS)
        g_string_append_c(out, (char)(number | MORE));
    g_string_append_c(out, (char)number);
}

void roux_wire_put_bytes(GString *out, const void *bytes, size_t length)
{
    roux_wire_put(out, length);
    if (length)
        g_string_append_len(out, bytes, (gssize)length);
}

void roux_wire_put_datum(GString *out, RouxDatum datum)
{
    roux_wire_put(out, datum.kind);
    if (roux_datum_has_bytes(datum))
        roux_wire_put_bytes(out, datum.bytes, datum.length);
    else if (datum.kind)
        roux_wire_put(out, (uint64_t)datum.i64);
}

void roux_wire_put_lane(GString *out, const RouxLane *lane, size_t n, size_t size)
{
    roux_wire_put_bytes(out, lane->items, MIN(n, lane->n_bytes / size) * size);
}

bool roux_wire_expect(RouxWire *in, bool condition)
{
    if (!condition && !in->error)
        roux_error_set(&in->error, ROUX_ERROR_DATA, "the message is malformed");
    return !in->error;
}

uint64_t roux_wire_get(RouxWire *in, uint64_t most)
{
    uint64_t number = 0;
    for (unsigned shift = 0; roux_wire_expect(in, in->n_left && shift < 64); shift += DIGIT_BITS) {
        uint8_t digit = (uint8_t)*in->at++;
        in->n_left--;
        number |= (uint64_t)(digit % MORE) << shift;
        if (digit < MORE)
            return roux_wire_expect(in, number <= most) ? number : 0;
    }
    return 0;
}

size_t roux_wire_get_count(RouxWire *in, size_t most)
{
    size_t count = roux_wire_get(in, most);
    return roux_wire_expect(in, count <= in->n_left) ? count : 0;
}

const char *roux_wire_get_bytes(RouxWire *in, size_t *length)
{
    *length = roux_wire_get_count(in, SIZE_MAX);
    if (!*length)
        return "";
    in->at += *length;
    in->n_left -= *length;
    return in->at - *length;
}

/* Arithmetic on times can give the day before the calendar's first. */
static bool is_in_calendar(int64_t us)
{
    return roux_date_of(us) >= ROUX_MIN_DAY - 1 && roux_date_of(us) <= ROUX_MAX_DAY;
}

RouxDatum roux_wire_get_datum(RouxWire *in)
{
    RouxDatum datum = {.kind = (RouxDatumKind)roux_wire_get(in, ROUX_DATUM_INTERVAL)};
    if (roux_datum_has_bytes(datum)) {
        size_t length;
        const char *bytes = roux_wire_get_bytes(in, &length);
        bool is_ended =
            datum.kind != ROUX_DATUM_LIST || !length || bytes[length - 1] == ROUX_ITEM_END;
        roux_wire_expect(in, is_ended && length <= INT32_MAX);
        datum = roux_datum_bytes(datum.kind, bytes, length);
    } else if (datum.kind) {
        datum.i64 = (int64_t)roux_wire_get(in, datum.kind == ROUX_DATUM_BOOLEAN ? 1 : UINT64_MAX);
        roux_wire_expect(in, datum.kind != ROUX_DATUM_DOUBLE || !isnan(datum.f64));
        roux_wire_expect(in, datum.kind != ROUX_DATUM_TIME || is_in_calendar(datum.i64));
    }
    return in->error ? (RouxDatum){0} : datum;
}

size_t roux_wire_get_lane(RouxWire *in, RouxLane *lane, size_t most, size_t size,
                          RouxBudget *budget)
{
    size_t length;
    const char *bytes = roux_wire_get_bytes(in, &length);
    if (!roux_wire_expect(in, length % size == 0 && length / size <= most) || !length ||
        !roux_lane_fit(lane, length, 1, budget, &in->error))
        return 0;
    memcpy(lane->items, bytes, length);
    return length / size;
}

void roux_wire_get_data(RouxWire *in, RouxLane *lane, size_t first, size_t n, RouxBudget *budget)
{
    RouxDatum *data = roux_wire_expect(in, n <= in->n_left)
                          ? roux_lane_fit(lane, first + n, sizeof *data, budget, &in->error)
                          : NULL;
    for (size_t i = 0; data && i < n; i++)
        data[first + i] = roux_wire_get_datum(in);
}

bool roux_wire_finish(RouxWire *in, RouxError **err)
{
    return roux_wire_expect(in, in->n_left == 0) ||
           roux_error_take(err, g_steal_pointer(&in->error));
}
