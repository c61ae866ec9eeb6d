recipe.sql "a" { query = "SELECT 1 AS id, 2 AS n" }
recipe.sql "v" { query = "SELECT 3 AS n", write = "view" }
dataset "f" { file = "f.csv" }
recipe.sql "f" { query = "SELECT 4 AS n" }
