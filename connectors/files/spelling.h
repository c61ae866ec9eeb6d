/* The ways in which a file may spell a boolean, a number or a date. A column is read in one that
 * all its cells fit. */
#ifndef ROUX_FILES_SPELLING_H
#define ROUX_FILES_SPELLING_H

#include "connectors/files/settings.h"

typedef enum {
    ROUX_FAMILY_BOOLEAN,
    ROUX_FAMILY_NUMBER,
    ROUX_FAMILY_DATE,
    ROUX_N_FAMILIES,
} RouxFamily;

typedef struct {
    RouxFamily family;
    RouxNumberFormat number_format;
    const char *date_format;
    bool is_chosen; /* by an option, so it beats any rival */
    bool is_iso;
} RouxSpelling;

enum { ROUX_MAX_SPELLINGS = 32 };

/* Used by one thread at a time. */
typedef struct {
    RouxSpelling list[ROUX_MAX_SPELLINGS]; /* the likelier first */
    int n;
    uint32_t of_family[ROUX_N_FAMILIES], with_point, iso;
    bool trim, has_date_format;
    GString *plain, *scratch;
} RouxSpellings;

/* Borrows from the settings. */
void roux_spellings_init(RouxSpellings *spellings, const RouxFileSettings *settings);
void roux_spellings_clear(RouxSpellings *spellings);

bool roux_spelling_parse_date(const RouxSpelling *spelling, const char *text, size_t length,
                              RouxValue *value);

/* How a column's cells become values. */
typedef struct {
    RouxType type;
    int spelling; /* for a number or a date */
    bool is_declared;
} RouxReading;

/* ROUX_N_FAMILIES for text and blobs. */
RouxFamily roux_family_of(RouxKind kind);

/* For any type but text. False if the cell does not fit. A decimal's or a blob's bytes are valid
 * until the next call. */
bool roux_spellings_read(RouxSpellings *spellings, const RouxReading *reading, const char *text,
                         size_t length, RouxValue *value);

/* Whether the cell would fit a number type, were this the decimal mark. */
bool roux_spellings_would_fit(const RouxSpellings *spellings, char decimal, RouxType type,
                              const char *text, size_t length);

/* Ignoring case. */
bool roux_is_word(const char *text, size_t length, const char *word);
/* NA and the like. */
bool roux_is_marker(const char *text, size_t length);

/* The slow part of roux_trim_spaces. */
void roux_trim_found_spaces(const char **text, size_t *length);

/* Narrows the text to what lies between its spaces, no-break ones included. */
static inline void roux_trim_spaces(const char **text, size_t *length)
{
    if (*length > 0 && ((signed char)(*text)[0] <= ' ' || (signed char)(*text)[*length - 1] <= ' '))
        roux_trim_found_spaces(text, length);
}

#endif
