dataset "source" { table = "source" }
recipe.sync "o" { input = "source", write = "merge", key = "id", cursor = "changed", delete_missing = true }
recipe.sync "kept" { input = "source", write = "merge", key = "id", cursor = "changed" }
