#include "connectors/trino/functions.h"

#include "connectors/common/patterns.h"

#define IS_LIKE(pattern) "regexp_like($1, '\\A(" pattern ")\\z')"
#define NUMERAL "[+-]?[0-9]{0,40}[.]?[0-9]{1,40}"
#define IS_ISO_TIME IS_LIKE(ROUX_TRINO_ISO_DATE "(" ROUX_TRINO_ISO_TIME ")?")
#define AS_DATE "try_cast($1 AS date)"
#define AS_TIMESTAMP "try_cast(replace($1, 'T', ' ') AS timestamp(6))"
/* Trino's dot stops at a line end, and its $ also matches before a last one, unlike \z.
 * $01 is Trino's first group, where $1 would be an operand. */
#define PATTERN "'(?s)' || regexp_replace($2, '(?<!\\\\)((?:\\\\\\\\)*)[$]\\z', '$01\\\\z')"

const RouxFunctionForm roux_trino_functions[ROUX_N_FUNCTIONS] = {
    [ROUX_FN_TEXT_COLUMN] = {"CAST($1 AS varchar)", NULL}, /* it may be a uuid or a time */
    /* A real is 0.1, not 0.10000000149. */
    [ROUX_FN_DOUBLE_COLUMN] = {"IF(typeof($1) = 'real', try_cast(format('%s', $1) AS double), $1)",
                               NULL},
    [ROUX_FN_FAIL] = {"CAST(fail(format('%s%s', $1, $2)) AS boolean)", NULL},

    [ROUX_FN_LENGTH] = {"length($1)", NULL},
    [ROUX_FN_TRIM] = {"trim(BOTH $2 FROM $1)", NULL},
    [ROUX_FN_LOWER] = {"lower($1)", NULL},
    [ROUX_FN_UPPER] = {"upper($1)", NULL},
    [ROUX_FN_IS_ASCII] = {"length($1) = length(to_utf8($1))", NULL},

    [ROUX_FN_REGEX_MATCHES] = {"regexp_like($1, " PATTERN ")", NULL},
    [ROUX_FN_REGEX_GROUP] = {"regexp_extract($1, " PATTERN ", $3)", NULL},
    /* In Trino a digit after a group would be part of the group's number. */
    [ROUX_FN_REGEX_REPLACE] = {"regexp_replace($1, " PATTERN ", regexp_replace($3,"
                               " '(\\\\.)|([$][0-9])([0-9]?)', parts -> coalesce(parts[1],"
                               " parts[2] || IF(parts[3] = '', '', '\\' || parts[3]))))",
                               NULL},

    [ROUX_FN_UNGROUP] = {"replace($1, '_', '')", IS_LIKE(ROUX_GROUPED_PATTERN)},
    [ROUX_FN_TEXT_TO_INTEGER] = {"try_cast($1 AS bigint)", IS_LIKE("[+-]?[0-9]{1,18}")},
    [ROUX_FN_TEXT_TO_DOUBLE] = {"try_cast($1 AS double)",
                                IS_LIKE(NUMERAL "([eE][+-]?[0-9]{1,2})?")},
    [ROUX_FN_TEXT_TO_NUMBER] = {"try_cast($1 AS decimal(38,18))",
                                IS_LIKE("[+-]?([0-9]{1,19}|[0-9]{0,19}[.][0-9]{1,18})")},
    /* By way of its digits, since a double's own value is just off a half. */
    [ROUX_FN_TO_DECIMAL] = {"try_cast(CAST($1 AS varchar) AS decimal(38, $2))",
                            "try_cast(CAST($1 AS varchar) AS decimal(38, $2)) IS NOT NULL"},
    [ROUX_FN_DECIMAL_TO_TEXT] = {"CAST($1 AS varchar)", NULL},

    [ROUX_FN_PAD_DIGITS] = {"regexp_replace($1, '(?<![0-9])[0-9](?![0-9])', '0$0')", NULL},
    [ROUX_FN_TEXT_TO_DATE] = {AS_DATE, IS_LIKE(ROUX_TRINO_ISO_DATE) " AND " AS_DATE " IS NOT NULL"},
    [ROUX_FN_TEXT_TO_TIMESTAMP] = {AS_TIMESTAMP, IS_ISO_TIME " AND " AS_TIMESTAMP " IS NOT NULL"},
    [ROUX_FN_DATE_TO_TEXT] = {"CAST($1 AS varchar)", NULL},
    [ROUX_FN_TIMESTAMP_TO_TEXT] = {"replace(CAST(CAST($1 AS timestamp(6)) AS varchar), '.000000')",
                                   "CAST($1 AS timestamp(6)) = $1"},
    [ROUX_FN_DATE_TO_TIMESTAMP] = {"CAST($1 AS timestamp(6))", NULL},
    [ROUX_FN_TO_UTC] = {"CAST(at_timezone($1, 'UTC') AS timestamp(6))",
                        "CAST($1 AS timestamp(6) with time zone) = $1"},
    [ROUX_FN_FROM_UTC] = {"with_timezone($1, 'UTC')", NULL},

    [ROUX_FN_QUARTER] = {"quarter($1)", NULL},
    [ROUX_FN_WEEK] = {"week($1)", NULL},
    [ROUX_FN_WEEKDAY] = {"day_of_week($1)", NULL},
    [ROUX_FN_DAY_OF_YEAR] = {"day_of_year($1)", NULL},
};
