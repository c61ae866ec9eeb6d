variables { most = 100, how = "append" }
dataset "clicks" { table = "clicks" }
recipe.sql "log" { query = "SELECT * FROM clicks", write = vars.how, cursor = vars.how == "append" and "id" or nil }
recipe.sql "counts" {
  query = "SELECT :today AS day", write = "append", checks = { check.row_count { max = vars.most } },
}
recipe.lua "scripted" { script = "scripted.lua", inputs = { "clicks" }, write = "append", cursor = "id" }
