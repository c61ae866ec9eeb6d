-- A nightly pipeline: each evening a shop drops a file of the orders that were placed or changed.

dataset "drops" { file = "drops/*.csv", file_column = "drop", types = { amount = "decimal(10,2)" } }
dataset "customers_file" { file = "customers.csv" }
dataset "report" { file = "out/daily_revenue.csv" }

recipe.sync "customers" {
  description = "Each customer's region, as it has been over time",
  input = "customers_file", write = "history", key = { "id" }, delete_missing = true,
}

recipe.sync "changes" {
  description = "Every line of every drop",
  input = "drops", write = "append",
  checks = { check.not_null { "id", "day", "updated_at" } },
}

recipe.sql "orders" {
  description = "The latest state of each order",
  query = "SELECT id, day, customer_id, status, amount, updated_at FROM changes",
  write = "merge", key = { "id" }, cursor = "updated_at", lookback = "3 days",
  indexes = { { "day" } },
  checks = {
    check.accepted_values { "status", values = { "placed", "paid", "cancelled" } },
    check.range { "amount", min = 0 },
    check.relationship { "customer_id", to = "customers", column = "id" },
    check.freshness { "updated_at", max_age = "3 days", severity = "warn" },
  },
  retries = 2,
}

recipe.sql "daily_revenue" {
  partition = { column = "day", by = "day", since = "2026-01-10", follows = { orders = "day" } },
  query = [[SELECT day, COUNT(*) AS orders, SUM(amount) AS revenue FROM orders
            WHERE status <> 'cancelled' AND day >= :partition_start AND day < :partition_end
            GROUP BY day]],
  types = { revenue = "decimal(12,2)" },
}

recipe.sql "report" { query = "SELECT * FROM daily_revenue ORDER BY day" }

schedule "nightly" {
  cron = "30 2 * * *", zone = "Europe/Berlin", build = { "report" },
  on_failure = { command = { "sh", "-c", "cat >> alerts.jsonl" } },
}
