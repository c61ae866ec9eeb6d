dataset "drops" { file = "drop*.csv", types = { amt = "double" } }
recipe.sql "gathered" { query = "SELECT * FROM drops", write = "append" }

dataset "misfit" { file = "misfit.csv", types = { amt = "integer" } }
recipe.prepare "in_sql" { input = "misfit", steps = { step.filter "amt > 0" } }
recipe.prepare "lowered" { input = "misfit", steps = { step.lower "s" } }
recipe.prepare "in_lua" { input = "misfit", steps = { step.lua(function(row) return row end) } }

dataset "prices" { file = "prices.csv", types = { amt = "decimal(6,2)" } }
dataset "log" { file = "app.log" }
