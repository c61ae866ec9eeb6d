/* frame:join. Rows come in the left frame's order, then the right's; a NULL key matches nothing. */
#include "script/frame_ops.h"

#include "base/type.h"
#include "script/binding.h"
#include "script/key_index.h"

enum { LEFT = 1, RIGHT, ON, HOW };

typedef struct {
    RouxPick *names;
    RouxColumn *keys; /* in the type that both sides share */
    RouxRowId *rows;  /* for each row of the result */
} Side;

static const char usage[] = "Write join(other, \"id\"), or join(other, { customer_id = \"id\" }).";

/* Leaves the keys at ON, and says whether unmatched rows of the left are kept. */
static bool read_options(lua_State *L)
{
    lua_settop(L, HOW);
    int options = lua_istable(L, HOW) ? HOW : 0;
    if (!options && lua_istable(L, ON) && lua_getfield(L, ON, "on") != LUA_TNIL)
        options = ON;
    if (options) {
        roux_lua_check_options(L, options,
                               (const char *const[]){"how", options == ON ? "on" : NULL, NULL});
        if (lua_getfield(L, options, "how") != LUA_TNIL || options == HOW)
            lua_replace(L, HOW);
        if (options == ON) {
            lua_getfield(L, ON, "on");
            lua_replace(L, ON);
        }
    }
    lua_settop(L, HOW);
    const char *how = luaL_optstring(L, HOW, "inner");
    return roux_lua_choose(L, "kind of join", how, (const char *const[]){"inner", "left", NULL});
}

/* A name or a list of names that both have, or left names with their right ones. */
static void read_keys(lua_State *L, RouxPick *left, RouxPick *right)
{
    if (!lua_isnil(L, ON)) {
        roux_pick_add_names(L, left, ON);
        roux_pick_add_names(L, right, ON);
    }
    if (lua_istable(L, ON)) {
        for (lua_pushnil(L); lua_next(L, ON); lua_pop(L, 1)) {
            if (lua_type(L, -2) == LUA_TSTRING) {
                roux_pick_add(L, left, roux_frame_check_column(L, left->batch, -2));
                roux_pick_add(L, right, roux_frame_check_column(L, right->batch, -1));
            }
        }
    }
    if (left->n == 0)
        roux_lua_fail(L, usage, "join needs the columns to match");
}

static const RouxField *key_field(const Side *side, size_t key)
{
    return &side->names->batch->schema->fields[side->names->columns[key]];
}

static bool has_values(const Side *side, size_t key)
{
    const RouxBatch *batch = side->names->batch;
    for (size_t row = 0; row < batch->n_rows; row++) {
        if (roux_column_has_value(&batch->columns[side->names->columns[key]], row))
            return true;
    }
    return false;
}

/* Text meets a date as a date, since that is how a script writes one. */
static RouxType shared_type(lua_State *L, const Side *left, const Side *right, size_t key)
{
    RouxType a = key_field(left, key)->type;
    RouxType b = key_field(right, key)->type;
    if (roux_type_equal(a, b) || !has_values(right, key) ||
        (roux_kind_is_time(a.kind) && b.kind == ROUX_TEXT))
        return a;
    if (!has_values(left, key) || (roux_kind_is_time(b.kind) && a.kind == ROUX_TEXT))
        return b;
    RouxType both = roux_type_widen(a, b);
    if (both.kind == ROUX_TEXT)
        roux_lua_fail(L, "Convert one of them first, with with_column.",
                      "cannot join \"%s\", which is %s, to \"%s\", which is %s",
                      key_field(left, key)->name, roux_type_name(a).text,
                      key_field(right, key)->name, roux_type_name(b).text);
    return both;
}

/* May leave a converted column on the stack. */
static void set_key(lua_State *L, const Side *side, size_t key, RouxType type)
{
    const RouxBatch *batch = side->names->batch;
    const RouxColumn *column = &batch->columns[side->names->columns[key]];
    RouxField field = {.name = key_field(side, key)->name, .type = type};
    luaL_checkstack(L, LUA_MINSTACK, "too many keys");
    if (!roux_type_equal(column->type, type))
        column = roux_column_push_cast(L, column, batch->n_rows, &field);
    side->keys[key] = *column;
}

