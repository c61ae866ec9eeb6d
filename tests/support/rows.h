/* Rows as text, so that a test states its input and its expectation in one literal each. */
#ifndef ROUX_TESTS_ROWS_H
#define ROUX_TESTS_ROWS_H

#include "base/base.h"

/* Reads "id:integer|name:text\n1|bolt\n2|NULL\n". Values are as roux_value_print writes them. */
RouxReader *rows_from_text(const char *text);
/* The inverse, for a reader that is settled first. NULL if it, or reading it, failed. */
char *rows_to_text_take(RouxReader *reader, RouxError **err);

/* Fails the test, showing the error, unless it is NULL. */
void assert_no_error(const RouxError *error);
/* Checks the code, and that the whole report holds `fragment`; then clears the error. */
void assert_error(RouxError **err, RouxErrorCode code, const char *fragment);

/* A new folder that is removed, with all in it, when the program ends. */
const char *scratch_dir(void);

#endif
