variables { top = 1 }
dataset "sales" { file = "sales.csv" }
recipe.pivot "wide" {
  input = "sales", rows = "shop", on = "item", top = vars.top, cells = "COUNT(*) AS n", other = true,
}
