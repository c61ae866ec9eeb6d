variables { checks = "none" }
dataset "sales" { table = "sales", version = "SELECT COUNT(*) FROM sales" }
recipe.sql "daily" {
  partition = { column = "day", by = "day", since = "2026-01-11" },
  query = [[SELECT day, SUM(n) AS total FROM sales
            WHERE day >= :partition_start AND day < :partition_end GROUP BY day]],
  checks = vars.checks == "none" and { check.range { "total", max = 100 } } or {
    check.sql "SELECT 1 WHERE (SELECT SUM(total) FROM daily) <> (SELECT SUM(n) FROM sales)" },
}
