udf "hops" { source = "numbers.c", args = { "integer" }, returns = "integer" }
udf "midway" { source = "numbers.c", export = "mean", args = { "double", "double" }, returns = "double" }
udf "answer" { function() return 42 end, returns = "integer" }
udf "is_missing" { lua = function(x) return x == nil end, args = "text", returns = "boolean", takes_null = true }

for name, type in pairs {
  boolean = "boolean", date = "date", timestamp = "timestamp", timestamptz = "timestamptz",
  decimal = "decimal(10,2)", text = "text", blob = "blob",
} do
  udf("same_" .. name) { function(x) return x end, args = { type }, returns = type }
end

dataset "raw" { file = "sales.csv", types = { price = "decimal(10,2)" } }

recipe.prepare "sales" {
  input = "raw",
  steps = { step.filter "hops(id) < 200", step.formula { hops = "hops(id)", due = "same_date(day)" } },
  checks = { check.sql "SELECT * FROM sales WHERE hops <> hops(id)" },
}

recipe.sql "typed" { query = [[
  SELECT same_boolean(paid) AS paid, same_date(day) day, same_timestamp(at) AS at,
    same_timestamptz(at) AS instant, same_decimal(price) AS price, same_text(shop) AS shop,
    same_blob(CAST(shop AS BLOB)) AS bytes, same_date(NULL) AS never
  FROM sales
]] }

recipe.pivot "by_paid" { input = "sales", on = "paid", cells = { "SUM(hops(id)) AS hops" } }
recipe.lua "scripted" { inputs = { "sales" }, script = "scripted.lua" }
