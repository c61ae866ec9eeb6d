dataset "people" { file = "people.csv" }
recipe.sync "by_cursor" { input = "people", write = "history", key = "id", cursor = "changed", delete_missing = true }
recipe.sql "by_clock" { query = "SELECT id, city FROM people", write = "history", key = "id",
                        checks = { check.unique { "id", "valid_from" } } }
