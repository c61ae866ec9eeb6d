dataset "raw" { file = "raw.csv" }
recipe.sync "partly" { input = "raw", types = { id = "integer" } }
recipe.sync "wholly" { input = "raw", types = { id = "integer", name = "text" } }
