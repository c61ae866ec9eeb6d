#include "connectors/postgres/functions.h"

#include "connectors/common/patterns.h"

/* Patterns compare by code point, whatever the column's collation. */
#define BYTES "$1 COLLATE \"C\""
/* The letters that every locale with such letters, Turkish aside, changes as Roux does. */
#define HAS_PLAIN_CASE                                                                             \
    BYTES " ~ CASE WHEN upper('i') <> 'I' THEN '^$'"                                               \
          " WHEN upper('\u00e9') = '\u00c9'"                                                       \
          " THEN '^[\\x01-\\xde\\xe0-\\u012f\\u0132-\\u0148\\u014a-\\u017e\\u0400-\\u045f]*$'"     \
          " ELSE '^[\\x01-\\x7f]*$' END"
#define NUMERAL "[+-]?[0-9]{0,40}[.]?[0-9]{1,40}"
#define IS_REAL_DAY(pattern)                                                                       \
    "CASE WHEN " BYTES " ~ '^" pattern "$' THEN substr($1, 9, 2)::integer"                         \
    " <= date_part('day', (left($1, 8) || '01')::date + interval '1 month -1 day') END"

const RouxFunctionForm roux_postgres_functions[ROUX_N_FUNCTIONS] = {
    [ROUX_FN_TEXT_COLUMN] = {"$1::text", NULL},           /* it may be a uuid, an enum or JSON */
    [ROUX_FN_DOUBLE_COLUMN] = {"$1::text::float8", NULL}, /* a real is 0.1, not 0.10000000149 */
    [ROUX_FN_FAIL] = {"concat($1, $2)::boolean", NULL},

    [ROUX_FN_TRIM] = {"btrim($1, $2)", NULL},
    [ROUX_FN_LOWER] = {"lower($1 COLLATE \"default\")", HAS_PLAIN_CASE},
    [ROUX_FN_UPPER] = {"upper($1 COLLATE \"default\")", HAS_PLAIN_CASE},
    [ROUX_FN_IS_ASCII] = {BYTES " !~ '[^\\x01-\\x7f]'", NULL},

    [ROUX_FN_REGEX_MATCHES] = {BYTES " ~ $2", NULL},
    [ROUX_FN_REGEX_GROUP] = {"(regexp_match(" BYTES ", $2))[$3] COLLATE \"default\"", NULL},
    [ROUX_FN_REGEX_REPLACE] = {"regexp_replace(" BYTES ", $2, $3, 'g') COLLATE \"default\"", NULL},

    [ROUX_FN_UNGROUP] = {"replace($1, '_', '')", BYTES " ~ '^(" ROUX_GROUPED_PATTERN ")$'"},
    [ROUX_FN_TEXT_TO_INTEGER] = {"$1::bigint", BYTES " ~ '^[+-]?[0-9]{1,18}$'"},
    [ROUX_FN_TEXT_TO_DOUBLE] = {"$1::float8", BYTES " ~ '^" NUMERAL "([eE][+-]?[0-9]{1,2})?$'"},
    [ROUX_FN_TEXT_TO_NUMBER] = {"$1::numeric", BYTES " ~ '^" NUMERAL "$'"},
    /* A plain cast of a double to numeric would keep 15 digits. */
    [ROUX_FN_TO_DECIMAL] = {"round($1::text::numeric, $2)", NULL},
    [ROUX_FN_DECIMAL_TO_TEXT] = {"round($1, $2)::text", NULL},

    [ROUX_FN_PAD_DIGITS] = {"regexp_replace(" BYTES ", '(?<![0-9])[0-9](?![0-9])', '0\\&', 'g')",
                            NULL},
    [ROUX_FN_TEXT_TO_DATE] = {"$1::date", IS_REAL_DAY(ROUX_ISO_DATE_PATTERN)},
    [ROUX_FN_TEXT_TO_TIMESTAMP] = {"$1::timestamp", IS_REAL_DAY(ROUX_ISO_DATE_PATTERN
                                                                "(" ROUX_ISO_TIME_PATTERN ")?")},
    /* to_char has no text for infinity. */
    [ROUX_FN_DATE_TO_TEXT] = {"coalesce(to_char($1::timestamp, 'YYYY-MM-DD'), $1::text)", NULL},
    [ROUX_FN_TIMESTAMP_TO_TEXT] = {"replace(coalesce(to_char($1, 'YYYY-MM-DD HH24:MI:SS.US'),"
                                   " $1::text), '.000000', '')",
                                   NULL},
    [ROUX_FN_TO_UTC] = {"$1 AT TIME ZONE 'UTC'", NULL},
    [ROUX_FN_FROM_UTC] = {"$1 AT TIME ZONE 'UTC'", NULL},

    [ROUX_FN_WEEK] = {"EXTRACT(WEEK FROM $1)", NULL},
    [ROUX_FN_WEEKDAY] = {"EXTRACT(ISODOW FROM $1)", NULL},
    [ROUX_FN_DAY_OF_YEAR] = {"EXTRACT(DOY FROM $1)", NULL},
};
