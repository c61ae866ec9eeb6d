#include "eventstore/intake/packer.h"

#include <string.h>
#include <xxhash.h>

#include "base/calendar.h"
#include "base/text.h"
#include "eventstore/intake/shape.h"

struct RouxPacker {
    RouxIntakeRules rules;
    const char *origin;
    RouxDraft *draft;
    RouxShapes *shapes;
    RouxHaul haul;
    RouxFieldValue values[ROUX_MAX_EVENT_FIELDS + 2]; /* with a time and a rate that it lacked */
};

RouxPacker *roux_packer_new(RouxIntakeRules rules)
{
    RouxPacker *self = g_new0(RouxPacker, 1);
    self->rules = rules;
    self->draft = roux_draft_new();
    self->shapes = roux_shapes_new(self->draft, rules.time_field);
    self->haul = (RouxHaul){.blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                            .rejects = g_string_new(NULL),
                            .complaints = g_ptr_array_new_with_free_func(g_free)};
    return self;
}

void roux_packer_free(RouxPacker *packer)
{
    if (!packer)
        return;
    roux_haul_empty(&packer->haul);
    g_ptr_array_unref(packer->haul.blocks);
    g_ptr_array_unref(packer->haul.complaints);
    g_string_free(packer->haul.rejects, true);
    roux_shapes_free(packer->shapes);
    roux_draft_free(packer->draft);
    g_free(packer);
}

void roux_packer_begin(RouxPacker *packer, const char *origin)
{
    packer->origin = origin;
    if (!packer->rules.has_clock)
        packer->rules.now_us = g_get_real_time();
}

RouxHaul *roux_packer_haul(RouxPacker *packer)
{
    return &packer->haul;
}

void roux_haul_empty(RouxHaul *haul)
{
    g_ptr_array_set_size(haul->blocks, 0);
    g_ptr_array_set_size(haul->complaints, 0);
    g_string_truncate(haul->rejects, 0);
    g_clear_pointer(&haul->likely_time, g_free);
    g_clear_pointer(&haul->failure, roux_error_free);
    haul->counts = (RouxIntakeCounts){0};
}

void roux_packer_seal(RouxPacker *packer)
{
    RouxHaul *haul = &packer->haul;
    if (haul->failure || roux_draft_rows(packer->draft) == 0)
        return;
    GBytes *block = roux_draft_encode(packer->draft, &haul->failure);
    if (block)
        g_ptr_array_add(haul->blocks, block);
}

void roux_packer_reject(RouxPacker *packer, int64_t line, const char *reason, const char *text,
                        size_t length)
{
    RouxHaul *haul = &packer->haul;
    if (haul->counts.n_bad++ < ROUX_BAD_LINES_SHOWN)
        g_ptr_array_add(haul->complaints, g_strdup_printf("%s, line %" G_GINT64_FORMAT ": %s",
                                                          packer->origin, line, reason));
    roux_append_printable(haul->rejects, packer->origin, strlen(packer->origin));
    g_string_append_printf(haul->rejects, "\t%" G_GINT64_FORMAT "\t", line);
    roux_append_printable(haul->rejects, reason, strlen(reason));
    g_string_append_c(haul->rejects, '\t');
    if (text)
        g_string_append_c(g_string_append_len(haul->rejects, text, (gssize)length), '\n');
}

static bool fail_on_value(const RouxMember *member, const char *what_it_is_not, RouxError **fault)
{
    g_autoptr(GString) text = g_string_new(NULL);
    roux_datum_print(text, member->value);
    g_autofree char *value = roux_excerpt(text->str, text->len);
    return roux_error_set(fault, ROUX_ERROR_DATA, "\"%s\" in field \"%.*s\" is not %s", value,
                          (int)member->name_length, member->name, what_it_is_not);
}

/* NULL if the event lacks it. */
static const RouxMember *member_at(const RouxMember *members, long index)
{
    return index >= 0 && members[index].value.kind != ROUX_DATUM_NULL ? &members[index] : NULL;
}

static bool read_time(const RouxPacker *self, const RouxMember *time, int64_t *us,
                      RouxError **fault)
{
    *us = self->rules.now_us;
    if (time)
        return roux_datum_to_time(time->value, us) ||
               fail_on_value(time, "an ISO time or an epoch number", fault);
    return !self->rules.time_field ||
           roux_error_set(fault, ROUX_ERROR_DATA, "there is no \"%s\" to take the time from",
                          self->rules.time_field);
}

