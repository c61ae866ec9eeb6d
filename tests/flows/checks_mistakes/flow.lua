local checks = { check.not_null "n" }
recipe.sql "a" { query = "SELECT 1 AS n, 'x' AS s", checks = checks }
