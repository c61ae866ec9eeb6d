variables { n = 1 }
dataset "sales" { file = "sales.csv" }
recipe.pivot "wide" { input = "sales", rows = "shop", on = "item", cells = "SUM(n) AS n" }
