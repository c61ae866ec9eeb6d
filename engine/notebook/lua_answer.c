/* What a Lua cell gives back: a frame, a chart or a value, each within its limits. */
#include "notebook/lua_child.h"

#include <unistd.h>

#include "base/text.h"
#include "script/binding.h"
#include "script/column.h"
#include "script/frame.h"

/* A chart is a userdata that holds the line that made it, with these user values. */
enum { SPEC = 1, DATA };

static const char chart_type[] = "roux.chart";

/* Pushes a copy of the spec, and then the frame that was its `data`, or nil. */
static void split_spec(lua_State *L, int spec)
{
    lua_pushliteral(L, "data");
    lua_rawget(L, spec);
    if (!roux_frame_test(L, -1)) {
        lua_pop(L, 1);
        lua_pushnil(L);
    }
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, spec);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
    if (!lua_isnil(L, -2)) {
        lua_pushnil(L);
        lua_setfield(L, -2, "data");
    }
    lua_insert(L, -2);
}

int roux_lua_child_chart(lua_State *L)
{
    static const char usage[] = "Write roux.chart(frame, { mark = \"bar\", encoding = { … } }); "
                                "roux.frame makes a frame of a list of rows.";
    int n_arguments = lua_gettop(L);
    int frame = roux_frame_test(L, 1) ? 1 : 2, spec = 3 - frame;
    if (!roux_lua_has_names(L, spec) || (n_arguments > 1 && !roux_frame_test(L, frame)))
        return roux_lua_fail(L, usage, "roux.chart takes a frame and a Vega-Lite spec");
    long *line = lua_newuserdatauv(L, sizeof *line, 2);
    *line = roux_lua_caller(L).line;
    roux_lua_set_type(L, chart_type, (const luaL_Reg[]){{NULL, NULL}});
    int chart = lua_gettop(L);
    split_spec(L, spec);
    if (n_arguments > 1) {
        if (!lua_isnil(L, -1))
            return roux_lua_fail(L, usage, "roux.chart takes one frame, not two");
        lua_copy(L, frame, -1);
    }
    lua_setiuservalue(L, chart, DATA);
    lua_setiuservalue(L, chart, SPEC);
    return 1;
}

static bool refuse_size(const char *unit, int64_t limit, RouxError **err)
{
    g_autofree char *count = roux_count_text(limit);
    roux_error_set(err, ROUX_ERROR_LIMIT, "it is past the limit of %s %s", count, unit);
    return roux_error_hint(err, "Return less, or leave large results to a SQL cell.");
}

static bool check_rows(const RouxBatch *rows, RouxError **err)
{
    size_t n_bytes = 0;
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        n_bytes += roux_column_bytes(&rows->columns[i], rows->n_rows);
    if (rows->n_rows > ROUX_HELD_ROWS)
        return refuse_size("rows", ROUX_HELD_ROWS, err);
    return n_bytes <= (size_t)ROUX_HELD_MB << 20 || refuse_size("MB", ROUX_HELD_MB, err);
}

typedef struct {
    size_t n_items, n_bytes;
} Weight;

/* Weighs the value on top of the stack. One that holds a table or a string many times over is
 * small in Lua, and may be vast as JSON. */
static bool weigh(lua_State *L, int depth, Weight *weight, RouxError **err)
{
    if (roux_frame_test(L, -1) || luaL_testudata(L, -1, chart_type)) {
        roux_error_set(err, ROUX_ERROR_SCRIPT, "a table holds a frame or a chart");
        return roux_error_hint(err, "Return it alone, or give each its own cell.");
    }
    weight->n_bytes += lua_type(L, -1) == LUA_TSTRING ? lua_rawlen(L, -1) : 0;
    if (weight->n_bytes > ROUX_MESSAGE_JSON_MB << 20)
        return refuse_size("MB for a value", ROUX_MESSAGE_JSON_MB, err);
    if (!lua_istable(L, -1))
        return true;
    if (depth == ROUX_JSON_MAX_DEPTH)
        return roux_error_set(err, ROUX_ERROR_LIMIT,
                              "a table holds itself, or is over %d levels deep",
                              ROUX_JSON_MAX_DEPTH);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        weight->n_bytes += lua_type(L, -2) == LUA_TSTRING ? lua_rawlen(L, -2) : 0;
        if (++weight->n_items > ROUX_HELD_ROWS)
            return refuse_size("items", ROUX_HELD_ROWS, err);
        if (!weigh(L, depth + 1, weight, err))
            return false;
    }
    return true;
}

/* Of the value on top of the stack. */
static json_t *to_json(lua_State *L, RouxError **err)
{
    return weigh(L, 0, &(Weight){0}, err) ? roux_lua_to_json(L, -1, err) : NULL;
}

static bool send(json_t *head, const RouxBatch *rows, RouxError **err)
{
    return roux_message_send_take(STDOUT_FILENO, head, rows, err);
}

static bool send_chart(lua_State *L, long line, RouxError **err)
{
    lua_getiuservalue(L, 1, DATA);
    const RouxBatch *rows = roux_frame_test(L, -1);
    lua_getiuservalue(L, 1, SPEC);
    json_t *spec = !rows || check_rows(rows, err) ? to_json(L, err) : NULL;
    if (spec && send(json_pack("{so sI}", "chart", spec, "line", (json_int_t)line), rows, err))
        return true;
    return roux_error_at(err, roux_lua_caller(L).file, line);
}

static bool send_result(lua_State *L, RouxError **err)
{
    const RouxBatch *rows = roux_frame_test(L, 1);
    if (rows)
        return check_rows(rows, err) && send(json_object(), rows, err);
    const long *chart_line = luaL_testudata(L, 1, chart_type);
    if (chart_line)
        return send_chart(L, *chart_line, err);
    json_t *value = to_json(L, err);
    if (!value)
        return roux_error_hint(err, "A cell returns a frame, a chart, or what JSON can hold. A "
                                    "frame's columns also take NaN, infinities and blobs.");
    return send(json_pack("{so}", "value", value), NULL, err);
}

int roux_lua_child_answer(lua_State *L)
{
    lua_settop(L, 1);
    if (send_result(L, roux_lua_error(L)))
        return 0;
    roux_error_wrap(roux_lua_error(L), "cannot keep its result");
    return roux_lua_raise(L);
}
