dataset "file" { file = "in.csv" }
recipe.sync "days" { input = "file", write = "append", cursor = "day" }
