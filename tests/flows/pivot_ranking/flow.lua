variables { top = 3 }
dataset "votes" { file = "votes.csv" }
recipe.sync "kept" { input = "votes" }
recipe.sql "nothing" { query = "SELECT * FROM kept WHERE n < 0" }

local function pivot(name, options)
  options.input = options.input or "kept"
  options.rows, options.on, options.cells = "town", "pick", "SUM(n) AS n"
  recipe.pivot(name)(options)
end

pivot("best", { top = vars.top, rank_by = "SUM(n)", other = true })
pivot("commonest", {})
pivot("least", { top = 2, rank_by = "SUM(n) ASC" })
pivot("listed", { values = { "c", "absent" }, other = true })
pivot("only_null", { top = 1, rank_by = "SUM(n)", other = true })
pivot("empty", { input = "nothing", top = 3, totals = "COUNT(*) AS votes" })
