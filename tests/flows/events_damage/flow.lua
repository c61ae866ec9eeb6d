connection "events" { url = "events:store" }
