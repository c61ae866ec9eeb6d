dataset "readings" { file = "readings.csv", types = { price = "decimal(6,2)" } }

for _, column in ipairs { "level", "ratio", "price", "ok", "day", "at", "instant" } do
  recipe.pivot("by_" .. column) { input = "readings", on = column, cells = "SUM(id) AS s" }
end
recipe.pivot "listed_days" {
  input = "readings", on = "day", values = { "2026-01-02" }, cells = "SUM(id) AS s",
}
recipe.pivot "listed_prices" {
  input = "readings", on = "price", values = { 1.5, "0.1", 1.499 }, cells = "SUM(id) AS s",
}
