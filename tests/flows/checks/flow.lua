dataset "orders_file" { file = "orders.csv" }
dataset "customers_file" { file = "customers.csv" }
dataset "export" { file = "export.csv" }

recipe.sync "orders" { input = "orders_file", checks = {
  check.not_null { "id", "placed" },
  check.unique "id",
  check.accepted_values { "status", values = { "open", "it's paid" } },
  check.range { "amount", min = 0, max = 99.5 },
  check.relationship { "customer", to = "customers", column = "id" },
  check.row_count { min = 2, max = 5 },
  check.freshness { "placed", max_age = "2 days" },
  check.volume { tolerance = 0.5 },
  check.sql { "SELECT id FROM orders WHERE status = 'open' AND amount > 50", name = "large and open",
              severity = "warn" },
} }
recipe.sync "customers" { input = "customers_file" }
recipe.sync "export" { input = "orders", checks = { check.unique "status" } }
recipe.sql "open_ones" { query = "SELECT * FROM orders WHERE status = 'open'", write = "view",
                         checks = { check.row_count { max = 1 } } }
