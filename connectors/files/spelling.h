/* The ways in which a file may spell a boolean, a number or a date. Typing asks which of them each
 * cell fits; a column is then read in one that all its cells fit. */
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

/* What else a cell tells about its column. */
enum {
    ROUX_TRAIT_MARKER = 1 << 0,         /* NA and the like */
    ROUX_TRAIT_CODE = 1 << 1,           /* 007 or +14155550100: as a number it would lose a part */
    ROUX_TRAIT_HUGE = 1 << 2,           /* an integer past 64 bits */
    ROUX_TRAIT_INEXACT = 1 << 3,        /* a double would change it */
    ROUX_TRAIT_POINT_FRACTION = 1 << 4, /* no integer, if the decimal mark is a point */
    ROUX_TRAIT_COMMA_FRACTION = 1 << 5, /* no integer, if it is a comma */
    ROUX_TRAIT_DISPUTED = 1 << 6,       /* two of its spellings give it different values */
    ROUX_TRAIT_ADDRESS = 1 << 7,        /* 192.168.100.200 */
    ROUX_TRAIT_TIME = 1 << 8,
    ROUX_TRAIT_ZONE = 1 << 9,
    ROUX_TRAIT_NO_ZONE = 1 << 10,
    ROUX_TRAIT_SHORT_YEAR = 1 << 11, /* a date, but its century is not written */
    ROUX_TRAIT_UNIT = 1 << 12,       /* a number, but for a currency or percent sign */
    ROUX_TRAIT_STRING = 1 << 13,     /* a number, but JSON quoted it */
};

typedef struct {
    uint32_t spellings; /* bit i: it fits spelling i */
    uint32_t traits;
} RouxFit;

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

RouxFit roux_spellings_fit(RouxSpellings *spellings, const char *text, size_t length);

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

/* Narrows the text to what lies between its spaces, no-break ones included. */
void roux_trim_spaces(const char **text, size_t *length);

#endif
