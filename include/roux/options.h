/* The options of a declaration in flow.lua, and the tables that say which are valid. */
#ifndef ROUX_OPTIONS_H
#define ROUX_OPTIONS_H

#include "roux/batch.h"

ROUX_BEGIN_PUBLIC

/* A read-only JSON object, already checked against its specs. It is one of Jansson's, as is every
 * `struct json_t` in these headers, but the functions here read it without that library. */
typedef struct json_t RouxOptions;

typedef enum {
    ROUX_OPTION_TEXT,
    ROUX_OPTION_INTEGER,
    ROUX_OPTION_BOOLEAN,
    ROUX_OPTION_TEXTS,  /* a list of texts; a lone text is a list of one */
    ROUX_OPTION_LIST,   /* a list of anything */
    ROUX_OPTION_TYPES,  /* column names to type names */
    ROUX_OPTION_SCALAR, /* a text, number or boolean */
    ROUX_OPTION_TABLE,  /* a list, or named entries */
} RouxOptionKind;

/* A table of specs ends with a NULL name. */
typedef struct {
    const char *name;
    RouxOptionKind kind;
    bool required;
} RouxOptionSpec;

/* Each gives `fallback` for an option that is not set. `options` may be NULL. */
const char *roux_options_text(const RouxOptions *options, const char *name, const char *fallback);
int64_t roux_options_integer(const RouxOptions *options, const char *name, int64_t fallback);
double roux_options_number(const RouxOptions *options, const char *name, double fallback);
bool roux_options_boolean(const RouxOptions *options, const char *name, bool fallback);
/* Item `index` of a list of texts; NULL past its end. */
const char *roux_options_item(const RouxOptions *options, const char *name, size_t index);
/* The schema that a ROUX_OPTION_TYPES option declares, for the caller to free; or NULL. */
RouxSchema *roux_options_types(const RouxOptions *options, const char *name);
/* An option of any kind as JSON, to be released with free(); or NULL. */
char *roux_options_json(const RouxOptions *options, const char *name);

ROUX_END_PUBLIC

#endif
