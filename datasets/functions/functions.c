#include <ctype.h>
#include <roux_udf.h>

/* A plain function: how many steps take n to 1. */
int64_t collatz(int64_t n)
{
    if (n < 1)
        roux_fail("it takes a positive number");
    int64_t hops = 0;
    for (; n != 1; hops++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return hops;
}

/* American Soundex. Returns false if the name has no letter from A to Z. */
static int encode(const char *name, uint32_t length, char code[4])
{
    static const char DIGITS[] = "0123012-02245501262301-202";
    int n = 0;
    char last = 0;
    for (uint32_t i = 0; i < length && n < 4; i++) {
        int letter = toupper((unsigned char)name[i]);
        if (letter < 'A' || letter > 'Z')
            continue;
        char digit = DIGITS[letter - 'A'];
        if (n == 0)
            code[n++] = (char)letter;
        else if (digit > '0' && digit != last)
            code[n++] = digit;
        if (digit != '-')
            last = digit;
    }
    return n > 0;
}

/* A function over columns: a code that names which sound alike share. */
void sounds_like(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
{
    for (uint32_t row = 0; row < n_rows; row++) {
        char code[4] = {'0', '0', '0', '0'};
        int has_code = encode(roux_bytes(&args[0], row), roux_length(&args[0], row), code);
        roux_set_bytes(result, row, has_code ? code : NULL, sizeof code);
    }
}
