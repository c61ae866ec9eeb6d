variables { sweep = false }
connection "shop" { url = "sqlite:shop.db" }
dataset "orders" { connection = "shop" }
recipe.sync "copy" { input = "orders", write = "merge", key = { "shop", "id" }, cursor = "changed",
                     lookback = "1 day", delete_missing = vars.sweep,
                     checks = { check.range { "n", min = 0 }, check.unique "n" } }
recipe.sql "total" { query = "SELECT sum(n) AS n FROM copy" }
