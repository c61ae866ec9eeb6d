dataset "sales" { file = "sales.csv" }
for name, zone in pairs { west = "America/New_York", level = "Europe/London" } do
  recipe.sql(name) {
    partition = { column = "day", by = "day", since = "2026-01-12", zone = zone, follows = { sales = "day" } },
    query = [[SELECT :partition_date AS day, SUM(n) AS n FROM sales
              WHERE day >= :partition_start AND day < :partition_end]],
  }
end
