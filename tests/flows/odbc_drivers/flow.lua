recipe.sql "parts" { query = "SELECT " .. env("COLUMNS_SQL", "1 AS id") }
