dataset "source" { table = "source" }
recipe.sql "kept" { query = "SELECT * FROM source", write = "merge", key = "id" }
