connection "live" { url = "events:store" }
dataset "log" { file = "app.jsonl" }
dataset "orders" {}
