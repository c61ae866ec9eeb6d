variables { columns = "1 AS id, 'a' AS name" }
connection "default" { url = env "WAREHOUSE_URL" }
recipe.sql "parts" { query = "SELECT " .. vars.columns, indexes = { { "id" } } }
recipe.sql "names" { query = "SELECT * FROM parts", write = "view" }
