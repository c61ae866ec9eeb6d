/* The frame itself: how one is put together, and how a script reads it. */
#include "script/frame_ops.h"

#include "base/reader.h"
#include "base/render.h"
#include "script/binding.h"
#include "script/row.h"
#include "script/value.h"

typedef struct {
    RouxBatch batch;
    RouxColumn columns[];
} Frame;

/* A frame's user values: the shape of its rows, and the list of its columns. */
enum { SHAPE = 1, COLUMNS };
enum { PRINTED_ROWS = 50 };

static const char frame_type[] = "roux.frame";

const RouxBatch *roux_frame_test(lua_State *L, int index)
{
    return luaL_testudata(L, index, frame_type);
}

const RouxBatch *roux_frame_check(lua_State *L, int index)
{
    return roux_lua_check_object(L, index, frame_type);
}

void roux_frame_push_column(lua_State *L, int frame, size_t column)
{
    lua_getiuservalue(L, frame, COLUMNS);
    lua_rawgeti(L, -1, (lua_Integer)column + 1);
    lua_remove(L, -2);
}

void roux_frame_push_row(lua_State *L, int frame, size_t row)
{
    lua_getiuservalue(L, frame, SHAPE);
    roux_lua_push_row(L, -1, lua_touserdata(L, frame), row);
    lua_remove(L, -2);
}

static int next_row(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, 1);
    size_t n_done = (size_t)luaL_checkinteger(L, 2);
    if (n_done >= batch->n_rows)
        return 0;
    lua_pushinteger(L, (lua_Integer)n_done + 1);
    roux_frame_push_row(L, 1, n_done);
    return 2;
}

static int frame_rows(lua_State *L)
{
    roux_frame_check(L, 1);
    lua_pushcfunction(L, next_row);
    lua_pushvalue(L, 1);
    lua_pushinteger(L, 0);
    return 3;
}

static int frame_column(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, 1);
    size_t column = roux_frame_check_column(L, batch, 2);
    lua_createtable(L, (int)batch->n_rows, 0);
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue value = roux_column_value(&batch->columns[column], row);
        if (value.is_null)
            roux_lua_push_null(L);
        else
            roux_lua_push_value(L, &value, batch->schema->fields[column].inferred);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
    return 1;
}

static int frame_schema(lua_State *L)
{
    roux_lua_push_schema(L, roux_frame_check(L, 1)->schema);
    return 1;
}

static void push_names(lua_State *L, const RouxSchema *schema)
{
    lua_createtable(L, (int)schema->n_fields, 0);
    for (size_t i = 0; i < schema->n_fields; i++) {
        lua_pushstring(L, schema->fields[i].name);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int frame_index(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"rows", frame_rows},
        {"column", frame_column},
        {"schema", frame_schema},
        {"select", roux_frame_select},
        {"filter", roux_frame_filter},
        {"sort", roux_frame_sort},
        {"with_column", roux_frame_with_column},
        {"apply", roux_frame_apply},
        {"group_by", roux_frame_group_by},
        {"join", roux_frame_join},
        {"head", roux_frame_head},
        {NULL, NULL},
    };
    const RouxBatch *batch = roux_frame_check(L, 1);
    if (lua_type(L, 2) == LUA_TNUMBER) {
        size_t row = (size_t)lua_tointeger(L, 2) - 1;
        if (row >= batch->n_rows)
            return 0;
        roux_frame_push_row(L, 1, row);
    } else if (g_str_equal(luaL_checkstring(L, 2), "columns")) {
        push_names(L, batch->schema);
    } else {
        roux_lua_push_method(L, methods, "columns");
    }
    return 1;
}

static int frame_length(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)roux_frame_check(L, 1)->n_rows);
    return 1;
}

static int frame_print(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, 1);
    GString *text = roux_lua_scratch(L);
    roux_render_table(text, batch, MIN(batch->n_rows, (size_t)PRINTED_ROWS), false);
    if (batch->n_rows > PRINTED_ROWS)
        g_string_append_printf(text, "(the first %d of %zu rows)\n", PRINTED_ROWS, batch->n_rows);
    lua_pushlstring(L, text->str, text->len - g_str_has_suffix(text->str, "\n"));
    return 1;
}

