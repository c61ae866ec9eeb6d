connection "scratch" { url = "sqlite:scratch.db" }
connection "archive" { url = "sqlite:archive.db", read_only = true }
connection "shop" { url = env "SHOP_URL" }
recipe.sql "one" { query = "SELECT 1 AS n" }
