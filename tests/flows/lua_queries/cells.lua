local roux = require "roux"
local sales = roux.dataset "sales"
local executor = roux.executor(sales)

print(sales.name, roux.json.encode(sales:schema()[3]), #roux.dataset("raw"):get_dataframe())
print(executor:query_to_df "SELECT id, day, amount FROM sales WHERE amount > :least ORDER BY id")

print("a parameter beats a variable", executor:query_value("SELECT :least", { least = 0.1 }))
print("NULL", executor:query_value("SELECT count(*) FROM sales WHERE :x IS NULL", { x = roux.null }))
print("no row", roux.executor():query_value "SELECT id FROM sales WHERE id < 0")
print("average", roux.executor("default"):query_value "SELECT avg(amount) FROM sales")
print("a list", executor:query_value(
  executor:format("SELECT sum(%I) FROM %I WHERE id IN (%L) AND 5 %% 2 = 1", "amount", sales, { 1, 3 })))

for row in executor:query_to_iter("SELECT * FROM sales WHERE day >= :day ORDER BY id", { day = "2026-01-02" }) do
  print("inside a loop", row.id, row.amount, executor:query_value("SELECT :id * 2", row))
  if row.id == 3 then break end
end

local around = {
  pre_queries = { "CREATE TEMP TABLE big AS SELECT id FROM sales WHERE amount > :least" },
  post_queries = "DROP TABLE big",
}
print("around", #executor:query_to_df("SELECT * FROM big", around))
print("around", executor:query_value("SELECT count(*) FROM big", { least = 20 }, around))
for row in executor:query_to_iter("SELECT max(id) FROM big", nil, around) do print("around", row[1]) end

print("caught", (pcall(executor.query_value, executor, "SELECT nonsense")))
executor:execute("CREATE TABLE audit (note text); INSERT INTO audit VALUES (:note)", { note = "it's; run" })

local long = ("x"):rep(70)
local wide = executor:query_to_df(executor:format("SELECT 1 AS %I, 2 AS %I", long .. "a", long .. "b"))
print("long names", #wide.columns)

local cells = {}
for _, row in sales:get_dataframe():sort("id"):rows() do
  cells[#cells + 1] = executor:format("MAX(CASE WHEN COALESCE(shop, '') = COALESCE(%L, '') THEN id END) AS %I",
    row.shop, row.shop or "none")
end
executor:exec_recipe_fragment("cells", executor:format("SELECT %s FROM sales", cells))
