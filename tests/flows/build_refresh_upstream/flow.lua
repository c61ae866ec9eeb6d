connection "live" { url = "events:store" }
dataset "a" { file = "a.csv" }
dataset "log" { file = "app.log" }
recipe.sync "versions" { input = "a", write = "history", key = "id" }
recipe.sync "kept" { input = "a", write = "append", protected = true }
recipe.events "hits" { input = "log" }
recipe.sql "n_hits" { query = "SELECT count(*) AS n FROM hits" }
recipe.sql "report" { query = "SELECT count(*) AS n FROM versions, kept, n_hits", write = "append" }
