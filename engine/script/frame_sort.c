/* frame:sort. It is stable, and puts NULL last in either direction. */
#include "script/frame_ops.h"

#include "base/value.h"
#include "script/binding.h"

enum { FRAME = 1, COMPARATOR };

typedef struct {
    lua_State *L;
    RouxPick *keys;   /* NULL: the script's function decides */
    bool *descending; /* for each key */
    int rows;         /* the list of rows that the function compares */
} Order;

static void set_direction(const Order *order, size_t first_key, bool descending)
{
    for (size_t i = first_key; i < order->keys->n; i++)
        order->descending[i] = descending;
}

static bool parse_direction(const char *word, bool *descending)
{
    *descending = !g_ascii_strcasecmp(word, "desc") || !g_ascii_strcasecmp(word, "descending");
    return *descending || !g_ascii_strcasecmp(word, "asc") ||
           !g_ascii_strcasecmp(word, "ascending");
}

/* "a", "-a" or "a desc". A column of that very name comes first. */
static void add_key(const Order *order, const char *text)
{
    lua_State *L = order->L;
    const RouxBatch *batch = order->keys->batch;
    const char *space = strrchr(text, ' ');
    bool descending = false;
    if (roux_schema_find(batch->schema, text) >= 0) {
        lua_pushstring(L, text);
    } else if (space && parse_direction(space + 1, &descending)) {
        lua_pushlstring(L, text, (size_t)(space - text));
    } else {
        descending = *text == '-';
        lua_pushstring(L, text + descending);
    }
    roux_pick_add(L, order->keys, roux_frame_check_column(L, batch, -1));
    order->descending[order->keys->n - 1] = descending;
    lua_pop(L, 1);
}

static void read_item(const Order *order, int index, size_t *previous, int depth);

/* A list of items. `descending = true` turns its keys or, if it has none, all the earlier ones. */
static void read_table(const Order *order, int table, int depth)
{
    static const char *const options[] = {"descending", "desc", NULL};
    lua_State *L = order->L;
    size_t first_key = order->keys->n;
    size_t previous = first_key;
    for (size_t i = 1; i <= lua_rawlen(L, table); i++) {
        lua_rawgeti(L, table, (lua_Integer)i);
        read_item(order, lua_gettop(L), &previous, depth + 1);
        lua_pop(L, 1);
    }
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            continue;
        roux_lua_choose(L, "option of sort", lua_tostring(L, -2), options);
        if (!lua_isboolean(L, -1))
            roux_lua_fail(L, NULL, "%s must be true or false", lua_tostring(L, -2));
        set_direction(order, order->keys->n > first_key ? first_key : 0, lua_toboolean(L, -1));
    }
}

/* A key, a table, or a direction for the keys from `*previous` on, which the last item added. */
static void read_item(const Order *order, int index, size_t *previous, int depth)
{
    lua_State *L = order->L;
    size_t first_key = order->keys->n;
    const char *text = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : NULL;
    bool descending = false;
    if (text && *previous < first_key && parse_direction(text, &descending) &&
        roux_schema_find(order->keys->batch->schema, text) < 0)
        set_direction(order, *previous, descending);
    else if (text)
        add_key(order, text);
    else if (lua_istable(L, index) && depth < 2)
        read_table(order, index, depth);
    else
        roux_lua_fail(L, "Write sort(\"a\", \"b desc\").", "cannot sort by a %s",
                      luaL_typename(L, index));
    *previous = first_key;
}

static bool function_precedes(const Order *order, RouxRowId a, RouxRowId b)
{
    lua_State *L = order->L;
    lua_pushvalue(L, COMPARATOR);
    lua_rawgeti(L, order->rows, a + 1);
    lua_rawgeti(L, order->rows, b + 1);
    lua_call(L, 2, 1);
    if (!lua_isboolean(L, -1) && !lua_isnil(L, -1))
        roux_lua_fail(L, "It gets two rows, and says whether the first comes before the second.",
                      "the function of sort must return true or false");
    bool precedes = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return precedes;
}

static bool precedes(const Order *order, RouxRowId a, RouxRowId b)
{
    if (!order->keys)
        return function_precedes(order, a, b);
    for (size_t i = 0; i < order->keys->n; i++) {
        const RouxColumn *column = &order->keys->batch->columns[order->keys->columns[i]];
        RouxValue first = roux_column_value(column, a);
        RouxValue second = roux_column_value(column, b);
        int sign = roux_value_compare(&first, &second);
        if (sign)
            return (sign < 0) != (order->descending[i] && !first.is_null && !second.is_null);
    }
    return false;
}

/* A merge sort of its own, because a comparison may raise, and would leak a library's buffer. */
static void sort_rows(const Order *order, RouxRowId *rows, size_t n, RouxRowId *spare)
{
    if (n < 2)
        return;
    size_t half = n / 2;
    sort_rows(order, rows, half, spare);
    sort_rows(order, rows + half, n - half, spare);
    if (n >= ROUX_BATCH_ROWS)
        roux_lua_check_monitor(order->L);
    memcpy(spare, rows, half * sizeof *rows);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool takes_right = right < n && precedes(order, rows[right], spare[left]);
        rows[out] = takes_right ? rows[right++] : spare[left++];
    }
}

int roux_frame_sort(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    int n_arguments = lua_gettop(L);
    Order order = {.L = L};
    if (n_arguments == COMPARATOR && lua_isfunction(L, COMPARATOR)) {
        lua_createtable(L, (int)batch->n_rows, 0);
        order.rows = lua_gettop(L);
        for (size_t row = 0; row < batch->n_rows; row++) {
            roux_frame_push_row(L, FRAME, row);
            lua_rawseti(L, order.rows, (lua_Integer)row + 1);
        }
    } else {
        order.keys = roux_pick_push(L, batch);
        order.descending = lua_newuserdatauv(L, batch->schema->n_fields * sizeof(bool), 0);
        size_t previous = 0;
        for (int i = FRAME + 1; i <= n_arguments; i++)
            read_item(&order, i, &previous, 0);
        luaL_argcheck(L, order.keys->n > 0, FRAME + 1, "name at least one column");
    }

    RouxRowId *rows = roux_lua_push_row_ids(L, batch->n_rows);
    for (size_t row = 0; row < batch->n_rows; row++)
        rows[row] = (RouxRowId)row;
    sort_rows(&order, rows, batch->n_rows, roux_lua_push_row_ids(L, batch->n_rows / 2));
    roux_frame_push_rows(L, FRAME, rows, batch->n_rows);
    return 1;
}
