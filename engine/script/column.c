#include "script/column.h"

#include "base/value.h"
#include "script/value.h"

RouxRowId *roux_lua_push_row_ids(lua_State *L, size_t n)
{
    return lua_newuserdatauv(L, n * sizeof(RouxRowId), 0);
}

size_t roux_column_bytes(const RouxColumn *column, size_t n_rows)
{
    if (!roux_kind_has_bytes(column->type.kind))
        return n_rows * sizeof(int64_t);
    return n_rows * sizeof(int32_t) + (size_t)column->text.offsets[n_rows];
}

typedef struct {
    const RouxColumn *source;
    const RouxRowId *rows;
    size_t n;
} Selection;

/* The row of the source behind item `i`; ROUX_NO_ROW if the item is NULL. */
static size_t source_row(const Selection *selection, size_t i)
{
    size_t row = selection->rows ? selection->rows[i] : i;
    return row != ROUX_NO_ROW && roux_column_has_value(selection->source, row) ? row : ROUX_NO_ROW;
}

static size_t text_length(const RouxColumn *column, size_t row)
{
    const int32_t *offsets = column->text.offsets;
    return row == ROUX_NO_ROW ? 0 : (size_t)(offsets[row + 1] - offsets[row]);
}

static void gather_text(const Selection *selection, int32_t *offsets, char *bytes)
{
    const RouxColumn *source = selection->source;
    offsets[0] = 0;
    for (size_t i = 0; i < selection->n; i++) {
        size_t row = source_row(selection, i);
        size_t length = text_length(source, row);
        if (length)
            memcpy(bytes + offsets[i], source->text.bytes + source->text.offsets[row], length);
        offsets[i + 1] = offsets[i] + (int32_t)length;
    }
}

/* Doubles too, by their bits. */
static void gather_fixed(const Selection *selection, int64_t *values)
{
    for (size_t i = 0; i < selection->n; i++) {
        size_t row = source_row(selection, i);
        values[i] = 0;
        if (row != ROUX_NO_ROW)
            memcpy(&values[i], &selection->source->i64[row], sizeof values[i]);
    }
}

static void gather_validity(const Selection *selection, uint8_t *valid)
{
    memset(valid, 0, (selection->n + 7) / 8);
    for (size_t i = 0; i < selection->n; i++)
        valid[i / 8] |= (uint8_t)((source_row(selection, i) != ROUX_NO_ROW) << (i % 8));
}

RouxColumn *roux_column_push_rows(lua_State *L, const RouxColumn *source, const RouxRowId *rows,
                                  size_t n)
{
    roux_lua_check_monitor(L);
    Selection selection = {source, rows, n};
    bool has_bytes = roux_kind_has_bytes(source->type.kind);
    size_t n_bytes = 0;
    for (size_t i = 0; has_bytes && i < n; i++)
        n_bytes += text_length(source, source_row(&selection, i));
    if (n_bytes > INT32_MAX) {
        roux_error_set(roux_lua_error(L), ROUX_ERROR_LIMIT, "a column would pass 2 GB");
        roux_lua_raise(L);
    }

    size_t head_size = has_bytes ? (n + 1) * sizeof(int32_t) : n * sizeof(int64_t);
    RouxColumn *column =
        lua_newuserdatauv(L, sizeof *column + head_size + n_bytes + (n + 7) / 8, 0);
    void *head = column + 1;
    char *bytes = (char *)head + head_size;
    uint8_t *valid = (uint8_t *)bytes + n_bytes;
    *column = (RouxColumn){.type = source->type, .valid = valid};
    gather_validity(&selection, valid);
    if (has_bytes) {
        gather_text(&selection, head, bytes);
        column->text.offsets = head;
        column->text.bytes = bytes;
    } else {
        gather_fixed(&selection, head);
        column->i64 = head;
    }
    return column;
}

RouxColumnBuilder *roux_column_begin(lua_State *L, RouxType type)
{
    RouxBox *box = roux_lua_push_box(L, (GDestroyNotify)roux_builder_free);
    RouxField field = {.name = "value", .type = type};
    RouxBuilder *builder = roux_builder_new(&(RouxSchema){.n_fields = 1, .fields = &field});
    box->object = builder;
    return builder->columns;
}

