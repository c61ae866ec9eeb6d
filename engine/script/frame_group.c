/* frame:group_by. Groups come in the order of their first rows, and aggregates in name order. */
#include "script/frame_ops.h"

#include "script/aggregate.h"
#include "script/binding.h"
#include "script/key_index.h"
#include "script/value.h"

enum { FRAME = 1 };

static const char usage[] = "Write group_by(\"day\", { n = \"count\", total = \"sum(amount)\" }).";

static RouxFrameGroups push_groups(lua_State *L, const RouxPick *pick)
{
    size_t n_rows = pick->batch->n_rows;
    RouxColumn *keys = lua_newuserdatauv(L, pick->n * sizeof *keys, 0);
    for (size_t i = 0; i < pick->n; i++)
        keys[i] = pick->batch->columns[pick->columns[i]];
    const RouxKeyIndex *index = roux_key_index_push(L, keys, pick->n, n_rows);

    RouxRowId *rows = roux_lua_push_row_ids(L, n_rows);
    RouxRowId *starts = roux_lua_push_row_ids(L, n_rows + 2);
    bool *placed = memset(lua_newuserdatauv(L, n_rows * sizeof(bool), 0), 0, n_rows * sizeof(bool));
    RouxFrameGroups groups = {.rows = rows, .starts = starts};
    RouxRowId n_placed = 0;
    for (RouxRowId first = 0; first < n_rows; first++) {
        if (placed[first])
            continue;
        starts[groups.n++] = n_placed;
        for (RouxRowId row = first; row != ROUX_NO_ROW; row = roux_key_index_next(index, row)) {
            rows[n_placed++] = row;
            placed[row] = true;
        }
    }
    if (pick->n == 0 && n_rows == 0)
        starts[groups.n++] = 0; /* without keys there is always one group */
    starts[groups.n] = n_placed;
    return groups;
}

static void add_keys(lua_State *L, RouxFrameDraft draft, const RouxPick *pick,
                     const RouxFrameGroups *groups)
{
    RouxRowId *firsts = roux_lua_push_row_ids(L, groups->n);
    for (size_t group = 0; pick->n > 0 && group < groups->n; group++)
        firsts[group] = groups->rows[groups->starts[group]];
    for (size_t i = 0; i < pick->n; i++) {
        roux_column_push_rows(L, &pick->batch->columns[pick->columns[i]], firsts, groups->n);
        roux_frame_draft_add(L, draft, &pick->batch->schema->fields[pick->columns[i]]);
    }
    lua_pop(L, 1);
}

/* The script's function gets each group as a frame. */
static void add_computed(lua_State *L, RouxFrameDraft draft, const char *name, int function,
                         const RouxFrameGroups *groups)
{
    lua_createtable(L, (int)groups->n, 0);
    for (size_t group = 0; group < groups->n; group++) {
        RouxRowId start = groups->starts[group];
        lua_pushvalue(L, function);
        roux_frame_push_rows(L, FRAME, groups->rows + start, groups->starts[group + 1] - start);
        lua_call(L, 1, 1);
        lua_rawseti(L, -2, (lua_Integer)group + 1);
    }
    RouxField field = roux_column_infer(L, -1, groups->n, name, NULL);
    roux_column_push_list(L, -1, groups->n, &field);
    roux_frame_draft_add(L, draft, &field);
}

/* Pushes the function and the column, which may be nil, of "sum(x)", { "sum", "x" } or
 * { sum = "x" }. A bare "sum" works on the column that it is named after. */
static void push_function_and_column(lua_State *L, const char *name, int spec)
{
    const char *text = lua_type(L, spec) == LUA_TSTRING ? lua_tostring(L, spec) : NULL;
    const char *open = text && g_str_has_suffix(text, ")") ? strchr(text, '(') : NULL;
    if (open) {
        size_t length = strlen(open) - 2;
        bool quoted = length >= 2 && open[1] == '"' && open[length] == '"';
        lua_pushlstring(L, text, (size_t)(open - text));
        lua_pushlstring(L, open + 1 + quoted, length - (quoted ? 2 : 0));
    } else if (text) {
        lua_pushvalue(L, spec);
        lua_pushstring(L, g_ascii_strcasecmp(text, "count") ? name : NULL);
    } else if (lua_istable(L, spec) && !roux_lua_has_names(L, spec)) {
        lua_rawgeti(L, spec, 1);
        lua_rawgeti(L, spec, 2);
    } else {
        lua_pushnil(L);
        if (!lua_istable(L, spec) || !lua_next(L, spec))
            lua_pushnil(L);
    }
    if (lua_type(L, -2) != LUA_TSTRING)
        roux_lua_fail(L, usage, "\"%s\" is not an aggregate", name);
}

static void add_built_in(lua_State *L, RouxFrameDraft draft, const char *name, int spec,
                         const RouxFrameGroups *groups)
{
    const RouxBatch *batch = lua_touserdata(L, FRAME);
    push_function_and_column(L, name, spec);
    const RouxField *field = NULL;
    const RouxColumn *source = NULL;
    if (!lua_isnil(L, -1) && g_strcmp0(lua_tostring(L, -1), "*") != 0) {
        size_t column = roux_frame_check_column(L, batch, -1);
        field = &batch->schema->fields[column];
        source = &batch->columns[column];
    }
    GString *function = g_string_append(roux_lua_scratch(L), lua_tostring(L, -2));
    roux_aggregate_push(L, lua_pushstring(L, g_string_ascii_down(function)->str), field, source,
                        groups);
    roux_frame_draft_add(L, draft,
                         &(RouxField){.name = (char *)name, .inferred = field && field->inferred});
}

static void add_aggregates(lua_State *L, RouxFrameDraft draft, int table,
                           const RouxFrameGroups *groups)
{
    roux_lua_push_keys(L, table);
    int keys = lua_gettop(L);
    for (lua_Integer i = 1; lua_rawgeti(L, keys, i) != LUA_TNIL; i++, lua_settop(L, keys)) {
        if (lua_type(L, -1) != LUA_TSTRING)
            continue;
        const char *name = roux_lua_check_column_name(L, -1);
        if (lua_getfield(L, table, name) == LUA_TFUNCTION)
            add_computed(L, draft, name, lua_gettop(L), groups);
        else
            add_built_in(L, draft, name, lua_gettop(L), groups);
    }
    lua_settop(L, keys - 1);
}

/* Among the arguments, names and lists are keys, and named entries are aggregates. */
int roux_frame_group_by(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    int n_arguments = lua_gettop(L);
    RouxPick *pick = roux_pick_push(L, batch);
    for (int i = FRAME + 1; i <= n_arguments; i++)
        roux_pick_add_names(L, pick, i);

    RouxFrameDraft draft = roux_frame_draft_push(L);
    RouxFrameGroups groups = push_groups(L, pick);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    add_keys(L, draft, pick, &groups);
    for (int i = FRAME + 1; i <= n_arguments; i++) {
        if (lua_istable(L, i))
            add_aggregates(L, draft, i, &groups);
    }
    if (draft.schema->n_fields == 0)
        return roux_lua_fail(L, usage, "group_by needs a column or an aggregate");
    roux_frame_draft_finish(L, draft, groups.n);
    return 1;
}
