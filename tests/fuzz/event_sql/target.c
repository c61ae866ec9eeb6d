/* A query over a few events. Its answer must not depend on how they are cut into blocks, although
 * that changes their encodings, the kernels that run, and what is skipped. */
#include <string.h>

#include "eventstore/sql/condition.h"
#include "fuzz/events.h"

/* No limit can be set on the SQLite in which the query engine calls functions. */
static bool may_make_a_huge_value(const char *sql)
{
    return strstr(sql, "zeroblob") || strstr(sql, "randomblob") || strstr(sql, "printf") ||
           strstr(sql, "format");
}

/* Which of several equal rows a LIMIT keeps is not promised. */
static bool has_one_answer(const char *sql)
{
    return !strstr(sql, "random") && !strstr(sql, "limit") && !strstr(sql, "changes") &&
           !strstr(sql, "rowid");
}

bool fuzz_event_sql(FuzzInput input)
{
    static RouxEventTable *whole, *cut;
    if (!whole) {
        whole = fuzz_events_table_take(fuzz_events_contents(0, FUZZ_N_EVENTS, FUZZ_N_EVENTS));
        RouxContents *contents = fuzz_events_contents(0, FUZZ_N_EVENTS, 7);
        roux_contents_clear_fields(contents); /* so that * has them in the same order */
        for (size_t i = 0; i < whole->n_fields; i++)
            roux_contents_add_field(contents, whole->fields[i].name, whole->fields[i].kinds);
        cut = fuzz_events_table_take(contents);
    }
    g_autofree char *sql = fuzz_take_rest(&input), *folded = g_ascii_strdown(sql, -1);
    if (may_make_a_huge_value(folded))
        return false;

    const char *where = strstr(sql, "WHERE");
    RouxError *error = NULL;
    g_autoptr(RouxEventCondition) condition =
        where ? roux_event_condition_parse(where + strlen("WHERE"), whole, NULL, 0, NULL, &error)
              : NULL;
    if (where && !condition)
        fuzz_refused(&error);

    g_autofree char *answer = fuzz_events_answer(whole, sql);
    g_autofree char *other = answer ? fuzz_events_answer(cut, sql) : NULL;
    if (other && has_one_answer(folded))
        g_assert_cmpstr(answer, ==, other);
    return answer != NULL;
}
