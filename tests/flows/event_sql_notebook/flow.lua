connection "logs" { url = "events:store" }
dataset "requests" { connection = "logs", table = "requests" }
dataset "teams" { file = "teams.csv" }
recipe.sql "total" { query = "SELECT sum(ms) AS ms FROM requests" }

role "support" { read = { "teams", requests = { "time", "country", "ms" } } }
role "guest" { read = { "teams" } }
