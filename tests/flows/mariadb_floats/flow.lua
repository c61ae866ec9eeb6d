dataset "places" { table = "places" }
