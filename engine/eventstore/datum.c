#include "eventstore/datum.h"

#include <float.h>
#include <math.h>

#include "base/calendar.h"
#include "base/number.h"
#include "base/render.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

RouxDatum roux_datum_of_json(const json_t *json)
{
    if (json_is_string(json))
        return roux_datum_bytes(ROUX_DATUM_TEXT, json_string_value(json), json_string_length(json));
    if (json_is_integer(json))
        return roux_datum_i64(ROUX_DATUM_INTEGER, json_integer_value(json));
    if (json_is_real(json))
        return roux_datum_f64(json_real_value(json));
    if (json_is_boolean(json))
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, json_is_true(json));
    return (RouxDatum){0};
}

RouxDatum roux_datum_of_json_list(const json_t *json, GString *items)
{
    g_string_truncate(items, 0);
    size_t n = 0;
    for (const json_t *item; json_is_string(item = json_array_get(json, n)); n++) {
        g_string_append_len(items, json_string_value(item), (gssize)json_string_length(item));
        g_string_append_c(items, ROUX_ITEM_END);
    }
    bool is_list = json_is_array(json) && n == json_array_size(json);
    return is_list ? roux_datum_bytes(ROUX_DATUM_LIST, items->str, items->len) : (RouxDatum){0};
}

RouxDatum roux_datum_parse_number(RouxDatum text)
{
    RouxDatum number = {.kind = ROUX_DATUM_INTEGER};
    if (roux_integer_parse(text.bytes, text.length, &number.i64))
        return number;
    number.kind = ROUX_DATUM_DOUBLE;
    bool is_number =
        roux_double_parse(text.bytes, text.length, &number.f64) && isfinite(number.f64);
    return is_number ? number : (RouxDatum){0};
}

RouxDatum roux_weight_multiply(RouxDatum weight, int64_t factor)
{
    if (weight.kind == ROUX_DATUM_NULL)
        return roux_datum_i64(ROUX_DATUM_INTEGER, factor);
    int64_t product;
    if (weight.kind == ROUX_DATUM_INTEGER && !__builtin_mul_overflow(weight.i64, factor, &product))
        return roux_datum_i64(ROUX_DATUM_INTEGER, product);
    return roux_datum_f64(fmin(roux_datum_real(weight) * (double)factor, DBL_MAX));
}

RouxDatum roux_datum_keep(RouxDatum datum, GStringChunk *store)
{
    if (roux_datum_has_bytes(datum))
        datum.bytes =
            g_string_chunk_insert_len(store, datum.length ? datum.bytes : "", datum.length);
    return datum;
}

static int rank_of(RouxDatumKind kind)
{
    static const int ranks[ROUX_N_DATUM_KINDS] = {
        [ROUX_DATUM_BOOLEAN] = 1,  [ROUX_DATUM_INTEGER] = 1, [ROUX_DATUM_DOUBLE] = 1,
        [ROUX_DATUM_INTERVAL] = 2, [ROUX_DATUM_TIME] = 3,    [ROUX_DATUM_TEXT] = 4,
        [ROUX_DATUM_LIST] = 5,     [ROUX_DATUM_FAULT] = 6};
    return ranks[kind];
}

/* Exactly, though a double cannot hold every integer. */
static int compare_with_double(int64_t whole, double real)
{
    if (real >= 0x1p63 || real < -0x1p63)
        return real > 0 ? -1 : 1;
    int order = ORDER(whole, (int64_t)real);
    return order ? order : ORDER(trunc(real), real);
}

int roux_datum_compare(RouxDatum a, RouxDatum b)
{
    if (a.kind != b.kind && rank_of(a.kind) != rank_of(b.kind))
        return ORDER(rank_of(a.kind), rank_of(b.kind));
    if (roux_datum_has_bytes(a)) {
        size_t common = MIN(a.length, b.length);
        int order = common ? memcmp(a.bytes, b.bytes, common) : 0;
        return order ? ORDER(order, 0) : ORDER(a.length, b.length);
    }
    if (a.kind == ROUX_DATUM_DOUBLE)
        return b.kind == a.kind ? ORDER(a.f64, b.f64) : -compare_with_double(b.i64, a.f64);
    if (b.kind == ROUX_DATUM_DOUBLE)
        return compare_with_double(a.i64, b.f64);
    return a.kind == ROUX_DATUM_NULL ? 0 : ORDER(a.i64, b.i64);
}

int roux_datum_compare_at(const void *a, const void *b)
{
    return roux_datum_compare(*(const RouxDatum *)a, *(const RouxDatum *)b);
}

