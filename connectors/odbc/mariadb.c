/* MariaDB's entry among the vendors. */
#include "connectors/common/patterns.h"
#include "connectors/odbc/vendor.h"

#define EXACT "utf8mb4_nopad_bin"
/* Its $ also matches before a last line end. */
#define ENDS_PLAINLY "RIGHT($1, 1) <> CHAR(10 USING utf8mb4)"
/* Where its tables of case agree with Unicode's. */
#define HAS_PLAIN_CASE                                                                             \
    "$1 NOT REGEXP '[^\\x01-\\xde\\xe0-\\x{12f}\\x{132}-\\x{148}\\x{14a}-\\x{17e}"                 \
    "\\x{400}-\\x{45f}]'"
#define IS(pattern) "$1 REGEXP '\\A" pattern "\\z'"
#define NUMERAL "[+-]?[0-9]{0,30}[.]?[0-9]{1,30}"
#define IS_REAL_DAY(pattern)                                                                       \
    "CASE WHEN " IS(pattern) " THEN CAST(SUBSTR($1, 9, 2) AS SIGNED)"                              \
                             " <= DAY(LAST_DAY(CONCAT(LEFT($1, 8), '01'))) END"

static const RouxFunctionForm functions[ROUX_N_FUNCTIONS] = {
    [ROUX_FN_TEXT_COLUMN] = {"CONVERT($1 USING utf8mb4) COLLATE " EXACT, NULL},
    /* Only a program can SIGNAL, but an overflow quotes its expression. */
    [ROUX_FN_FAIL] = {"~0 + LENGTH(CONCAT($1, $2))", NULL},

    [ROUX_FN_TRIM] = {"REGEXP_REPLACE($1, CONCAT('\\A[\\Q', $2, '\\E]+|[\\Q', $2, '\\E]+\\z'), '')",
                      NULL},
    [ROUX_FN_LOWER] = {"LOWER($1)", HAS_PLAIN_CASE},
    [ROUX_FN_UPPER] = {"UPPER($1)", HAS_PLAIN_CASE},
    [ROUX_FN_IS_ASCII] = {"LENGTH($1) = CHAR_LENGTH($1)", NULL},

    [ROUX_FN_REGEX_MATCHES] = {"$1 REGEXP $2", ENDS_PLAINLY},
    /* It has no function for a group, so the whole text is replaced by it. */
    [ROUX_FN_REGEX_GROUP] =
        {"CASE WHEN $1 REGEXP $2 THEN"
         " REGEXP_REPLACE($1, CONCAT('\\A.*?', $2, '.*'), CONCAT('\\', $3)) END",
         ENDS_PLAINLY},
    [ROUX_FN_REGEX_REPLACE] = {"REGEXP_REPLACE($1, $2, $3)", ENDS_PLAINLY},

    [ROUX_FN_UNGROUP] = {"REPLACE($1, '_', '')", IS("(" ROUX_GROUPED_PATTERN ")")},
    [ROUX_FN_TEXT_TO_INTEGER] = {"CAST($1 AS SIGNED)", IS("[+-]?[0-9]{1,18}")},
    [ROUX_FN_TEXT_TO_DOUBLE] = {"CAST($1 AS DOUBLE)", IS(NUMERAL "([eE][+-]?[0-9]{1,2})?")},
    [ROUX_FN_TEXT_TO_NUMBER] = {"CAST($1 AS DECIMAL(65,30))",
                                IS("[+-]?([0-9]{1,30}|[0-9]{0,30}[.][0-9]{1,30})")},
    /* ROUND takes a double's halves to even. */
    [ROUX_FN_TO_DECIMAL] = {"ROUND(CAST($1 AS DECIMAL(65,30)), $2)", "ABS($1) < 1e34 AND $2 < 30"},
    [ROUX_FN_DECIMAL_TO_TEXT] = {"CAST(ROUND($1, $2) AS CHAR)", NULL},

    [ROUX_FN_PAD_DIGITS] = {"REGEXP_REPLACE($1, '(?<![0-9])[0-9](?![0-9])', '0\\0')", NULL},
    [ROUX_FN_TEXT_TO_DATE] = {"CAST($1 AS DATE)", IS_REAL_DAY(ROUX_ISO_DATE_PATTERN)},
    [ROUX_FN_TEXT_TO_TIMESTAMP] = {"CAST($1 AS DATETIME(6))",
                                   IS_REAL_DAY(ROUX_ISO_DATE_PATTERN "(" ROUX_ISO_TIME_PATTERN
                                                                     ")?")},
    [ROUX_FN_DATE_TO_TEXT] = {"CAST($1 AS CHAR)", NULL},
    [ROUX_FN_TIMESTAMP_TO_TEXT] = {"REPLACE(DATE_FORMAT($1, '%Y-%m-%d %T.%f'), '.000000', '')",
                                   NULL},
    [ROUX_FN_DATE_TO_TIMESTAMP] = {"CAST($1 AS DATETIME(6))", NULL},
    [ROUX_FN_TO_UTC] = {"CAST($1 AS DATETIME(6))", NULL},
    [ROUX_FN_FROM_UTC] = {"$1", NULL},

    [ROUX_FN_WEEK] = {"WEEKOFYEAR($1)", NULL},
    [ROUX_FN_WEEKDAY] = {"WEEKDAY($1) + 1", NULL},
    [ROUX_FN_DAY_OF_YEAR] = {"DAYOFYEAR($1)", NULL},
};

