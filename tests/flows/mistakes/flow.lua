dataset "raw" { file = "sales.csv" }
recipe.prepare "sales" { input = "raw" }

recipe.sql "bad_column" { query = [[
  SELECT shop,
         SUM("amuont") AS total
  FROM sales GROUP BY shop
]] }
recipe.sql "bad_dataset" { query = "SELECT * FROM salse" }
recipe.sql "bad_syntax" { script = "bad_syntax.sql" }
recipe.lua "bad_lua" { inputs = { "sales" }, script = "bad_lua.lua" }
recipe.lua "bad_sql_in_lua" { inputs = { "sales" }, script = "bad_sql.lua" }
recipe.pivot "bad_pivot" {
  input = "sales",
  on = "shpo",
  cells = { "SUM(amount) AS total" },
}
recipe.sql "bad_index" { query = "SELECT * FROM sales", indexes = { { "amonut" } } }
recipe.sql "bad_type" { query = "SELECT * FROM sales", types = { amonut = "double" } }
