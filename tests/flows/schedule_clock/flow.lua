variables { cron = "30 2 * * *", zone = "Europe/Berlin", catch_up = "all", label = "plain" }

recipe.sql "stamp" { query = "SELECT :today AS day, :label AS label" }
recipe.sql "unscheduled" { query = "SELECT 1 AS n" }

schedule "nightly" { cron = vars.cron, zone = vars.zone, catch_up = vars.catch_up, build = "stamp" }
