#include "connectors/sqlite/functions.h"

#define IS_ASCII "length($1) = length(CAST($1 AS BLOB))"
#define IS_NUMERAL(marks)                                                                          \
    "$1 GLOB '[-+0-9]*' AND $1 GLOB '*[0-9]' AND substr($1, 2) NOT GLOB '*[^" marks "0-9]*'"
#define WHOLE_PART "substr($1, 1, instr($1 || '.', '.') - 1)"
/* SQLite's own reading of a fraction may be off in the last bit. One exact division cannot be. */
#define TEXT_TO_REAL                                                                               \
    {                                                                                              \
        "CAST(replace($1, '.', '') AS INTEGER)"                                                    \
        " / CAST('1e' || max(length($1) - instr($1 || '.', '.'), 0) AS REAL)",                     \
            IS_NUMERAL(".") " AND $1 NOT GLOB '*.*.*' AND length(ltrim(replace($1, '.', ''), "     \
                            "'+-')) <= 15"                                                         \
    }
#define DAY "substr($1, 1, 10)"

/* Dates are ISO text, and decimals are REAL. Without '+0 days', date() takes 30 February. */
const RouxFunctionForm roux_sqlite_functions[ROUX_N_FUNCTIONS] = {
    [ROUX_FN_TEXT_COLUMN] = {"CAST($1 AS TEXT)", NULL},
    [ROUX_FN_DOUBLE_COLUMN] = {"CAST($1 AS REAL)", NULL},
    /* Only a trigger can RAISE, but a bad path is quoted in its error. */
    [ROUX_FN_FAIL] = {"json_extract('{}', $1 || $2)", NULL},

    [ROUX_FN_LENGTH] = {"length($1)", NULL},
    [ROUX_FN_SUBSTRING] = {"substr($1, $2, $3)", NULL},
    [ROUX_FN_POSITION] = {"instr($1, $2)", NULL},
    [ROUX_FN_TRIM] = {"trim($1, $2)", NULL},
    [ROUX_FN_LOWER] = {"lower($1)", IS_ASCII},
    [ROUX_FN_UPPER] = {"upper($1)", IS_ASCII},

    [ROUX_FN_UNGROUP] = {"replace($1, '_', '')",
                         "instr($1, '_') = 0 OR $1 NOT GLOB '*.*_*' AND replace(" WHOLE_PART
                         ", '_', ',') = printf('%,d', replace(" WHOLE_PART ", '_', ''))"},
    [ROUX_FN_TEXT_TO_INTEGER] = {"CAST($1 AS INTEGER)", IS_NUMERAL("") " AND length($1) <= 18"},
    [ROUX_FN_TEXT_TO_DOUBLE] = TEXT_TO_REAL,
    [ROUX_FN_TEXT_TO_NUMBER] = TEXT_TO_REAL,
    [ROUX_FN_TO_DECIMAL] = {"sign($1) * (floor(abs($1) * $3)"
                            " + (abs($1) >= (floor(abs($1) * $3) + 0.5) / $3)) / $3 + 0",
                            NULL},
    [ROUX_FN_DECIMAL_TO_TEXT] = {"iif($1 IS NULL, NULL, printf('%.*f', $2, $1))", NULL},

    [ROUX_FN_TEXT_TO_DATE] = {"$1", "date($1, '+0 days') = $1 AND $1 >= '0001'"},
    [ROUX_FN_TEXT_TO_TIMESTAMP] = {"datetime($1)",
                                   "datetime($1, '+0 days') IN (replace($1, 'T', ' '),"
                                   " $1 || ' 00:00:00') AND $1 >= '0001'"},
    [ROUX_FN_DATE_TO_TEXT] = {"$1", NULL},
    [ROUX_FN_TIMESTAMP_TO_TEXT] = {"$1", NULL},
    [ROUX_FN_DATE_TO_TIMESTAMP] = {"$1 || ' 00:00:00'", NULL},
    [ROUX_FN_TIMESTAMP_TO_DATE] = {DAY, NULL},
    [ROUX_FN_TO_UTC] = {"$1", NULL},
    [ROUX_FN_FROM_UTC] = {"$1", NULL},

    [ROUX_FN_YEAR] = {"substr($1, 1, 4)", NULL},
    [ROUX_FN_QUARTER] = {"(substr($1, 6, 2) + 2) / 3", NULL},
    [ROUX_FN_MONTH] = {"substr($1, 6, 2)", NULL},
    [ROUX_FN_DAY] = {"substr($1, 9, 2)", NULL},
    [ROUX_FN_HOUR] = {"substr($1, 12, 2)", NULL},
    [ROUX_FN_MINUTE] = {"substr($1, 15, 2)", NULL},
    [ROUX_FN_SECOND] = {"substr($1, 18, 2)", NULL},
    [ROUX_FN_WEEK] = {"(strftime('%j', " DAY ", '-3 days', 'weekday 4') + 6) / 7", NULL},
    [ROUX_FN_WEEKDAY] = {"(strftime('%w', " DAY ") + 6) % 7 + 1", NULL},
    [ROUX_FN_DAY_OF_YEAR] = {"strftime('%j', " DAY ")", NULL},
};
