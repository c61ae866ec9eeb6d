dataset "source" { table = "source" }
recipe.sync "merged" { input = "source", write = "merge", key = "id", cursor = "changed", delete_missing = true }
recipe.sync "whole" { input = "source" }
for _, input in ipairs { "merged", "whole", "source" } do
  recipe.sql("of_" .. input) {
    partition = { column = "day", by = "day", since = "2026-01-10", follows = { [input] = "day" } },
    query = "SELECT day, COUNT(*) AS n FROM " .. input
      .. " WHERE day >= :partition_start AND day < :partition_end GROUP BY day",
  }
end
recipe.sql "monthly" {
  partition = { column = "month", by = "month", since = "2025-12-01", follows = { of_merged = "day" } },
  query = [[SELECT :partition_start AS month, COUNT(*) AS days FROM of_merged
            WHERE day >= :partition_start AND day < :partition_end]],
}
