#include "sql/reserved.h"

#include <glib.h>
#include <string.h>

static const char reserved[] =
    " add all alter analyse analyze and any array as asc asymmetric authorization autoincrement "
    "before between binary both by call cascade case cast change check collate collation column "
    "commit concurrently condition constraint continue convert create cross cube current_catalog "
    "current_date current_path current_role current_schema current_time current_timestamp "
    "current_user cursor database databases deallocate dec decimal declare default deferrable "
    "delete desc describe distinct div do double drop each else end escape except execute exists "
    "exit explain extract false fetch float for force foreign freeze from full grant group "
    "grouping groups having if ignore ilike in index initially inner insert int integer intersect "
    "interval into is isnull join key keys kill lateral leading leave left like limit lines load "
    "localtime localtimestamp lock long loop match mod natural normalize not nothing notnull null "
    "numeric offset on only option or order out outer over overlaps partition placing prepare "
    "primary range read real recursive references release rename repeat replace require return "
    "returning right rollup rows schema schemas select session_user set show signal similar skip "
    "some sql symmetric table tablesample then to trailing transaction trigger trim true union "
    "unique unnest update usage use user using values variadic verbose when where while window "
    "with write ";

static bool is_among(const char *words, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);
    return strstr(words, spaced) != NULL;
}

bool roux_sql_is_reserved(const char *word)
{
    return is_among(reserved, word);
}

bool roux_sql_may_name_function(const char *word)
{
    if (roux_sql_is_reserved(word))
        return is_among(" add analyse analyze change describe div double normalize prepare rename "
                        "repeat signal ",
                        word);
    return !is_among(" conflict filter glob materialized raise regexp row sets ", word);
}
