dataset "raw" { file = "parts_*.csv", types = { weight = "integer" }, max_rejects = 2 }
recipe.prepare "parts" { input = "raw" }
