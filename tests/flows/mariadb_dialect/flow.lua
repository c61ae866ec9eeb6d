dataset "units_file" { file = "units.csv" }
recipe.sync "units" { input = "units_file", indexes = { { "Unit Name", "n" } } }
recipe.sql "exact" { query = [[
  SELECT "Unit Name" || '\' AS unit, SUM(n) AS total # it's "a comment" FROM nowhere
  FROM `units` GROUP BY "Unit Name"]] }

dataset "theirs" { table = "theirs" }
recipe.pivot "by_unit" { input = "theirs", rows = { "site" }, on = "unit", cells = { "SUM(n) AS n" } }

dataset "odd" { table = "odd" }
connection "local" { url = "sqlite:local.db" }
recipe.sync "copied" { input = "exact", connection = "local" }
