recipe.sql "a" { query = "SELECT 1 AS n, 2 AS valid_to",
  write = "replace",
}
