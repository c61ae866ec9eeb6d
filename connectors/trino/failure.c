#include "connectors/trino/failure.h"

#include "roux/options.h"

enum { MAX_MESSAGE_CHARACTERS = 1000 };

typedef struct {
    const char *names; /* a pattern for Trino's name of the failure, or of its type */
    RouxErrorCode code;
    const char *lead, *hint;
} Kind;

static const Kind kinds[] = {
    {"REMOTE_(HOST_GONE|TASK_.*)|PAGE_TRANSPORT_.*|TOO_MANY_REQUESTS_FAILED|NO_NODES_AVAILABLE",
     ROUX_ERROR_CONNECTION, "Trino lost a worker: ", "Check the cluster's workers, and try again."},
    {"SERVER_(STARTING_UP|SHUTTING_DOWN)", ROUX_ERROR_CONNECTION, "", "Try again when it is up."},
    {"ABANDONED_QUERY", ROUX_ERROR_CONNECTION, "Trino gave up waiting for its rows to be read: ",
     "Write the rows to a table or file first, or raise the cluster's query.client.timeout."},
    {"QUERY_TEXT_TOO_LARGE", ROUX_ERROR_LIMIT, "",
     "Roux needs the cluster's query.max-length at its default or above. Shorten a longer query."},
    {"INSUFFICIENT_RESOURCES", ROUX_ERROR_LIMIT, "", NULL},
    {".*", ROUX_ERROR_SQL, "", NULL},
};

static const Kind *kind_of(const json_t *failure)
{
    for (const Kind *kind = kinds;; kind++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", kind->names);
        if (g_regex_match_simple(whole, roux_options_text(failure, "errorName", ""), 0, 0) ||
            g_regex_match_simple(whole, roux_options_text(failure, "errorType", ""), 0, 0) ||
            kind == &kinds[G_N_ELEMENTS(kinds) - 1])
            return kind;
    }
}

/* Trino counts lines and characters from 1. */
static long offset_of(const json_t *location, const char *sql)
{
    if (!location)
        return -1;
    const char *at = sql;
    for (int64_t n = roux_options_integer(location, "lineNumber", 1); n > 1 && *at; at++)
        n -= *at == '\n';
    for (int64_t n = roux_options_integer(location, "columnNumber", 1); n > 1 && *at; n--) {
        do
            at++;
        while ((*at & 0xC0) == 0x80);
    }
    return at - sql;
}

bool roux_trino_report_failure(const json_t *failure, const char *sql, RouxError **err)
{
    /* The position is one in what was sent, which need not be what the user wrote. */
    g_autoptr(GRegex) position = g_regex_new("^line \\d+:\\d+: ", 0, 0, NULL);
    const char *given = roux_options_text(failure, "message", "the query failed");
    g_autofree char *whole = g_regex_replace_literal(position, given, -1, 0, "", 0, NULL);
    g_autofree char *message =
        g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), MAX_MESSAGE_CHARACTERS));

    const Kind *kind = kind_of(failure);
    roux_error_set(err, kind->code, "%s%s", kind->lead, message);
    if (kind->hint)
        roux_error_hint(err, "%s", kind->hint);
    if (sql)
        roux_error_sql(err, sql, offset_of(json_object_get(failure, "errorLocation"), sql));
    return false;
}
