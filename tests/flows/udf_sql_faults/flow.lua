local function spin()
  while true do end
end

udf "divide" { source = "divide.c", args = { "integer", "integer" }, returns = "integer" }
udf "misdeclared" { source = "divide.c", export = "divide", args = { "integer" }, returns = "integer" }
udf "picky" { args = { "text" }, returns = "text", lua = function(word)
  assert(word ~= "bad", "no bad words")
  return word
end }
udf "hasty" { spin, returns = "integer", timeout = 0.05 }
udf "patient" { spin, returns = "integer", timeout = "1h" }
udf "hog" { function(n) return #("x"):rep(n) end, args = { "integer" }, returns = "integer", memory = 2 }
udf "late" { function() return require "helper" end, returns = "text" }
udf "nan" { function() return 0 / 0 end, returns = "double" }
udf "wide" { function(text) return text end, args = { "text" }, returns = "decimal(38,2)" }

recipe.sql "shares" { query = "SELECT divide(6, column1) AS share FROM (VALUES (3), (0))" }
recipe.sql "after" { query = "SELECT divide(6, 3) AS share" }
recipe.sql "slow" { query = "SELECT patient() AS n", timeout = 0.2, protected = true }

local random = math.random
local drawn = random(1)
udf "dice" { function() return drawn + random(6) end, returns = "integer" }
udf "wordy" { function() return "many" end, returns = "integer" }
udf "nested" { function() return require("roux").udf("nan")() end, returns = "double" }
udf "matching" { function() return ("a"):rep(300):find(".-.-b") end, returns = "integer", timeout = 0.001 }
