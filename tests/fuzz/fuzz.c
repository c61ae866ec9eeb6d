#include "fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static char *take(FuzzInput *input, size_t length, size_t n_skipped)
{
    /* Cut at a NUL, so that reading past the text's end is reading past its memory. */
    char *text = g_strndup(input->bytes, strnlen(input->bytes, length));
    input->bytes += length + n_skipped;
    input->length -= length + n_skipped;
    return text;
}

char *fuzz_take_line(FuzzInput *input)
{
    const char *end = memchr(input->bytes, '\n', input->length);
    return end ? take(input, (size_t)(end - input->bytes), 1) : fuzz_take_rest(input);
}

char *fuzz_take_rest(FuzzInput *input)
{
    return take(input, input->length, 0);
}

bool fuzz_refused(RouxError **err)
{
    g_assert_nonnull(*err);
    for (const RouxError *error = *err; error; error = error->cause) {
        g_assert_cmpstr(error->message, !=, "");
        if (error->sql)
            g_assert_cmpint(error->sql_offset, <=, strlen(error->sql));
    }
    free(roux_error_format(*err));
    g_clear_pointer(err, roux_error_free);
    return false;
}