static const RouxDialect dialect = {
    .name = "MariaDB",
    .backtick_names = true,
    .hash_comments = true,
    .inner_with_is_blind = true,
    .max_cte_copies = 30, /* and it refuses a WITH of more than 64 */
    .row_limit = {"LIMIT ", ""},
    .lacks_nulls_last = true,
    .lacks_target_alias = true,
    .max_name_bytes = 64,
    .max_columns = 1017,
    .max_decimal_digits = 65,
    .type_names =
        {
            [ROUX_BOOLEAN] = "SIGNED",
            [ROUX_INTEGER] = "SIGNED",
            [ROUX_DOUBLE] = "DOUBLE",
            [ROUX_TEXT] = "CHAR",
            [ROUX_TIMESTAMP] = "DATETIME(6)",
            [ROUX_TIMESTAMPTZ] = "DATETIME(6)",
            [ROUX_BLOB] = "BINARY",
        },
    .literals =
        {
            [ROUX_DOUBLE] = {"CAST('", "' AS DOUBLE)"},
            [ROUX_TIMESTAMPTZ] = {"TIMESTAMP '", "'"},
        },
    .byte_order = {"CONVERT(", " USING utf8mb4) COLLATE " EXACT},
    .functions = functions,
    .group_mark = '\\',
    .fence = "LIMIT 18446744073709551615",
};

#define EVEN_IF_READ_ONLY "SET STATEMENT tx_read_only = 0 FOR "
#define OF_TABLES_LIKE " WHERE table_schema = $1 AND table_name LIKE $2"

