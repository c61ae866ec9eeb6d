connection "live" { url = "events:store" }
dataset "orders" {}
recipe.events "sales" { input = "orders", cursor = "made", time = "made" }
