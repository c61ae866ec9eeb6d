connection "live" { url = "events:store" }

dataset "log" { file = "app.log" }
recipe.events "hits" {
  input = "log",
  retain = "30d",
  thin = { after = "7d", sample = 4, keep = "status >= 500" },
  checks = { check.not_null "status" },
}
recipe.sql "total" { query = "SELECT count(*) AS n FROM hits" }

dataset "pushed" { connection = "live" }
recipe.sql "pushed_total" { query = "SELECT count(*) AS n FROM pushed" }
