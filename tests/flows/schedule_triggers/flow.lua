dataset "drop" { file = "drop/*.csv" }
dataset "live" { table = "live", version = "SELECT count(*) FROM live" }

recipe.sync "loaded" { input = "drop" }
recipe.sql "seed" { query = "SELECT 1 AS one" }
recipe.sql "counted" { query = "SELECT count(*) AS n FROM seed, live" }
recipe.sql "stamp" { query = "SELECT :today AS day", tags = "dated" }
recipe.sql "summary" { query = "SELECT day FROM stamp" }

schedule "report" { after = { "nightly", "files" }, build = "summary" }
schedule "nightly" { cron = "@daily", catch_up = "all", tags = "dated", description = "Stamps the day" }
schedule "files" { on_change = "drop", build = "drop", downstream = true }
schedule "tables" { on_change = "live", build = "counted", on_failure = { url = env "ALERT_URL" } }
