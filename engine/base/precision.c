#include "base/precision.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/type.h"

enum {
    MAX_SHORT_DIGITS = 17,   /* enough to tell any two doubles apart */
    MAX_EXACT_POWER = 27,    /* of ten, in 64 bits of mantissa */
    MAX_DOUBLE_DIGITS = 800, /* no double has more */
};

/* A number as digits times a power of ten. */
typedef struct {
    const char *digits; /* from the first that is not zero to the last */
    size_t n_digits;
    long exponent;
} Significand;

/* Rewrites `plain` in place. */
static Significand take_significand(GString *plain)
{
    Significand number = {.digits = plain->str};
    size_t n_kept = 0;
    bool in_fraction = false;
    const char *at = plain->str;
    for (; *at && *at != 'e'; at++) {
        in_fraction |= *at == '.';
        if (*at < '0')
            continue;
        number.exponent -= in_fraction;
        if (*at != '0')
            number.n_digits = n_kept + 1;
        if (number.n_digits > 0)
            plain->str[n_kept++] = *at;
    }
    long written = *at ? strtol(at + 1, NULL, 10) : 0;
    number.exponent += (long)(n_kept - number.n_digits) + CLAMP(written, INT_MIN, INT_MAX);
    return number;
}

/* How far the nearest double lies from the number, in units of its last digit and to within a
 * hundredth; NaN if that cannot be told so cheaply. It spares printing each 17-digit value. */
static long double rounding_error(Significand number)
{
    if (LDBL_MANT_DIG < 64 || number.n_digits > MAX_SHORT_DIGITS || number.exponent > 0 ||
        number.exponent < -MAX_EXACT_POWER)
        return NAN;
    int64_t digits = 0;
    for (size_t i = 0; i < number.n_digits; i++)
        digits = digits * 10 + (number.digits[i] - '0');
    long double scale = 1;
    for (long i = number.exponent; i < 0; i++)
        scale *= 10;
    double nearest = (double)((long double)digits / scale);
    return fabsl(nearest * scale - (long double)digits);
}

bool roux_survives_double(GString *plain, GString *scratch)
{
    Significand number = take_significand(plain);
    bool is_in_range = labs(number.exponent) < DBL_MAX_10_EXP - ROUX_DOUBLE_DIGITS;
    if (number.n_digits == 0) /* the parser takes no exponent past 64 bits, even on a zero */
        return labs(number.exponent) < INT_MAX / 2;
    if (number.n_digits <= ROUX_DOUBLE_DIGITS && is_in_range)
        return true;
    long double error = rounding_error(number);
    if (error < 0.48L || error > 0.52L)
        return error < 0.5L;

    double value = 0;
    if (number.n_digits > MAX_DOUBLE_DIGITS)
        return false;
    g_string_printf(scratch, "%.*se%ld", (int)number.n_digits, number.digits, number.exponent);
    if (!roux_double_parse(scratch->str, scratch->len, &value))
        return false;
    char format[16], numeral[MAX_DOUBLE_DIGITS + 16];
    g_snprintf(format, sizeof format, "%%.%zue", number.n_digits - 1);
    g_string_assign(scratch, g_ascii_formatd(numeral, sizeof numeral, format, value));
    Significand printed = take_significand(scratch);
    return printed.n_digits == number.n_digits && printed.exponent == number.exponent &&
           memcmp(printed.digits, number.digits, number.n_digits) == 0;
}
