recipe.sql "appended" { query = "SELECT 1 AS n", write = "append" }
recipe.sql "versions" { query = "SELECT 1 AS n", write = "history", key = "n" }
recipe.sql "merged" { query = "SELECT 1 AS n", write = "merge", key = "n" }
recipe.sql "daily" { query = "SELECT :partition_start AS day",
                     partition = { column = "day", by = "day", since = "2026-01-14" } }
recipe.sql "checked" { query = "SELECT 1 AS \"Id\"", checks = { check.not_null "Id", check.unique "id" } }
