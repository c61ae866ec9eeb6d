variables { on = "item" }
dataset "sales" { file = "sales.csv", types = { n = "integer" } }
recipe.pivot "wide" {
  input = "sales", on = vars.on, top = 2, rank_by = "SUM(n)", cells = "SUM(n) AS n",
  other = true, pin = true,
}
