variables { least = 9 }
dataset "orders" { file = "orders.csv" }
recipe.sql "rates" { query = "SELECT 100 AS cents" }

local function pivot(name, cells, fill)
  recipe.pivot(name) {
    input = "orders", rows = "shop", on = "kind", values = { "web", "till" },
    cells = cells, fill = fill,
  }
end

local counted = {
  "CAST(AVG(amount) AS integer) AS mean", "COUNT(*) AS n", "COUNT(DISTINCT buyer) AS buyers",
}
pivot("unfilled", counted)
pivot("filled", counted, 0)
pivot("ratios", {
  "CAST(3 * SUM(amount) / SUM(items) AS integer) AS for_three",
  "CAST(SUM(items) -- a basket\n / COUNT(*) AS integer) AS size",
}, -1)
pivot("filtered", { "COUNT(*) FILTER (WHERE amount > :least OR buyer = 'cy') AS big" })
pivot("shares", { "CAST(35 * SUM(items) / SUM(SUM(items)) OVER () AS integer) AS of_35" })
pivot("nested", { "MAX(amount) * (SELECT MAX(cents) FROM rates) AS cents" })
pivot("texts", { "MAX(shop || ':' || buyer) AS last" }, "n/a")
