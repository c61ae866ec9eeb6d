dataset "sales" { file = "sales.csv" }

local cells = {
  "SUM(units) AS u", "SUM(kg) AS k", "MAX(kg) AS m", "COUNT(*) AS c", "SUM(kg) / SUM(units) AS r",
}
recipe.pivot "blank" { input = "sales", on = "item", values = { "jam" }, cells = cells }
recipe.pivot "filled" { input = "sales", on = "item", values = { "jam" }, cells = cells, fill = 0 }
recipe.pivot "ranked" {
  input = "sales", rows = "shop", on = "item", top = 2, rank_by = "SUM(units)",
  totals = { "COUNT(*) AS n", "SUM(units) AS total" }, cells = "AVG(units) AS u",
}