static void print_list(GString *out, RouxDatum list)
{
    g_string_append_c(out, '[');
    RouxDatum item;
    for (const char *joint = ""; roux_datum_next_item(&list, &item); joint = ",")
        roux_render_json_text(g_string_append(out, joint), item.bytes, item.length);
    g_string_append_c(out, ']');
}

void roux_datum_print(GString *out, RouxDatum datum)
{
    switch (datum.kind) {
    case ROUX_DATUM_NULL:
        break;
    case ROUX_DATUM_BOOLEAN:
        g_string_append(out, datum.i64 ? "true" : "false");
        break;
    case ROUX_DATUM_INTEGER:
        roux_integer_print(out, datum.i64);
        break;
    case ROUX_DATUM_DOUBLE:
        roux_double_print(out, datum.f64);
        break;
    case ROUX_DATUM_TIME:
        roux_timestamp_print(out, datum.i64, ' ');
        break;
    case ROUX_DATUM_INTERVAL:
        roux_double_print(out, (double)datum.i64 / ROUX_US_PER_SECOND);
        break;
    case ROUX_DATUM_LIST:
        print_list(out, datum);
        break;
    case ROUX_DATUM_TEXT:
    case ROUX_DATUM_FAULT:
        g_string_append_len(out, datum.bytes, datum.length);
        break;
    }
}

/* Each unit is taken up to the year 5138, from where the next reads as 1973. */
static bool epoch_to_time(RouxDatum number, int64_t *us)
{
    bool is_whole = number.kind == ROUX_DATUM_INTEGER;
    double size = fabs(is_whole ? (double)number.i64 : number.f64);
    int64_t unit_us = size < 1e11 ? ROUX_US_PER_SECOND : size < 1e14 ? 1000 : 1;
    if (!(size < 0x1p63))
        return false;
    *us = is_whole ? number.i64 * unit_us : llround(number.f64 * (double)unit_us);
    *us = size < 1e17 ? *us : roux_floor_divide(*us, 1000);
    return roux_date_of(*us) >= ROUX_MIN_DAY && roux_date_of(*us) <= ROUX_MAX_DAY;
}

/* Logs often have nanoseconds, which are dropped. */
static bool iso_to_time(const char *text, size_t length, int64_t *us)
{
    enum { FRACTION_DIGITS = 6 };
    char cut[64];
    const char *point = memchr(text, '.', length), *end = text + length;
    const char *rest = point ? point + 1 : end;
    while (rest < end && g_ascii_isdigit(*rest))
        rest++;
    if (point && rest - point > FRACTION_DIGITS + 1 && length < sizeof cut) {
        size_t n_kept = (size_t)(point - text) + FRACTION_DIGITS + 1;
        memcpy(cut, text, n_kept);
        memcpy(cut + n_kept, rest, (size_t)(end - rest));
        text = cut;
        length = n_kept + (size_t)(end - rest);
    }
    RouxValue value;
    if (!roux_time_parse(text, length, &value))
        return false;
    *us = value.type.kind == ROUX_DATE ? value.i64 * ROUX_US_PER_DAY : value.i64;
    return true;
}

/* "2026-01-15 09:30:00 UTC" and "2026-01-15 09:30:00 +0200", as many loggers write them. */
static bool spaced_to_time(const char *text, size_t length, int64_t *us)
{
    const char *space = memrchr(text, ' ', length);
    if (!space || !memchr(text, ':', (size_t)(space - text)))
        return false;
    g_autofree char *zone = g_strndup(space + 1, length - (size_t)(space + 1 - text));
    bool is_utc = g_str_equal(zone, "UTC") || g_str_equal(zone, "GMT");
    g_autofree char *joined =
        g_strdup_printf("%.*s%s", (int)(space - text), text, is_utc ? "Z" : zone);
    return (is_utc || *zone == '+' || *zone == '-') && iso_to_time(joined, strlen(joined), us);
}

bool roux_datum_to_time(RouxDatum datum, int64_t *us)
{
    enum { MIN_EPOCH_DIGITS = 9 }; /* so that '2026' and '20260131' are not taken for 1970 */
    if (datum.kind == ROUX_DATUM_TIME) {
        *us = datum.i64;
        return true;
    }
    if (datum.kind != ROUX_DATUM_TEXT)
        return (datum.kind == ROUX_DATUM_INTEGER || datum.kind == ROUX_DATUM_DOUBLE) &&
               epoch_to_time(datum, us);
    if (iso_to_time(datum.bytes, datum.length, us) || spaced_to_time(datum.bytes, datum.length, us))
        return true;
    RouxDatum number = roux_datum_parse_number(datum);
    return number.kind && datum.length >= MIN_EPOCH_DIGITS && epoch_to_time(number, us);
}
