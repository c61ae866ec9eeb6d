variables { secret = env "NOT_SET" }
recipe.sql "orders" { query = "SELECT 1 AS id" }