/* Text counts too, since one stray value makes text of a whole column of CSV. */
static bool read_rate(const RouxMember *member, RouxDatum *rate, RouxError **fault)
{
    RouxDatum given = member->value;
    *rate = given.kind == ROUX_DATUM_TEXT ? roux_datum_parse_number(given) : given;
    double size = 1U << rate->kind & ROUX_NUMBER_KINDS ? roux_datum_real(*rate) : 0;
    return (size >= 1 && size <= 1e15) || fail_on_value(member, "a number from 1 to 1e15", fault);
}

/* A hash is repeatable, and follows no rhythm that the events may have. The line's number gives
 * each of many equal events a draw of its own. */
static bool is_drawn(const RouxFieldValue *values, size_t n, int64_t line, int64_t sample)
{
    uint64_t hash = (uint64_t)line;
    for (size_t i = 0; i < n; i++) {
        const RouxDatum *value = &values[i].value;
        hash = roux_datum_has_bytes(*value)
                   ? XXH3_64bits_withSeed(value->bytes, value->length, hash)
                   : XXH3_64bits_withSeed(&value->i64, sizeof value->i64, hash);
    }
    return hash % (uint64_t)sample == 0;
}

/* Such as 46037 or 20260115; or 202601150930 or 20260115093000, which read as milliseconds. */
static bool may_be_date(int64_t us)
{
    const int64_t century_21 = 20, to_minute = 10000000000000, to_second = 100 * to_minute;
    return (us >= 10000 * ROUX_US_PER_SECOND && us < 365 * ROUX_US_PER_DAY) ||
           us / to_minute == century_21 || us / to_second == century_21;
}

static void note_untimed(RouxHaul *haul, const RouxMember *members, size_t n)
{
    static const char *const signs[] = {"time", "date", "_at", "ts"};
    bool is_first = haul->counts.n_untimed++ == 0;
    for (size_t i = 0; is_first && i < n * G_N_ELEMENTS(signs) && !haul->likely_time; i++) {
        const RouxMember *member = &members[i % n];
        g_autofree char *name = g_strndup(member->name, member->name_length);
        int64_t us = 0;
        /* A duration or a count would read as a time in 1970. */
        if (strcasestr(name, signs[i / n]) && roux_datum_to_time(member->value, &us) &&
            roux_date_of(us) > 365)
            haul->likely_time = g_steal_pointer(&name);
    }
}

static void store(RouxPacker *self, const RouxShape *shape, const RouxMember *members, int64_t us,
                  RouxDatum rate, int64_t line)
{
    RouxFieldValue *values = self->values;
    size_t n = 0;
    values[n++] = (RouxFieldValue){shape->time_field, roux_datum_i64(ROUX_DATUM_TIME, us)};
    for (size_t i = 0; i < shape->n_slots; i++) {
        values[n] = (RouxFieldValue){shape->slots[i].field, members[shape->slots[i].member].value};
        n += values[n].value.kind != ROUX_DATUM_NULL;
    }
    if (self->rules.sample > 1) {
        if (!is_drawn(values, n, line, self->rules.sample))
            return;
        rate = roux_weight_multiply(rate, self->rules.sample);
    }
    if (rate.kind)
        values[n++] = (RouxFieldValue){shape->rate_field, rate};
    roux_draft_add(self->draft, values, n);
    self->haul.counts.n_stored++;
    if (roux_draft_is_full(self->draft))
        roux_packer_seal(self);
}

bool roux_packer_add(RouxPacker *packer, const RouxMember *members, size_t n, int64_t line,
                     RouxError **fault)
{
    RouxHaul *haul = &packer->haul;
    if (haul->failure)
        return true;
    RouxShape *shape = roux_shapes_find(packer->shapes, members, n, fault);
    if (!shape)
        return false;
    const RouxMember *time = member_at(members, shape->time_member);
    const RouxMember *given_rate = member_at(members, shape->rate_member);
    RouxDatum rate = {0};
    int64_t us = 0;
    if (!read_time(packer, time, &us, fault) ||
        (given_rate && !read_rate(given_rate, &rate, fault)))
        return false;
    if (!shape->is_entered && !roux_shapes_enter(packer->shapes, shape, &haul->failure)) {
        roux_error_at(&haul->failure, packer->origin, (long)line);
        return true;
    }
    if (!time)
        note_untimed(haul, members, n);
    haul->counts.n_good++;
    haul->counts.n_early += time && may_be_date(us);
    haul->counts.n_repeats += shape->has_repeats;
    store(packer, shape, members, us, rate, line);
    return true;
}
