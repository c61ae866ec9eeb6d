dataset "a" { file = "a.csv" }
