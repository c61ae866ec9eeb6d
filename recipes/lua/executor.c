/* roux.executor: runs a script's SQL on one connection. */
#include "recipes/lua/api.h"

#include "recipes/lua/call.h"
#include "script/frame.h"
#include "script/row.h"
#include "script/value.h"

typedef struct {
    const char *connection; /* the userdata's user value owns it */
    const RouxDialect *dialect;
} Executor;

static const char executor_type[] = "roux.executor";

static RouxSqlCall begin_call(lua_State *L, int sql)
{
    const Executor *executor = roux_lua_check_object(L, 1, executor_type);
    return roux_call_begin(L, executor->connection, sql);
}

static RouxBox *push_reader(lua_State *L, const RouxSqlCall *call)
{
    RouxBox *reader = roux_lua_push_reader_box(L);
    reader->object = roux_run_query(roux_lua_data(L), &call->query, roux_lua_error(L));
    if (!reader->object)
        roux_lua_raise(L);
    return reader;
}

static int query_to_df(lua_State *L)
{
    RouxSqlCall call = begin_call(L, 2);
    push_reader(L, &call);
    roux_frame_load(L);
    roux_call_end(L, &call);
    return 1;
}

/* The post_queries need not wait for the loop: the engine sets the rows aside first. */
static int query_to_iter(lua_State *L)
{
    RouxSqlCall call = begin_call(L, 2);
    push_reader(L, &call);
    roux_call_end(L, &call);
    return roux_lua_iterate_rows(L);
}

static _Noreturn void fail_on_extra(lua_State *L, RouxBox *reader, const char *what)
{
    roux_box_empty(reader);
    roux_lua_fail(L, "Select one column of one row, or use query_to_df.",
                  "query_value got more than one %s", what);
}

/* NULL after the last. */
static const RouxBatch *next_batch(lua_State *L, RouxBox *reader)
{
    const RouxBatch *batch = NULL;
    RouxRead read = roux_reader_next(reader->object, &batch, roux_lua_error(L));
    if (read == ROUX_READ_BATCH)
        return batch;
    roux_box_empty(reader);
    if (read == ROUX_READ_FAILED)
        roux_lua_raise(L);
    return NULL;
}

static int query_value(lua_State *L)
{
    RouxSqlCall call = begin_call(L, 2);
    RouxBox *reader = push_reader(L, &call);
    const RouxSchema *schema = ((RouxReader *)reader->object)->schema;
    if (schema->n_fields > 1)
        fail_on_extra(L, reader, "column");
    const RouxBatch *batch = next_batch(L, reader);
    if (batch) {
        RouxValue value = roux_column_value(batch->columns, 0);
        roux_lua_push_value(L, &value, schema->fields[0].inferred);
        if (batch->n_rows > 1 || next_batch(L, reader))
            fail_on_extra(L, reader, "row");
    } else {
        lua_pushnil(L);
    }
    roux_call_end(L, &call);
    return 1;
}

static int execute(lua_State *L)
{
    RouxSqlCall call = begin_call(L, 2);
    if (!roux_run_execute(roux_lua_data(L), &call.query, roux_lua_error(L)))
        return roux_lua_raise(L);
    roux_call_end(L, &call);
    return 0;
}

static int exec_recipe_fragment(lua_State *L)
{
    roux_lua_check_object(L, 1, executor_type);
    const char *output = roux_lua_check_output(L, 2);
    RouxSqlCall call = begin_call(L, 3);
    if (!roux_run_write_query(roux_lua_data(L), output, &call.query, roux_lua_error(L)))
        return roux_lua_raise(L);
    roux_call_end(L, &call);
    return 0;
}

static int format(lua_State *L)
{
    const Executor *executor = roux_lua_check_object(L, 1, executor_type);
    roux_lua_push_formatted(L, executor->dialect, 2);
    return 1;
}

static int executor_index(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"query_to_df", query_to_df},
        {"query_to_iter", query_to_iter},
        {"query_value", query_value},
        {"execute", execute},
        {"exec_recipe_fragment", exec_recipe_fragment},
        {"format", format},
        {NULL, NULL},
    };
    return roux_lua_push_method(L, methods, NULL);
}

/* Without an argument, it is the connection of the first input, or else of the first output. */
static const char *check_connection(lua_State *L)
{
    if (lua_type(L, 1) == LUA_TSTRING)
        return roux_lua_check_text(L, 1);
    RouxRun *run = roux_lua_data(L);
    const char *dataset = roux_lua_test_dataset(L, 1);
    if (lua_isnone(L, 1)) {
        const RouxRecipe *recipe = roux_run_recipe(run);
        const char *input = roux_options_item(roux_recipe_options(recipe), "inputs", 0);
        dataset = input ? input : roux_recipe_output(recipe, 0);
    }
    luaL_argexpected(L, dataset, 1, "a dataset or a connection's name");
    const char *connection = roux_run_connection_of(run, dataset, roux_lua_error(L));
    if (!connection)
        roux_lua_raise(L);
    return connection;
}

int roux_lua_executor(lua_State *L)
{
    static const luaL_Reg metamethods[] = {{"__index", executor_index}, {NULL, NULL}};
    const char *connection = check_connection(L);
    const RouxDialect *dialect = roux_run_dialect(roux_lua_data(L), connection, roux_lua_error(L));
    if (!dialect)
        return roux_lua_raise(L);
    Executor *executor = lua_newuserdatauv(L, sizeof *executor, 1);
    *executor = (Executor){.connection = lua_pushstring(L, connection), .dialect = dialect};
    lua_setiuservalue(L, -2, 1);
    roux_lua_set_type(L, executor_type, metamethods);
    return 1;
}
