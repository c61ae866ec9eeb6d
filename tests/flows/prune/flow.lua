recipe.sql "kept" { query = "SELECT 1 AS n" }
recipe.sql "old" { query = "SELECT 2 AS n", indexes = { "n" } }
recipe.sql "old_view" { query = "SELECT * FROM old", write = "view" }
recipe.sql "used" { query = "SELECT 3 AS n" }
recipe.sql "taken" { query = "SELECT 4 AS n" }
recipe.sql "now_a_source" { query = "SELECT 5 AS n" }
