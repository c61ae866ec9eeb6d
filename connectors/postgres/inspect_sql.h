/* The questions that inspect.c asks of the catalog. No answer holds an OID, as tables are rebuilt.
 * Objects that came with the server have OIDs below 16384. */
#ifndef ROUX_POSTGRES_INSPECT_SQL_H
#define ROUX_POSTGRES_INSPECT_SQL_H

/* The relations that are locked, the search path, and what the names $1 lead to. This one
 * runs under the user's own path, so it trusts nothing to it. */
#define ROUX_PG_LOCKED                                                                             \
    "SELECT ARRAY(SELECT relation FROM pg_catalog.pg_lock_status()"                                \
    "  WHERE pid OPERATOR(pg_catalog.=) pg_catalog.pg_backend_pid() AND relation IS NOT NULL"      \
    "  AND mode OPERATOR(pg_catalog.~~) '%ShareLock')::pg_catalog.text,"                           \
    " pg_catalog.current_schemas(true)::pg_catalog.text,"                                          \
    " ARRAY[$1]::pg_catalog.oid[]::pg_catalog.text"

/* The database, and the relations $1 by their full names. */
#define ROUX_PG_WHERE                                                                              \
    "SELECT system_identifier::text, current_setting('port'), current_database()::text,"           \
    " $1::oid[]::regclass[]::text FROM pg_control_system()"

/* Of relations $1, and of any foreign partition below them: name, sort, a view's query, and columns
 * in JSON. Other partitions come and go, and their own policies do not apply through a parent. */
#define ROUX_PG_RELATIONS                                                                          \
    "SELECT CASE WHEN relpersistence = 't' THEN relname::text ELSE oid::regclass::text END,"       \
    " CASE WHEN oid < 16384 THEN 'catalog' WHEN relkind NOT IN ('r', 'p', 'v', 'm')"               \
    "  THEN 'foreign' WHEN relrowsecurity THEN 'secured' END,"                                     \
    " CASE WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(oid) END,"                               \
    " array_to_json(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0"  \
    "  AND NOT attisdropped ORDER BY attnum))::text"                                               \
    " FROM pg_class c WHERE relkind NOT IN ('i', 'I', 't') AND oid = ANY ($1::oid[] || ARRAY("     \
    "  WITH RECURSIVE below AS (SELECT unnest($1::oid[]) AS id"                                    \
    "   UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = id)"                      \
    "  SELECT ftrelid FROM pg_foreign_table JOIN below ON ftrelid = id)) ORDER BY 1"

/* C code that claims to depend on its arguments alone is believed; languages 12 and 13 are C. */
#define ROUX_PG_IS_PURE                                                                            \
    "(provolatile = 'i' AND (p.oid < 16384 OR prolang IN (12, 13) AND prokind = 'f'))"

/* The code that may be meant by the function names $1 and the symbols $2, on the search path $3:
 * what to call it, its sort, and how it is told from its namesakes. Built-in pure code is left out.
 * A cast needs no mention to be used. */
#define ROUX_PG_CODE                                                                               \
    "SELECT name, CASE WHEN is_pure THEN 'pure' WHEN is_own THEN 'own' END, signature FROM ("      \
    " SELECT proname::text AS name, " ROUX_PG_IS_PURE " AS is_pure, p.oid >= 16384 AS is_own,"     \
    "  p.oid::regprocedure::text AS signature, pronamespace AS namespace"                          \
    "  FROM pg_proc p WHERE proname = ANY (ARRAY[$1]::name[])"                                     \
    " UNION ALL SELECT proname, " ROUX_PG_IS_PURE ", true, o.oid::regoperator::text, oprnamespace" \
    "  FROM pg_operator o JOIN pg_proc p ON p.oid = oprcode"                                       \
    "  WHERE o.oid >= 16384 AND strpos($2, oprname) > 0"                                           \
    " UNION ALL SELECT proname, false, true, NULL, NULL"                                           \
    "  FROM pg_cast c JOIN pg_proc p ON p.oid = castfunc"                                          \
    "  WHERE c.oid >= 16384 AND NOT " ROUX_PG_IS_PURE ") code,"                                    \
    " array_position($3::text[], (parse_ident(namespace::regnamespace::text))[1]) rank"            \
    " WHERE NOT is_pure OR is_own AND rank IS NOT NULL ORDER BY name, rank, signature"

/* Who is logged in, with which memberships and settings. */
#define ROUX_PG_LOGIN                                                                              \
    "SELECT session_user::text, current_user::text,"                                               \
    " ARRAY(SELECT (rolname, rolsuper, rolbypassrls, pg_has_role(oid, 'USAGE'))::text"             \
    "  FROM pg_roles WHERE pg_has_role(oid, 'MEMBER') ORDER BY 1)::text,"                          \
    " ARRAY(SELECT setconfig::text FROM pg_db_role_setting"                                        \
    "  WHERE setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))"              \
    "  AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))"   \
    "  ORDER BY setrole, setdatabase)::text, current_setting('row_security')"

/* The policies and views of the relations that meet condition $1, with whose rights they apply. */
#define ROUX_PG_RULES                                                                              \
    "SELECT pg_get_expr(polqual, polrelid) AS rule, (c.oid::regclass, relforcerowsecurity,"        \
    "  rolname, rolsuper, rolbypassrls, reloptions, polcmd, polpermissive, polroles::regrole[],"   \
    "  CASE relkind WHEN 'v' THEN pg_get_viewdef(c.oid) END)::text"                                \
    " FROM pg_class c JOIN pg_roles r ON r.oid = relowner"                                         \
    " LEFT JOIN pg_policy ON polrelid = c.oid AND relrowsecurity"                                  \
    " WHERE (relrowsecurity OR relkind = 'v') AND $1 ORDER BY 2, 1"

#define ROUX_PG_IS_LASTING                                                                         \
    "c.oid >= 16384 AND relpersistence <> 't' AND NOT starts_with(relname, '_roux_')"

/* All else that code could consult: other code, what this login may read, and foreign servers. */
#define ROUX_PG_SURROUNDINGS                                                                       \
    "SELECT (pg_get_functiondef(oid), proowner::regrole, proacl)::text FROM pg_proc"               \
    "  WHERE oid >= 16384 AND prolang NOT IN (12, 13) AND prokind IN ('f', 'p')"                   \
    " UNION ALL SELECT (oid::regclass, has_schema_privilege(relnamespace, 'USAGE'),"               \
    "  CASE WHEN NOT has_table_privilege(oid, 'SELECT') THEN ARRAY(SELECT attname"                 \
    "   FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0"                                   \
    "   AND has_column_privilege(c.oid, attnum, 'SELECT') ORDER BY 1) END)::text"                  \
    "  FROM pg_class c WHERE " ROUX_PG_IS_LASTING " AND relkind IN ('r', 'p', 'v', 'm', 'f')"      \
    "  AND has_any_column_privilege(oid, 'SELECT')"                                                \
    " UNION ALL SELECT (ftrelid::regclass, ftoptions, srvname, srvoptions)::text"                  \
    "  FROM pg_foreign_table JOIN pg_foreign_server s ON s.oid = ftserver"                         \
    " UNION ALL SELECT (srvname, usename, ARRAY(SELECT o FROM unnest(umoptions) o"                 \
    "  WHERE starts_with(o, 'user=')))::text FROM pg_user_mappings ORDER BY 1"

#endif
