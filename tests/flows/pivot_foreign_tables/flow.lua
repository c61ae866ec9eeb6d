variables { on = "unit", cell = "SUM(n) AS s" }
dataset "power" { table = "their_power" }
recipe.pivot "wide" { input = "power", on = vars.on, cells = vars.cell }
