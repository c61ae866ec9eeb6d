#include <math.h>

#include "base/calendar.h"
#include "eventstore/query/scalar.h"

int64_t roux_bucket_origin(RouxDatumKind kind, int64_t width)
{
    enum { FIRST_MONDAY = 4 };
    bool is_weeks = kind == ROUX_DATUM_TIME && width % (7 * ROUX_US_PER_DAY) == 0;
    return is_weeks ? FIRST_MONDAY * ROUX_US_PER_DAY : 0;
}

/* False if the result is no integer of 64 bits. `b` is no divisor of zero. */
static bool on_integers(RouxOp op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case ROUX_OP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case ROUX_OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case ROUX_OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case ROUX_OP_DIVIDE:
        if (a == INT64_MIN && b == -1)
            return false;
        *result = a / b;
        return true;
    case ROUX_OP_REMAINDER:
        *result = b == -1 ? 0 : a % b;
        return true;
    default:
        return !__builtin_mul_overflow(roux_floor_divide(a, b), b, result);
    }
}

static int64_t saturate(double value)
{
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

static double on_doubles(RouxOp op, double a, double b)
{
    int64_t remainder = 0;
    switch (op) {
    case ROUX_OP_ADD:
        return a + b;
    case ROUX_OP_SUBTRACT:
        return a - b;
    case ROUX_OP_MULTIPLY:
        return a * b;
    case ROUX_OP_DIVIDE:
        return a / b;
    case ROUX_OP_REMAINDER:
        return saturate(b) && on_integers(op, saturate(a), saturate(b), &remainder)
                   ? (double)remainder
                   : NAN;
    default:
        return floor(a / b) * b;
    }
}

static RouxDatum on_numbers(RouxScalars *self, RouxOp op, RouxDatum a, RouxDatum b)
{
    if (a.kind == ROUX_DATUM_NULL || b.kind == ROUX_DATUM_NULL)
        return (RouxDatum){0};
    if (op == ROUX_OP_BUCKET && roux_datum_real(b) <= 0)
        return roux_scalar_fault(self, "a bucket's width must be above zero");
    if (op >= ROUX_OP_DIVIDE && roux_datum_real(b) == 0)
        return (RouxDatum){0};
    RouxDatum whole = {.kind = ROUX_DATUM_INTEGER};
    if (a.kind == whole.kind && b.kind == whole.kind && on_integers(op, a.i64, b.i64, &whole.i64))
        return whole;
    double real = on_doubles(op, roux_datum_real(a), roux_datum_real(b));
    return isnan(real) ? (RouxDatum){0} : roux_datum_f64(real);
}

static RouxDatum on_time(RouxScalars *self, RouxOp op, RouxDatum time, RouxDatum other)
{
    if (op == ROUX_OP_SUBTRACT &&
        (other.kind == ROUX_DATUM_TIME || other.kind == ROUX_DATUM_TEXT)) {
        other = roux_scalar_align(self, other, ROUX_DATUM_TIME);
        return other.kind == ROUX_DATUM_TIME
                   ? roux_datum_i64(ROUX_DATUM_INTERVAL, time.i64 - other.i64)
                   : other;
    }
    bool is_shift = op == ROUX_OP_ADD || op == ROUX_OP_SUBTRACT;
    if (other.kind != ROUX_DATUM_INTERVAL || (!is_shift && op != ROUX_OP_BUCKET))
        return roux_scalar_fault(self, "a time is no number: add an INTERVAL to it, round it with "
                                       "time_bucket, or take epoch(time)");
    if (!is_shift && other.i64 <= 0)
        return roux_scalar_fault(self, "a bucket's width must be above zero");
    int64_t origin = is_shift ? 0 : roux_bucket_origin(time.kind, other.i64), us;
    if (!on_integers(op, time.i64 - origin, other.i64, &us) ||
        roux_date_of(us) < ROUX_MIN_DAY - 1 || roux_date_of(us) > ROUX_MAX_DAY)
        return roux_scalar_fault(self, "a time is outside the years 1 to 9999");
    return roux_datum_i64(ROUX_DATUM_TIME, us + origin);
}

/* Intervals add up, and can be scaled. In any other use one is a number of seconds. */
static bool on_interval(RouxOp op, RouxDatum a, RouxDatum b, RouxDatum *result)
{
    result->kind = ROUX_DATUM_INTERVAL;
    bool adds = a.kind == b.kind && (op == ROUX_OP_ADD || op == ROUX_OP_SUBTRACT);
    bool scales = op == ROUX_OP_MULTIPLY && MIN(a.kind, b.kind) == ROUX_DATUM_INTEGER;
    return (adds || scales) && on_integers(op, a.i64, b.i64, &result->i64);
}

RouxDatum roux_scalar_arithmetic(RouxScalars *self, RouxOp op, RouxDatum a, RouxDatum b)
{
    if (a.kind == ROUX_DATUM_NULL || b.kind == ROUX_DATUM_NULL)
        return (RouxDatum){0};
    if (op == ROUX_OP_ADD && a.kind == ROUX_DATUM_INTERVAL && b.kind != a.kind)
        return roux_scalar_arithmetic(self, op, b, a);
    bool wants_time =
        b.kind == ROUX_DATUM_TIME ||
        (b.kind == ROUX_DATUM_INTERVAL && (op == ROUX_OP_BUCKET || a.kind == ROUX_DATUM_TEXT));
    if (wants_time)
        a = roux_scalar_align(self, a, ROUX_DATUM_TIME);
    if (a.kind == ROUX_DATUM_FAULT)
        return a;
    if (a.kind == ROUX_DATUM_TIME)
        return on_time(self, op, a, b);
    RouxDatum interval = {0};
    if (MAX(a.kind, b.kind) == ROUX_DATUM_INTERVAL && on_interval(op, a, b, &interval))
        return interval;
    return on_numbers(self, op, roux_scalar_number(a), roux_scalar_number(b));
}
