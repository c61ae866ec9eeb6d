connection "live" { url = "events:store" }
