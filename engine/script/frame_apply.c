/* frame:apply, which leaves the calls to whoever set the sandbox up. */
#include "script/frame_ops.h"

#include "base/reader.h"
#include "script/binding.h"

enum { FRAME = 1, CALL };

static const char applier_key[] = "roux.applier";
static const char usage[] = "Write apply { \"collatz\", args = { \"landings\" }, as = \"hops\" }.";

void roux_frame_set_applier(lua_State *L, RouxFrameApplier applier)
{
    *(RouxFrameApplier *)lua_newuserdatauv(L, sizeof applier, 0) = applier;
    lua_setfield(L, LUA_REGISTRYINDEX, applier_key);
}

static RouxFrameApplier get_applier(lua_State *L)
{
    if (lua_getfield(L, LUA_REGISTRYINDEX, applier_key) == LUA_TNIL)
        roux_lua_fail(L, NULL, "no udf can be called from here");
    return *(RouxFrameApplier *)lua_touserdata(L, -1);
}

static void check_keys(lua_State *L)
{
    static const char *const options[] = {"args", "as", NULL};
    if (!lua_istable(L, CALL) || lua_gettop(L) > CALL)
        roux_lua_fail(L, usage, "apply takes one table");
    for (lua_pushnil(L); lua_next(L, CALL); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING)
            roux_lua_choose(L, "option", lua_tostring(L, -2), options);
        else if (lua_tointeger(L, -2) != 1)
            roux_lua_fail(L, usage, "apply takes only one item without a name");
    }
}

/* The value on top of the stack. */
static const char *check_name(lua_State *L, const char *owner)
{
    const char *name = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "";
    if (!*name || !g_utf8_validate_len(name, lua_rawlen(L, -1), NULL))
        roux_lua_fail(L, usage, "apply needs a name for %s", owner);
    return name;
}

/* The columns in `args`, held by what it pushes. Unlike in a pick, one may come twice. */
static RouxBatch push_arguments(lua_State *L, const RouxBatch *batch)
{
    int type = lua_getfield(L, CALL, "args"), args = lua_gettop(L);
    if (roux_lua_has_names(L, args))
        roux_lua_fail(L, usage, "args is a list of columns' names");
    size_t n_args = type == LUA_TTABLE ? lua_rawlen(L, args) : type != LUA_TNIL;
    RouxField *fields = lua_newuserdatauv(L, n_args * sizeof *fields, 0);
    RouxColumn *columns = lua_newuserdatauv(L, n_args * sizeof *columns, 0);
    RouxSchema *schema = lua_newuserdatauv(L, sizeof *schema, 0);
    *schema = (RouxSchema){n_args, fields};
    for (size_t i = 0; i < n_args; i++, lua_pop(L, 1)) {
        if (type == LUA_TTABLE)
            lua_rawgeti(L, args, (lua_Integer)i + 1);
        else
            lua_pushvalue(L, args);
        size_t column = roux_frame_check_column(L, batch, -1);
        fields[i] = batch->schema->fields[column];
        columns[i] = batch->columns[column];
    }
    return (RouxBatch){schema, batch->n_rows, columns};
}

typedef struct {
    lua_State *L;
    RouxColumnBuilder *results;
} Collector;

static bool collect(void *data, const RouxBatch *batch, RouxError **err)
{
    const Collector *self = data;
    const RouxColumn *results = &batch->columns[batch->schema->n_fields - 1];
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue value = roux_column_value(results, row);
        roux_append_value(self->results, &value);
    }
    return roux_lua_check_room(self->L, self->results->n_bytes, err);
}

/* Pushes the column. */
static const RouxColumn *push_results(lua_State *L, const char *udf, const RouxBatch *args)
{
    RouxFrameApplier applier = get_applier(L);
    RouxBox *box = roux_lua_push_box(L, (GDestroyNotify)roux_reader_close);
    RouxReader *rows = box->object = applier(roux_lua_data(L), udf, args, roux_lua_error(L));
    if (!rows)
        roux_lua_raise(L);
    Collector collector = {L,
                           roux_column_begin(L, rows->schema->fields[args->schema->n_fields].type)};
    bool is_whole = roux_reader_drain(rows, collect, &collector, roux_lua_error(L));
    roux_box_empty(box);
    if (!is_whole)
        roux_lua_raise(L);
    return roux_column_end(L);
}

int roux_frame_apply(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, FRAME);
    check_keys(L);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL); /* what is pushed stays until the end */
    lua_rawgeti(L, CALL, 1);
    const char *udf = check_name(L, "the udf");
    const char *as = lua_getfield(L, CALL, "as") == LUA_TNIL ? udf : check_name(L, "the result");
    RouxBatch args = push_arguments(L, batch);
    const RouxColumn *results = push_results(L, udf, &args);
    roux_frame_push_with(L, FRAME, &(RouxField){(char *)as, results->type, false});
    return 1;
}
