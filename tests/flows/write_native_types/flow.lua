dataset "source" { table = "source" }
recipe.sql "merged" { query = "SELECT * FROM source", write = "merge", key = "id" }
recipe.sql "appended" { query = "SELECT r FROM source", write = "append", cursor = "r" }
