#include "base/reader.h"
#include "script/frame.h"
#include "script/row.h"
#include "tests/support/rows.h"
#include "tests/support/script.h"

static void push_reader(lua_State *L)
{
    const char *text = luaL_checkstring(L, 1);
    RouxBox *box = roux_lua_push_box(L, (GDestroyNotify)roux_reader_close);
    RouxReader *reader = box->object = rows_from_text(text);
    reader->schema->fields[0].inferred = lua_isboolean(L, 2);
}

/* from("a:integer\n1\n") is a frame; a second argument marks its first column as inferred. */
static int from(lua_State *L)
{
    push_reader(L);
    roux_frame_load(L);
    return 1;
}

static int stream(lua_State *L)
{
    push_reader(L);
    return roux_lua_iterate_rows(L);
}

/* The inverse of from. */
static int text_of(lua_State *L)
{
    const RouxBatch *batch = roux_frame_check(L, 1);
    RouxBox *text = roux_lua_push_box(L, g_free);
    text->object = rows_to_text_take(roux_reader_of_batch(batch), NULL);
    lua_pushstring(L, text->object);
    return 1;
}

static void set_frame(lua_State *L, const char *name, const char *text)
{
    lua_pushcfunction(L, from);
    lua_pushstring(L, text);
    lua_call(L, 1, 1);
    lua_setglobal(L, name);
}

static int set_up(lua_State *L)
{
    lua_register(L, "frame", roux_frame_construct);
    lua_register(L, "from", from);
    lua_register(L, "stream", stream);
    lua_register(L, "text_of", text_of);
    roux_lua_push_null(L);
    lua_setglobal(L, "null");
    set_frame(L, "sales",
              "id:integer|shop:text|day:date|amount:decimal(8,2)\n"
              "1|b|2026-01-02|0.10\n2|a|2026-01-01|NULL\n3|NULL|NULL|5.00\n4|b|2026-01-01|0.20\n");
    set_frame(L, "shops", "shop:text|id:integer\nb|7\nNULL|8\nb|9\nc|10\n");
    return 0;
}

static const RouxSandboxSettings settings = {.set_up = set_up, .max_mb = 64};

static void prints(const char *script, const char *expected)
{
    assert_script_prints(settings, script, expected);
}

static void gives(const char *expression, const char *expected)
{
    g_autofree char *script = g_strdup_printf("print(text_of(%s))", expression);
    prints(script, expected);
}

static void gives_ids(const char *expression, const char *expected)
{
    g_autofree char *script =
        g_strdup_printf("print(table.concat(%s:column 'id', ' '))", expression);
    prints(script, expected);
}

static void fails(const char *script, const char *fragment)
{
    g_autoptr(RouxError) error = NULL;
    g_assert_null(script_run(settings, 0, script, &error));
    g_assert_cmpstr(roux_error_root(error)->file, ==, "test.lua");
    assert_error(&error, error->code, fragment);
}

static void test_reading(void)
{
    prints("print(#sales, table.concat(sales.columns, ','), sales[4].id, sales[5], sales[0])",
           "4\tid,shop,day,amount\t4\tnil\tnil");
    prints("for i, row in sales:head(3):rows() do print(i, row.SHOP, row[3], row.amount) end",
           "1\tb\t2026-01-02\t0.1\n2\ta\t2026-01-01\tnil\n3\tnil\tnil\t5.0");
    prints("local shop = sales:column 'shop' print(#shop, shop[3] == null)", "4\ttrue");
    prints("local last = sales:schema()[4] print(last.name, last.type)", "amount\tdecimal(8,2)");
    prints("print(sales:select('id', 'shop'):head(2))", "id  shop\n--  ----\n 1  b\n 2  a");
    prints("local rows = {} for i = 1, 51 do rows[i] = { n = i } end "
           "print(tostring(frame(rows)):match '[^\\n]*\\n[^\\n]*$')",
           "50\n(the first 50 of 51 rows)");

    fails("print(sales[1].amuont)", "Did you mean \"amount\"?");
    fails("sales:column 'amuont'", "Did you mean \"amount\"?");
    fails("sales:fitler()", "Did you mean \"filter\"?");
    fails("for row in sales:rows() do print(row.id) end", "for _, row in frame:rows()");
    fails("sales.head(1)", "with a colon");
    fails("from 'a:integer|a:text\\n'", "two columns are named \"a\"");
}