const RouxOdbcVendor roux_odbc_mariadb = {
    .name = "MariaDB",
    .dialect = &dialect,

    .driver_options = "CHARSET=utf8mb4;AUTO_RECONNECT=0",
    .setup =
        (const char *const[]){
            "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES,"
            "NO_ENGINE_SUBSTITUTION', collation_connection = " EXACT ", time_zone = '+00:00',"
            " tx_isolation = 'READ-COMMITTED', default_regex_flags = 'DOTALL',"
            /* Each of these would cut a result short with a warning at most. */
            " sql_select_limit = 18446744073709551615, max_recursive_iterations = 4294967295,"
            " group_concat_max_len = 1073741824, max_sort_length = 16384,"
            " sort_buffer_size = GREATEST(@@sort_buffer_size, 8388608),"
            /* It would refuse 200 text columns for what they might hold. */
            " innodb_strict_mode = OFF",
            NULL,
        },
    .read_only = "SET SESSION TRANSACTION READ ONLY",
    .version = "SELECT VERSION()",
    .current_schema = "SELECT DATABASE()",
    .use_schema = "USE $1",
    .is_tamed = true,
    .cancels_sideways = true,

    .types =
        (const RouxOdbcTypeRule[]){
            {"tinyint(1)", ROUX_BOOLEAN, false},
            {"timestamp*", ROUX_TIMESTAMPTZ, false},
            {0},
        },
    .paging =
        &(const RouxOdbcPaging){
            .create = EVEN_IF_READ_ONLY
            "CREATE TEMPORARY TABLE $1 (_roux_row BIGINT AUTO_INCREMENT PRIMARY KEY INVISIBLE$3)"
            " ENGINE = MyISAM AS SELECT * FROM ($2) q LIMIT 0",
            .declarations = "SHOW FULL COLUMNS FROM $1 WHERE Field <> '_roux_row'",
            .type_at = 1,
            .comment_at = 8,
            .single = "^float($| )",
            .fill = "INSERT INTO $1 $2",
            .next = "SELECT *, _roux_row FROM $1 WHERE _roux_row > $3 ORDER BY _roux_row LIMIT $2",
            .drop = EVEN_IF_READ_ONLY "DROP TEMPORARY TABLE $1",
        },

    .column_types =
        {
            [ROUX_BOOLEAN] = "BOOLEAN",
            [ROUX_INTEGER] = "BIGINT",
            [ROUX_TEXT] = "LONGTEXT",
            /* Its own TIMESTAMP has only the years 1970 to 2038. */
            [ROUX_TIMESTAMPTZ] = "DATETIME(6) COMMENT 'timestamptz'",
            [ROUX_BLOB] = "LONGBLOB",
        },
    .table_options = "ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE " EXACT,
    .create_temporary =
        EVEN_IF_READ_ONLY "CREATE TEMPORARY TABLE $1 $2 CHARACTER SET utf8mb4 COLLATE " EXACT,
    .copy_query = "CREATE TEMPORARY TABLE $1 AS $2",
    .index_prefix = "(191)",
    .drop_index = "DROP INDEX $2 ON $3",
    .keeps_nul = true,
    .booleans_are_integers = true,

    .tables = "SELECT table_name, table_type FROM information_schema.tables" OF_TABLES_LIKE,
    .columns = "SELECT table_name, column_name FROM information_schema.columns" OF_TABLES_LIKE
               " ORDER BY ordinal_position",
    .attachments =
        "SELECT DISTINCT 'index', index_name, NULL FROM information_schema.statistics"
        " WHERE table_schema = $1 AND table_name = $2"
        " UNION ALL SELECT 'trigger', trigger_name, NULL FROM information_schema.triggers"
        " WHERE event_object_schema = $1 AND event_object_table = $2"
        " UNION ALL SELECT 'constraint', constraint_name, NULL"
        " FROM information_schema.table_constraints WHERE table_schema = $1 AND table_name = $2",
    .children = "SELECT table_name FROM information_schema.referential_constraints"
                " WHERE unique_constraint_schema = $1 AND referenced_table_name = $2",
    .views = "SELECT table_name, view_definition FROM information_schema.views"
             " WHERE LOCATE(CONCAT('`', $1, '`.`', $2, '`'), view_definition)",

    .try_lock = "SELECT GET_LOCK(CONCAT('roux ', $1), 0)",
    .unlock = "SELECT RELEASE_LOCK(CONCAT('roux ', $1))",
    .rename = "RENAME TABLE $1 TO $2",
    .swap = "RENAME TABLE $1 TO $2, $3 TO $1",
};
