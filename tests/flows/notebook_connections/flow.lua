connection "shop" { url = "sqlite:shop.db" }

dataset "rates" { file = "rates.csv" }
recipe.sql "orders" {
  connection = "shop",
  query = "SELECT 1 AS customer, 2.5 AS amount, '2026-01-02' AS day UNION ALL SELECT 1, 4, NULL",
  types = { amount = "decimal(8,2)", day = "date" },
}
recipe.sql "customers" { query = "SELECT 1 AS id, 'Ada' AS name" }
