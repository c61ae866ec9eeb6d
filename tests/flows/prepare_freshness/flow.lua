variables { used = 1, unused = 1 }
local rates = require "rates"
local base = 1
local function helper(n) return n + 10 end
dataset "raw" { file = "one.csv" }
recipe.prepare "out" { input = "raw", steps = {
  step.lua(function() return { n = helper(base) + rates.extra + vars.used + 100 } end),
  step.filter "n > 0",
} }
