udf "divide" { source = "divide.c", args = { "integer", "integer" }, returns = "integer" }
udf "shout" { args = { "text" }, returns = "text", takes_null = true, lua = function(text)
  return (text or "nothing"):upper()
end }
udf "epoch" { returns = "date", lua = function() return "1970-01-01" end }

recipe.lua "out" { script = "out.lua" }