static void test_values(void)
{
    prints("print(table.unpack(from('b:boolean|d:double|t:timestamp|z:timestamptz|x:blob\\n"
           "false|0.5|2026-01-31 08:00:00|2026-01-31 09:00:00+01:00|\\\\x6869\\n')[1], 1, 5))",
           "false\t0.5\t2026-01-31 08:00:00\t2026-01-31 08:00:00+00:00\thi");

    static const char *const decimals[][2] = {
        {"'n:decimal(38,0)\\n9223372036854775807\\n'", "integer"},
        {"'n:decimal(38,0)\\n9223372036854775808\\n'", "string"},
        {"'n:decimal(38,2)\\n1234567890123.45\\n'", "float"},
        {"'n:decimal(38,2)\\n12345678901234.56\\n'", "string"},
        {"'n:decimal(38,2)\\n12345678901234.56\\n', true", "string"},
        {"'n:decimal(38,20)\\n0.33333333333333333333\\n'", "string"},
        {"'n:decimal(38,20)\\n0.33333333333333333333\\n', true", "float"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(decimals); i++) {
        g_autofree char *script = g_strdup_printf(
            "local n = from(%s)[1].n print(math.type(n) or type(n))", decimals[i][0]);
        prints(script, decimals[i][1]);
    }
}

static void test_streaming(void)
{
    prints(
        "local kept = {} for row in stream 'a:integer\\n1\\nNULL\\n' do kept[#kept + 1] = row end "
        "print(#kept, kept[1].a, kept[2].a)",
        "2\t1\tnil");
    fails("local step, _, _, closer = stream 'a:integer\\n1\\n2\\n' "
          "for _ in step, nil, nil, closer do break end step()",
          "no longer open");
}

static void test_construct(void)
{
    gives("frame { columns = { 'a', 'b', 'c', 'd' }, rows = { { 1, 'x', true }, { 2.5, null } } }",
          "a:double|b:text|c:boolean|d:text\n1.0|x|true|NULL\n2.5|NULL|NULL|NULL");
    gives("frame { { b = 1 }, { a = 'x' } }", "a:text|b:integer\nNULL|1\nx|NULL");
    gives("frame { columns = { { 'day', 'date' }, { name = 'n', type = 'decimal(4,1)' }, 'x' },"
          "        types = { x = 'blob' }, rows = { { '2026-01-31', 2, '\\xff' } } }",
          "day:date|n:decimal(4,1)|x:blob\n2026-01-31|2.0|\\xff");
    gives("frame { columns = shops:schema() }", "shop:text|id:integer");
    gives("frame { sales[2] }",
          "id:integer|shop:text|day:date|amount:decimal(8,2)\n2|a|2026-01-01|NULL");

    fails("frame { colums = {} }", "Did you mean \"columns\"?");
    fails("frame {}", "at least one column");
    fails("frame { { 1, 2 } }", "row 1 does not name its columns");
    fails("frame { columns = { 1 } }", "column 1 has no name");
    fails("frame { columns = { 'a' }, rows = { 1 } }", "a row is a table");
    fails("frame { columns = { 'a' }, rows = { { 1, 2 } } }", "at position 2");
    fails("frame { columns = { 'a' }, rows = { { 1, a = 2 } } }", "two values for column \"a\"");
    fails("frame { columns = { 'name' }, rows = { { nmae = 1 } } }", "Did you mean \"name\"?");
    fails("frame { { a = 1 }, { a = 'x' } }", "column \"a\", row 2: a string stands among numbers");
    fails("frame { { a = 0.5 }, { a = math.maxinteger } }", "does not fit the type double");
    fails("frame { { a = {} } }", "a table is not a value");
    fails("frame { { a = '\\xff' } }", "not UTF-8");
    fails("frame { rows = { { a = 2.5 } }, types = { a = 'integer' } }", "does not fit");
}

static void test_select_head_filter(void)
{
    gives("sales:select('day', { 'ID' }):head(1)", "day:date|id:integer\n2026-01-02|1");
    gives_ids("sales:head(99)", "1 2 3 4");
    gives_ids("sales:filter(function(row, i) return row.shop == 'b' or i == 2 end)", "1 2 4");
    gives("sales:filter(function() return null end):select 'day'", "day:date");
    fails("sales:select('id', 'id')", "named twice");
    fails("sales:select { key = 'id' }", "only a list of names");
    fails("sales:select()", "at least one column");
    fails("sales:head(-1)", "cannot be negative");
}

static void test_with_column(void)
{
    gives("shops:head(2):with_column('n', function(row) return row.id / 2 end)"
          ":with_column('id', { 'x', null }):with_column('day', '2026-01-31', 'date')",
          "shop:text|id:text|n:double|day:date\nb|x|3.5|2026-01-31\nNULL|NULL|4.0|2026-01-31");
    gives("sales:head(1):select('day', 'amount'):with_column('day', '2027-01-01')"
          ":with_column('amount', 2.5)",
          "day:date|amount:decimal(8,2)\n2027-01-01|2.50");
    gives("sales:head(1):select('day', 'amount'):with_column('day', 'soon')"
          ":with_column('amount', 0.125)",
          "day:text|amount:double\nsoon|0.125");
    fails("sales:with_column('n', { 1 })", "has 4 rows, but the list has 1");
    fails("sales:with_column('n', 1, 'intger')", "Did you mean \"integer\"?");
}

static void test_names_that_are_not_utf8(void)
{
    const char *fault = "a column's name is not UTF-8 text";
    fails("frame { columns = { 'caf\\xe9' } }", fault);
    fails("frame { { ['caf\\xe9'] = 1 } }", fault);
    fails("sales:with_column('caf\\xe9', 1)", fault);
    fails("sales:group_by('shop', { ['caf\\xe9'] = 'count' })", fault);

    /* Another program's table may have such a name, which no other may be taken for. */
    gives("from('caf\\xe9:integer\\n1\\n'):select('caf\\xe9')", "caf\xe9:integer\n1");
    fails("from('caf\\xe9:integer\\n1\\n'):select('caf\\xe8')", "there is no column");
}

static void test_sort(void)
{
    static const char *const by_shop_descending[] = {
        "sales:sort '-shop'",
        "sales:sort 'shop DESC'",
        "sales:sort('shop', 'desc')",
        "sales:sort('shop', { descending = true })",
        "sales:sort { 'shop', desc = true }",
        "sales:sort { { 'shop', 'desc' }, 'id' }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(by_shop_descending); i++)
        gives_ids(by_shop_descending[i], "1 4 2 3");
    gives_ids("sales:sort('day', '-id')", "4 2 1 3");
    gives_ids("sales:sort({ 'shop', 'id' }, 'desc')", "4 1 2 3");
    gives_ids("sales:sort 'amount'", "1 4 3 2");
    gives_ids("sales:sort(function(a, b) return a.id % 2 < b.id % 2 end)", "2 4 1 3");
    gives_ids(
        "frame { { id = 1, a = 0, desc = 2 }, { id = 2, a = 0, desc = 1 } }:sort('a', 'desc')",
        "2 1");
    fails("sales:sort()", "at least one column");
    fails("sales:sort('id', true)", "cannot sort by a boolean");
    fails("sales:sort('id', { reverse = true })", "no option of sort \"reverse\"");
    fails("sales:sort(function(row) return row.id end)", "must return true or false");
}

static void test_group_by(void)
{
    gives("sales:group_by('shop', { n = 'count', paid = 'COUNT(amount)', amount = 'sum',"
          "  first = { 'min', 'day' }, mean = { avg = 'id' }, top = 'max(\"id\")',"
          "  ids = function(group) return table.concat(group:column 'id', '+') end })",
          "shop:text|amount:decimal(15,2)|first:date|ids:text|mean:double|n:integer|paid:integer|"
          "top:integer\nb|0.30|2026-01-01|1+4|2.5|2|2|4\na|NULL|2026-01-01|2|2.0|1|0|2\n"
          "NULL|5.00|NULL|3|3.0|1|1|3");
    gives("shops:group_by { 'shop' }", "shop:text\nb\nNULL\nc");
    gives("shops:head(0):group_by { n = 'count(*)', id = 'sum' }", "id:integer|n:integer\nNULL|0");
    gives("from('n:decimal(20,2)\\n-999999999999999999.99\\n-0.02\\n'):group_by { n = 'sum' }",
          "n:decimal(38,2)\n-1000000000000000000.01");
    gives("from('x:double\\n0.0\\n-0.0\\nNaN\\nNaN\\n'):group_by('x', { n = 'count' })",
          "x:double|n:integer\n0.0|2\nNaN|2");

    fails("frame { { n = math.maxinteger }, { n = 1 } }:group_by { n = 'sum' }", "too large");
    fails("sales:group_by { shop = 'sum' }", "cannot add up \"shop\", which is text");
    fails("sales:group_by { n = 'summ(id)' }", "Did you mean \"sum\"?");
    fails("sales:group_by { n = 'sum(*)' }", "only count works without a column");
    fails("sales:group_by { n = 1 }", "\"n\" is not an aggregate");
    fails("sales:group_by()", "needs a column or an aggregate");
}

static void test_join(void)
{
    gives("sales:select('id', 'shop'):join(shops, 'shop')",
          "id:integer|shop:text|id_right:integer\n1|b|7\n1|b|9\n4|b|7\n4|b|9");
    gives_ids("sales:join(shops, { 'shop' }, 'left')", "1 1 2 3 4 4");
    gives_ids("sales:join(shops, 'shop', { how = 'left' })", "1 1 2 3 4 4");
    gives_ids("sales:join(shops, { on = 'shop', how = 'left' })", "1 1 2 3 4 4");
    gives_ids("sales:join(frame { { at = '2026-01-01', n = 4.0 } }, { day = 'at', id = 'n' })",
              "4");
    gives_ids("sales:join(frame { columns = { 'id' } }, 'id', 'left')", "1 2 3 4");
    gives("frame { { id = 3 }, { id = 9 } }:join(sales:select('id', 'amount'), 'id', 'left')",
          "id:integer|amount:decimal(8,2)\n3|5.00\n9|NULL");

    fails("sales:join(shops)", "needs the columns to match");
    fails("sales:join(shops, 'shop', 'outer')", "no kind of join \"outer\"");
    fails("sales:join(shops, { shop = 'id' })", "which is text, to \"id\", which is integer");
}

/* Each operation against the same thing done naively in Lua. */
static void test_against_plain_lua(void)
{
    prints(
        "for seed = 1, 40 do math.randomseed(seed)\n"
        "  local rows = {}\n"
        "  for i = 1, math.random(0, 80) do\n"
        "    rows[i] = { id = i, k = math.random(4) > 1 and ('k'):rep(math.random(0, 9)) or nil }\n"
        "  end\n"
        "  local f = frame { columns = { 'id', { 'k', 'text' } }, rows = rows,\n"
        "                    types = { id = 'integer' } }\n"
        "  local pairs_found, sums, order = {}, {}, {}\n"
        "  for _, a in ipairs(rows) do\n"
        "    local k = a.k or null\n"
        "    if not sums[k] then order[#order + 1] = k end\n"
        "    sums[k] = (sums[k] or 0) + a.id\n"
        "    for _, b in ipairs(rows) do\n"
        "      if a.k and a.k == b.k then pairs_found[#pairs_found + 1] = { a.id, b.id } end\n"
        "    end\n"
        "  end\n"
        "  local joined, groups = f:join(f, 'k'), f:group_by('k', { id = 'sum' })\n"
        "  assert(#joined == #pairs_found and #groups == #order)\n"
        "  for i, row in joined:rows() do\n"
        "    assert(row.id == pairs_found[i][1] and row.id_right == pairs_found[i][2])\n"
        "  end\n"
        "  for i, row in groups:rows() do\n"
        "    assert((row.k or null) == order[i] and row.id == sums[order[i]])\n"
        "  end\n"
        "  table.sort(rows, function(a, b)\n"
        "    if a.k == b.k then return a.id < b.id end\n"
        "    return (a.k or 'z') < (b.k or 'z')\n"
        "  end)\n"
        "  for i, row in f:sort('k'):rows() do assert(row.id == rows[i].id) end\n"
        "end print 'same'",
        "same");
}

static void test_limits(void)
{
    RouxSandboxSettings small = {.set_up = set_up, .max_mb = 1};
    assert_script_fails(small,
                        "local f = from('n:integer\\n' .. ('1\\n'):rep(9000)) f:join(f, 'n')",
                        ROUX_ERROR_LIMIT, "1 MB");
    /* 0.6 MB would fit, but not twice. */
    assert_script_fails(small, "from('n:integer\\n' .. ('1\\n'):rep(75000))", ROUX_ERROR_LIMIT,
                        "1 MB");
    assert_script_prints(small,
                         "local f = from('n:integer\\n' .. ('1\\n'):rep(9000)) "
                         "for _ = 1, 50 do f = f:head(1e9) end print(#f)",
                         "9000");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/frame/reading", test_reading);
    g_test_add_func("/frame/values", test_values);
    g_test_add_func("/frame/streaming", test_streaming);
    g_test_add_func("/frame/construct", test_construct);
    g_test_add_func("/frame/select-head-filter", test_select_head_filter);
    g_test_add_func("/frame/with-column", test_with_column);
    g_test_add_func("/frame/names-that-are-not-utf8", test_names_that_are_not_utf8);
    g_test_add_func("/frame/sort", test_sort);
    g_test_add_func("/frame/group-by", test_group_by);
    g_test_add_func("/frame/join", test_join);
    g_test_add_func("/frame/against-plain-lua", test_against_plain_lua);
    g_test_add_func("/frame/limits", test_limits);
    return g_test_run();
}
