variables { columns = "SUM(n) AS total", since = "2026-01-11", most = 1000 }
dataset "sales_file" { file = "sales.csv" }
recipe.sync "sales" { input = "sales_file" }
recipe.sql "daily" {
  partition = { column = "day", by = "day", since = vars.since },
  query = "SELECT day, " .. vars.columns .. [[ FROM sales
           WHERE day >= :partition_start AND day < :partition_end GROUP BY day]],
  checks = { check.sql("SELECT * FROM daily WHERE total > " .. vars.most), check.row_count { min = 2 } },
}
recipe.sync "monthly" { input = "sales", partition = { column = "day", by = "month", since = "2025-12" } }
recipe.sql "leaky" { query = "SELECT day FROM sales WHERE day >= :partition_start", protected = true,
                     partition = { column = "day", by = "day", since = "2026-01-11" } }
