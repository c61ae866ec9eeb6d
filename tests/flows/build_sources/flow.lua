dataset "watched" { table = "theirs", version = "SELECT count(*), max(n) FROM watched" }
dataset "unwatched" { table = "others" }

recipe.sync "a" { input = "watched" }
recipe.sync "b" { input = "unwatched" }
recipe.sql "c" { query = "SELECT n FROM others" }
recipe.sql "d" { query = "SELECT 1 AS n", always = true }
recipe.sql "e" { query = "SELECT 1 AS n", outputs = { "precious" } }
