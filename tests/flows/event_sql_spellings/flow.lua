connection "default" { url = "events:store" }
dataset "teams" { file = "teams.csv" }
