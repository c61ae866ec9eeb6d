variables { fail = false }

dataset "report" { file = "report.csv" }
recipe.lua "again" { script = "again.lua" }
recipe.lua "writers" { outputs = { "left_open", "scoped", "empty", "report" }, script = "writers.lua" }
