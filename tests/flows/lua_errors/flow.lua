variables { top_n = 5 }

recipe.sql "sales" { query = "SELECT 1 AS id, 10 AS amount UNION ALL SELECT 2, 20" }
recipe.sql "other" { query = "SELECT 1 AS id" }
recipe.lua "out" { inputs = { "sales" }, script = "out.lua" }
