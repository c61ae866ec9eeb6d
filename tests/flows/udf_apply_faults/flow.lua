local seconds = 0.5

udf "misbehave" { source = "faults.c", args = { "integer" }, returns = "integer", timeout = seconds, memory = 16 }

udf "script" { args = { "integer" }, returns = "integer", timeout = seconds, memory = 16, lua = function(how)
  if how == 1 then error("it is one") end
  if how == 2 then return "two" end
  if how == 3 then return #string.rep("x", 1 << 25) end
  while how == 4 do pcall(math.abs, how) end
  return 2 * how
end }

dataset "raw" { file = "hows.csv" }

recipe.prepare "native" { input = "raw", max_rejects = 6, steps = { step.apply { "misbehave", args = "how" } } }
recipe.prepare "scripted" { input = "raw", max_rejects = 4, steps = { step.apply { "script", args = "how" } } }