RouxColumn *roux_column_end(lua_State *L)
{
    RouxBox *box = lua_touserdata(L, -1);
    const RouxBatch *batch = roux_builder_finish(box->object, roux_lua_error(L));
    if (!batch)
        roux_lua_raise(L);
    RouxColumn *column = roux_column_push_rows(L, batch->columns, NULL, batch->n_rows);
    roux_box_empty(box);
    lua_remove(L, -2);
    return column;
}

static _Noreturn void raise_at_cell(lua_State *L, const char *name, size_t row)
{
    roux_error_wrap(roux_lua_error(L), "column \"%s\", row %zu", name, row + 1);
    roux_lua_raise(L);
}

const RouxColumn *roux_column_push_cast(lua_State *L, const RouxColumn *source, size_t n,
                                        const RouxField *field)
{
    RouxColumnBuilder *column = roux_column_begin(L, field->type);
    for (size_t row = 0; row < n; row++) {
        roux_lua_check_row(L, row);
        RouxValue value = roux_column_value(source, row);
        RouxValue cast;
        if (!roux_value_cast(&value, field->type, roux_lua_scratch(L), &cast, roux_lua_error(L)))
            raise_at_cell(L, field->name, row);
        roux_append_value(column, &cast);
    }
    return roux_column_end(L);
}

const RouxColumn *roux_column_push_list(lua_State *L, int list, size_t n, const RouxField *field)
{
    list = lua_absindex(L, list);
    RouxColumnBuilder *column = roux_column_begin(L, field->type);
    for (size_t row = 0; row < n; row++) {
        roux_lua_check_row(L, row);
        RouxValue value;
        lua_rawgeti(L, list, (lua_Integer)row + 1);
        if (!roux_lua_to_typed_value(L, -1, field->type, &value, roux_lua_error(L)))
            raise_at_cell(L, field->name, row);
        roux_append_value(column, &value);
        /* A list can hold one long string many times over. */
        if (!roux_lua_check_room(L, column->n_bytes, roux_lua_error(L)))
            roux_lua_raise(L);
        lua_pop(L, 1);
    }
    return roux_column_end(L);
}

/* Whether every item would read back the same from a column of this field. */
static bool survives(lua_State *L, int list, size_t n, const RouxField *field)
{
    RouxKind kind = field->type.kind;
    if (kind == ROUX_BOOLEAN || kind == ROUX_INTEGER || kind == ROUX_DOUBLE || kind == ROUX_TEXT)
        return false; /* the values speak for themselves */
    int top = lua_gettop(L);
    bool same = true;
    for (size_t row = 0; same && row < n; row++) {
        roux_lua_check_row(L, row);
        RouxValue value;
        lua_rawgeti(L, list, (lua_Integer)row + 1);
        same = roux_lua_to_typed_value(L, -1, field->type, &value, NULL);
        if (same && !value.is_null) {
            roux_lua_push_value(L, &value, field->inferred);
            same = lua_rawequal(L, -1, -2);
        }
        lua_settop(L, top);
    }
    return same;
}

RouxField roux_column_infer(lua_State *L, int list, size_t n, const char *name,
                            const RouxField *former)
{
    list = lua_absindex(L, list);
    RouxField field = former ? *former : (RouxField){.type = roux_type(ROUX_TEXT)};
    field.name = (char *)name;
    if (former && survives(L, list, n, former))
        return field;

    RouxError **err = roux_lua_error(L);
    int first_type = LUA_TNONE;
    for (size_t row = 0; row < n; row++, lua_pop(L, 1)) {
        int type = lua_rawgeti(L, list, (lua_Integer)row + 1);
        if (roux_lua_is_null(L, -1))
            continue;
        if (first_type == LUA_TNONE) {
            first_type = type;
            field.type = roux_type(type == LUA_TBOOLEAN  ? ROUX_BOOLEAN
                                   : type == LUA_TNUMBER ? ROUX_INTEGER
                                                         : ROUX_TEXT);
        }
        if (type != first_type) {
            roux_error_set(err, ROUX_ERROR_DATA, "a %s stands among %ss", lua_typename(L, type),
                           lua_typename(L, first_type));
            roux_error_hint(err, "Convert the values, or declare the column's type.");
            raise_at_cell(L, name, row);
        }
        if (type == LUA_TNUMBER && !lua_isinteger(L, -1))
            field.type = roux_type(ROUX_DOUBLE);
    }
    return field;
}