/* Replaces a shape and a list of columns, on top of the stack, with their frame. */
static void assemble(lua_State *L, const RouxSchema *schema, size_t n_rows)
{
    static const luaL_Reg metamethods[] = {
        {"__index", frame_index},
        {"__len", frame_length},
        {"__pairs", frame_rows},
        {"__tostring", frame_print},
        {NULL, NULL},
    };
    Frame *frame = lua_newuserdatauv(L, sizeof *frame + schema->n_fields * sizeof(RouxColumn), 2);
    frame->batch = (RouxBatch){.schema = schema, .n_rows = n_rows, .columns = frame->columns};
    for (size_t i = 0; i < schema->n_fields; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        frame->columns[i] = *(RouxColumn *)lua_touserdata(L, -1);
        lua_pop(L, 1);
    }
    roux_lua_set_type(L, frame_type, metamethods);
    lua_insert(L, -3);
    lua_setiuservalue(L, -3, COLUMNS);
    lua_setiuservalue(L, -2, SHAPE);
}

static void push_columns(lua_State *L, const RouxBatch *batch, const RouxRowId *rows, size_t n)
{
    lua_createtable(L, (int)batch->schema->n_fields, 0);
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        roux_column_push_rows(L, &batch->columns[i], rows, n);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void roux_frame_push_rows(lua_State *L, int frame, const RouxRowId *rows, size_t n)
{
    const RouxBatch *batch = lua_touserdata(L, frame);
    lua_getiuservalue(L, frame, SHAPE);
    push_columns(L, batch, rows, n);
    assemble(L, batch->schema, n);
}

void roux_frame_push(lua_State *L, const RouxBatch *batch)
{
    const RouxSchema *schema = roux_lua_push_shape(L, batch->schema);
    push_columns(L, batch, NULL, batch->n_rows);
    assemble(L, schema, batch->n_rows);
}

RouxFrameDraft roux_frame_draft_push(lua_State *L)
{
    RouxBox *schema = roux_lua_push_box(L, (GDestroyNotify)roux_schema_free);
    schema->object = roux_schema_new();
    lua_newtable(L);
    return (RouxFrameDraft){.schema = schema->object, .columns = lua_gettop(L)};
}

void roux_frame_draft_add(lua_State *L, RouxFrameDraft draft, const RouxField *field)
{
    const RouxColumn *column = lua_touserdata(L, -1);
    roux_schema_add(draft.schema, field->name, column->type)->inferred = field->inferred;
    lua_rawseti(L, draft.columns, (lua_Integer)draft.schema->n_fields);
}

void roux_frame_draft_finish(lua_State *L, RouxFrameDraft draft, size_t n_rows)
{
    const RouxSchema *schema = roux_lua_push_shape(L, draft.schema);
    lua_pushvalue(L, draft.columns);
    assemble(L, schema, n_rows);
}

typedef struct {
    lua_State *L;
    size_t n_bytes;
} Tally;

static bool check_size(void *data, const RouxBatch *batch, RouxError **err)
{
    Tally *tally = data;
    for (size_t i = 0; i < batch->schema->n_fields; i++)
        tally->n_bytes += roux_column_bytes(&batch->columns[i], batch->n_rows);
    /* The rows are held twice while they move into their columns. */
    return roux_lua_check_room(tally->L, 2 * tally->n_bytes, err);
}

void roux_frame_load(lua_State *L)
{
    RouxError **err = roux_lua_error(L);
    RouxBox *source = lua_touserdata(L, -1);
    /* Counted before they are settled, which would set any amount aside on disk. */
    Tally tally = {.L = L};
    source->object = roux_reader_settle_take(
        roux_reader_watch_take(source->object, check_size, &tally), NULL, err);
    RouxReader *reader = source->object;
    if (!reader)
        roux_lua_raise(L);
    RouxBox *rows = roux_lua_push_box(L, (GDestroyNotify)roux_builder_free);
    const RouxSchema *schema = roux_lua_push_shape(L, reader->schema);
    rows->object = roux_builder_new(schema);

    bool ok = roux_reader_collect(reader, rows->object, err);
    roux_box_empty(source);
    const RouxBatch *batch = ok ? roux_builder_finish(rows->object, err) : NULL;
    if (!batch) {
        roux_box_empty(rows);
        roux_lua_raise(L);
    }
    push_columns(L, batch, NULL, batch->n_rows);
    assemble(L, schema, batch->n_rows);
    roux_box_empty(rows);
    lua_replace(L, -3);
    lua_pop(L, 1);
}
