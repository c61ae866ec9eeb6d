variables { least = 1, unused = 1 }

dataset "raw" { file = "sales.csv" }
recipe.prepare "sales" { input = "raw" }
recipe.sql "big" { script = "big.sql", description = "first" }
recipe.lua "doubled" { inputs = { "big" }, script = "doubled.lua" }
recipe.sql "dated" { query = "SELECT :today AS d" }
