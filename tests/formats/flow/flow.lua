-- A flow that leaves something of every kind that Roux stores.
variables { least = 5 }

-- The ledger. These are built on PostgreSQL too.

dataset "orders_file" { file = "orders.csv", types = { amount = "decimal(10,2)" } }
dataset "drops" { file = "drops/*.csv", file_column = "source" }

recipe.sync "orders" {
  input = "orders_file", write = "merge", key = "id", cursor = "changed", tags = "tables",
  checks = { check.unique "id", check.volume { tolerance = 1 }, check.range { "amount", max = 20, severity = "warn" } },
}
recipe.sync "versions" { input = "orders_file", write = "history", key = "id", cursor = "changed", tags = "tables" }
recipe.sync "deliveries" { input = "drops", write = "append", tags = "tables" }
recipe.sql "large" { query = "SELECT id, amount FROM orders WHERE amount > 10", write = "view", tags = "tables" }
recipe.sql "daily" {
  partition = { column = "day", by = "day", since = "2026-01-11", follows = { orders = "day" } },
  query = [[SELECT day, count(*) AS n FROM orders
            WHERE day >= :partition_start AND day < :partition_end GROUP BY day]],
  tags = "tables",
}
recipe.pivot "by_shop" {
  input = "orders", on = "shop", top = 1, pin = true, cells = "count(*) AS n", other = true, tags = "tables",
}

-- The ledger of a file, with code and a variable in its fingerprint.

udf "twice" { args = "integer", returns = "integer", lua = function(n) return 2 * n end }
dataset "report" { file = "out/report.csv" }
recipe.sql "report" { query = "SELECT id, twice(id) AS doubled FROM orders WHERE amount >= :least ORDER BY id" }

-- Snapshots, users and the scheduler.

recipe.notebook "summary" { notebook = "summary.md" }
role "analyst" { read = { "orders" }, can = "ingest" }

schedule "noon" { cron = "0 12 * * *", build = "report" }
schedule "afterwards" { after = "noon", build = "summary" }
schedule "watching" { on_change = "drops", build = "deliveries" }
alert "many_orders" {
  query = "SELECT count(*) FROM orders", above = 3, notify = { command = { "sh", "-c", "cat >>pages.jsonl" } },
}

-- Events. The tables "samples", "tailed" and "posted" come from commands.

connection "live" { url = "events:store" }
dataset "access_log" { file = "access.log" }
recipe.events "requests" {
  input = "access_log", retain = "7d", archive = { table = "old_requests" }, thin = { after = "3d", sample = 2 },
}
recipe.events "changes" { input = "orders", cursor = "changed", time = "changed" }
