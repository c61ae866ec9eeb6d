recipe.sql "pg_class" { query = "SELECT 1 AS n" }
recipe.sql "pg_settings" { query = "SELECT pg_class.n + 1 AS n FROM pg_class", write = "view" }
dataset "exported" { file = "exported.csv" }
recipe.sync "exported" { input = "pg_settings" }
