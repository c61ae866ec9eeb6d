dataset "drops" { file = "*.csv", file_column = "source" }
recipe.sql "rows" { query = "SELECT day, n / 2 AS half, upper(source) AS source FROM drops", write = "append" }
