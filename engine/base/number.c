#include "base/number.h"

#include <math.h>
#include <string.h>

enum { MAX_EXPONENT = 100000, MAX_EXACT_POWER = 22, EXACT_DIGITS = 15 };

static const double powers_of_ten[MAX_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

/* A number as it was written. */
typedef struct {
    bool negative;
    const char *whole, *fraction;
    long n_whole, n_fraction, exponent;
} Numeral;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static long take_digits(const char **at, const char *end)
{
    const char *start = *at;
    while (*at < end && is_digit(**at))
        ++*at;
    return *at - start;
}

/* True for a minus. */
static bool take_sign(const char **at, const char *end)
{
    return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static bool numeral_parse(const char *at, size_t length, Numeral *numeral)
{
    const char *end = at + length;
    *numeral = (Numeral){.negative = take_sign(&at, end)};
    numeral->whole = numeral->fraction = at;
    numeral->n_whole = take_digits(&at, end);
    if (at < end && *at == '.') {
        numeral->fraction = ++at;
        numeral->n_fraction = take_digits(&at, end);
    }
    if (numeral->n_whole + numeral->n_fraction == 0)
        return false;
    if (at == end)
        return true;
    int64_t exponent;
    if ((*at != 'e' && *at != 'E') ||
        !roux_integer_parse(at + 1, (size_t)(end - at - 1), &exponent))
        return false;
    numeral->exponent = CLAMP(exponent, -MAX_EXPONENT, MAX_EXPONENT);
    return true;
}

/* Digit `index` of the whole part followed by the fraction; zero outside them. */
static int numeral_digit(const Numeral *numeral, long index)
{
    if (index < 0 || index >= numeral->n_whole + numeral->n_fraction)
        return 0;
    bool in_whole = index < numeral->n_whole;
    return (in_whole ? numeral->whole[index] : numeral->fraction[index - numeral->n_whole]) - '0';
}

/* The digits from the first that is not zero up to just past the last. Equal for zero. */
static void numeral_significant(const Numeral *numeral, long *first, long *end)
{
    *first = 0;
    *end = numeral->n_whole + numeral->n_fraction;
    while (*first < *end && numeral_digit(numeral, *first) == 0)
        ++*first;
    while (*end > *first && numeral_digit(numeral, *end - 1) == 0)
        --*end;
}

bool roux_integer_parse(const char *text, size_t length, int64_t *value)
{
    const char *end = text + length;
    bool negative = take_sign(&text, end);
    int64_t negated = 0; /* the negative range is the wider one */
    if (text == end)
        return false;
    for (; text < end; text++)
        if (!is_digit(*text) || __builtin_mul_overflow(negated, 10, &negated) ||
            __builtin_sub_overflow(negated, *text - '0', &negated))
            return false;
    if (!negative && negated == INT64_MIN)
        return false;
    *value = negative ? negated : -negated;
    return true;
}

void roux_integer_print(GString *out, int64_t value)
{
    char text[20], *at = text + sizeof text;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--at = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    if (value < 0)
        *--at = '-';
    g_string_append_len(out, at, text + sizeof text - at);
}

static bool special_double_parse(const char *text, size_t length, double *value)
{
    static const struct {
        const char *name;
        double value;
    } specials[] = {{"NaN", NAN}, {"Infinity", INFINITY}, {"-Infinity", -INFINITY}};
    for (size_t i = 0; i < G_N_ELEMENTS(specials); i++) {
        if (strlen(specials[i].name) == length && memcmp(text, specials[i].name, length) == 0) {
            *value = specials[i].value;
            return true;
        }
    }
    return false;
}

bool roux_double_parse(const char *text, size_t length, double *value)
{
    Numeral numeral;
    if (!numeral_parse(text, length, &numeral))
        return special_double_parse(text, length, value);
    long n_digits = numeral.n_whole + numeral.n_fraction;
    long power = numeral.exponent - numeral.n_fraction;
    if (n_digits > EXACT_DIGITS || labs(power) > MAX_EXACT_POWER) {
        g_autofree char *terminated = g_strndup(text, length);
        *value = g_ascii_strtod(terminated, NULL);
        return isfinite(*value);
    }
    /* Both operands are exact, so the one operation rounds correctly. */
    int64_t digits = 0;
    for (long i = 0; i < n_digits; i++)
        digits = digits * 10 + numeral_digit(&numeral, i);
    double magnitude =
        power < 0 ? (double)digits / powers_of_ten[-power] : (double)digits * powers_of_ten[power];
    *value = numeral.negative ? -magnitude : magnitude;
    return true;
}

const char *roux_quantity_parse(const char *text, double *count)
{
    size_t length = strspn(text, G_CSET_DIGITS ".");
    return roux_double_parse(text, length, count) ? text + length + strspn(text + length, " ")
                                                  : NULL;
}

/* Most doubles were once short decimals, and printf is slow to find that out. */
static bool short_double_print(GString *out, double value)
{
    double magnitude = fabs(value);
    for (int scale = 0; magnitude >= 1e-4 && scale <= 6; scale++) {
        double digits = nearbyint(magnitude * powers_of_ten[scale]);
        if (digits >= powers_of_ten[EXACT_DIGITS])
            break;
        if (digits / powers_of_ten[scale] != magnitude)
            continue;
        int64_t unit = (int64_t)powers_of_ten[scale];
        if (value < 0)
            g_string_append_c(out, '-');
        roux_integer_print(out, (int64_t)digits / unit);
        /* A leading 1 keeps the fraction's zeros, and then becomes the point. */
        size_t point = out->len;
        roux_integer_print(out, scale ? unit + (int64_t)digits % unit : 10);
        out->str[point] = '.';
        return true;
    }
    return false;
}

void roux_double_print(GString *out, double value)
{
    if (!isfinite(value)) {
        g_string_append(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    if (short_double_print(out, value))
        return;
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    g_string_append(out, text);
    if (!strpbrk(text, ".e"))
        g_string_append(out, ".0");
}

/* Adds one to the last digit of what follows `start`. */
static void round_up(GString *out, size_t start)
{
    for (size_t i = out->len; i-- > start;) {
        if (out->str[i] == '9') {
            out->str[i] = '0';
        } else if (out->str[i] != '.') {
            out->str[i]++;
            return;
        }
    }
    g_string_insert_c(out, (gssize)start, '1');
}

bool roux_decimal_print(GString *out, const char *text, size_t length, RouxType type, bool round)
{
    Numeral numeral;
    long first, end;
    if (!numeral_parse(text, length, &numeral))
        return false;
    numeral_significant(&numeral, &first, &end);
    long point = first == end ? first : numeral.n_whole + numeral.exponent;
    long cut = point + type.scale, max_whole = type.precision - type.scale;
    if (point - first > max_whole || (end > cut && !round))
        return false;

    size_t start = out->len;
    for (long i = MIN(first, point - 1); i < cut; i++) {
        if (i == point)
            g_string_append_c(out, '.');
        g_string_append_c(out, (char)('0' + numeral_digit(&numeral, i)));
    }
    if (numeral_digit(&numeral, cut) >= 5)
        round_up(out, start);
    const char *digits = out->str + start;
    if (digits[0] != '0' && (long)strcspn(digits, ".") > max_whole) {
        g_string_truncate(out, start);
        return false;
    }
    if (numeral.negative && digits[strspn(digits, "0.")])
        g_string_insert_c(out, (gssize)start, '-');
    return true;
}

int roux_decimal_compare(const char *a, size_t a_length, const char *b, size_t b_length)
{
    Numeral x, y;
    numeral_parse(a, a_length, &x);
    numeral_parse(b, b_length, &y);
    int sign = x.negative ? -1 : 1;
    if (x.negative != y.negative)
        return sign;
    for (long i = -MAX(x.n_whole, y.n_whole); i < MAX(x.n_fraction, y.n_fraction); i++) {
        int difference = numeral_digit(&x, x.n_whole + i) - numeral_digit(&y, y.n_whole + i);
        if (difference)
            return difference < 0 ? -sign : sign;
    }
    return 0;
}

int roux_decimal_significant_digits(const char *text, size_t length)
{
    Numeral numeral;
    long first, end;
    numeral_parse(text, length, &numeral);
    numeral_significant(&numeral, &first, &end);
    return (int)(end - first);
}
