connection "logs" { url = "events:store" }
dataset "big" { connection = "logs" }

udf "steps" { source = "numbers.c", args = { "integer" }, returns = "integer", timeout = "400ms" }
udf "patient" { source = "numbers.c", export = "steps", args = { "integer" }, returns = "integer", timeout = "1h" }
udf "share" { source = "numbers.c", args = { "integer", "integer" }, returns = "integer" }
udf "blend" { source = "numbers.c", args = { "double", "double" }, returns = "double" }

udf "noisy" {
  args = { "text", "integer" }, returns = "text",
  lua = function(text, n)
    print("called")
    return text:sub(1, n)
  end,
}
local ticks = 0
udf "tick" {
  args = { "text" }, returns = "integer",
  lua = function()
    ticks = ticks + 1
    return ticks
  end,
}
udf "area" {
  args = { "text" }, returns = "text",
  lua = function(path) return path:match("^/(%a+)") or error("no area") end,
}
udf "known" { args = { "text" }, returns = "boolean", takes_null = true, lua = function(x) return x ~= nil end }
udf "day_of" { args = { "text" }, returns = "date", lua = function(time) return time:sub(1, 10) end }
udf "exact" { args = { "text" }, returns = "decimal(30,2)", lua = function(x) return x end }
udf "median" { args = { "text" }, returns = "text", lua = function(x) return x end }
udf "packed" { args = { "text" }, returns = "blob", lua = function(x) return x end }

recipe.sql "endless" { query = "SELECT sum(patient(n)) AS s FROM big", timeout = "200ms" }

dataset "file" { file = "t.csv" }
recipe.sync "copied" { input = "file" }
