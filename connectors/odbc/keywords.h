/* A connection string, as its KEY=value pairs. */
#ifndef ROUX_ODBC_KEYWORDS_H
#define ROUX_ODBC_KEYWORDS_H

#include "base/base.h"

typedef struct RouxKeywords RouxKeywords;

/* A text without "=" is the name of a data source. No error repeats any of the text. */
RouxKeywords *roux_keywords_parse(const char *text, RouxError **err);
void roux_keywords_free(RouxKeywords *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxKeywords, roux_keywords_free)

/* Keys match in any case. NULL if it is not there. */
const char *roux_keywords_get(const RouxKeywords *self, const char *key);
/* A NULL value removes the key. */
void roux_keywords_set(RouxKeywords *self, const char *key, const char *value);
void roux_keywords_set_all(RouxKeywords *self, const char *text);
char *roux_keywords_join(const RouxKeywords *self);
/* Blots out of `message` the values that are passwords or tokens. */
void roux_keywords_hide_secrets(const RouxKeywords *self, GString *message);

#endif
