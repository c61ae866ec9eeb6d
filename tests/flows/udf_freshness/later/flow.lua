function string.tidy(text) -- luacheck: ignore 142
  return text:upper()
end

udf "tidy" { function(text) return text:tidy() end, args = { "text" }, returns = "text" }
udf "is_small" { function(n) return n < 9 end, args = { "integer" }, returns = "boolean" }

dataset "clicks" { file = "clicks.csv" }
recipe.sql "tidied" { query = "SELECT tidy('a') AS word" }
recipe.sql "logged" {
  query = "SELECT id FROM clicks", write = "append",
  checks = { check.sql "SELECT * FROM logged WHERE NOT is_small(id)" },
}
