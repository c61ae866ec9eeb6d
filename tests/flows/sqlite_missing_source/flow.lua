connection "s" { url = "sqlite:typo.db" }
dataset "t" { connection = "s" }
recipe.sync "copied" { input = "t" }
recipe.sql "queried" { query = "SELECT * FROM t" }
recipe.prepare "prepared" { input = "t", steps = { step.filter "n > 0" } }
recipe.pivot "pivoted" { input = "t", rows = { "n" }, on = "n", cells = { "COUNT(*) AS c" } }
recipe.lua "scripted" { script = "read.lua" }
