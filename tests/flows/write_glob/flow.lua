dataset "plain_files" { file = "in/*.csv", max_rejects = 5 }
dataset "named_files" { file = "in/*.csv", max_rejects = 5, file_column = "source" }
recipe.sync "plain" { input = "plain_files", write = "append" }
recipe.prepare "named" { input = "named_files", write = "append", steps = { step.upper "code" } }