static bool has_null_key(const Side *side, size_t row)
{
    for (size_t key = 0; key < side->names->n; key++) {
        if (!roux_column_has_value(&side->keys[key], row))
            return true;
    }
    return false;
}

/* Fills `rows` on both sides, and returns how many there are. */
static size_t match_rows(lua_State *L, Side *left, Side *right, bool keeps_unmatched)
{
    size_t n_left = left->names->batch->n_rows;
    const RouxKeyIndex *index =
        roux_key_index_push(L, right->keys, right->names->n, right->names->batch->n_rows);
    RouxRowId *firsts = roux_lua_push_row_ids(L, n_left);
    size_t n = 0;
    for (size_t row = 0; row < n_left; row++) {
        roux_lua_check_row(L, row);
        firsts[row] =
            has_null_key(left, row) ? ROUX_NO_ROW : roux_key_index_find(index, left->keys, row);
        n +=
            firsts[row] == ROUX_NO_ROW ? keeps_unmatched : roux_key_index_count(index, firsts[row]);
    }

    left->rows = roux_lua_push_row_ids(L, n);
    right->rows = roux_lua_push_row_ids(L, n);
    size_t out = 0;
    for (size_t row = 0; row < n_left; row++) {
        RouxRowId match = firsts[row];
        if (match == ROUX_NO_ROW && !keeps_unmatched)
            continue;
        do {
            left->rows[out] = (RouxRowId)row;
            right->rows[out++] = match;
        } while (match != ROUX_NO_ROW &&
                 (match = roux_key_index_next(index, match)) != ROUX_NO_ROW);
    }
    return n;
}

static void push_result(lua_State *L, const Side *left, const Side *right, size_t n_rows)
{
    RouxFrameDraft draft = roux_frame_draft_push(L);
    const RouxBatch *first = left->names->batch;
    for (size_t i = 0; i < first->schema->n_fields; i++) {
        roux_column_push_rows(L, &first->columns[i], left->rows, n_rows);
        roux_frame_draft_add(L, draft, &first->schema->fields[i]);
    }
    const RouxBatch *second = right->names->batch;
    for (size_t i = 0; i < second->schema->n_fields; i++) {
        if (roux_pick_has(right->names, i))
            continue;
        RouxField field = second->schema->fields[i];
        lua_pushstring(L, field.name);
        while (roux_schema_find(draft.schema, lua_tostring(L, -1)) >= 0) {
            lua_pushliteral(L, "_right");
            lua_concat(L, 2);
        }
        field.name = (char *)lua_tostring(L, -1);
        roux_column_push_rows(L, &second->columns[i], right->rows, n_rows);
        roux_frame_draft_add(L, draft, &field);
        lua_pop(L, 1);
    }
    roux_frame_draft_finish(L, draft, n_rows);
}

int roux_frame_join(lua_State *L)
{
    const RouxBatch *first = roux_frame_check(L, LEFT);
    const RouxBatch *second = roux_frame_check(L, RIGHT);
    bool keeps_unmatched = read_options(L);
    Side left = {.names = roux_pick_push(L, first)};
    Side right = {.names = roux_pick_push(L, second)};
    read_keys(L, left.names, right.names);

    size_t n_keys = left.names->n;
    left.keys = lua_newuserdatauv(L, n_keys * sizeof *left.keys, 0);
    right.keys = lua_newuserdatauv(L, n_keys * sizeof *right.keys, 0);
    for (size_t key = 0; key < n_keys; key++) {
        RouxType type = shared_type(L, &left, &right, key);
        set_key(L, &left, key, type);
        set_key(L, &right, key, type);
    }
    push_result(L, &left, &right, match_rows(L, &left, &right, keeps_unmatched));
    return 1;
}
