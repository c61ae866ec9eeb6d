local roux = require "roux"

local function try(...) print((select(2, pcall(...)))) end

local frame = roux.frame {
  columns = { "name", "a", "b" },
  rows = { { "x", 12, 4 }, { roux.null, 7, roux.null }, { "z", 0, 3 } },
}

print(frame
  :apply { "divide", args = { "a", "b" } }
  :apply { "divide", args = { "b", "b" }, as = "b" }
  :apply { "shout", args = "name", as = "name" }
  :apply { "epoch" })
print(#frame:head(0):apply { "divide", args = { "a", "b" } })

local function try_to_apply(call) try(function() return frame:apply(call) end) end
try_to_apply { "divide", args = { "b", "a" } }
try_to_apply { "divide", args = { "name", "a" } }
try_to_apply { "divde", args = { "a", "b" } }
try_to_apply { "divide", args = { "a" } }
try_to_apply { "divide", args = { "a", "c" } }
try_to_apply { "divide", args = { a = "b" } }
try_to_apply { "divide", "a", "b" }
try_to_apply { "shout", arg = "name" }
try_to_apply { "shout", args = "name", as = "" }
try_to_apply { args = "name" }
try_to_apply "epoch"
try(function() return frame:apply { "epoch" }:apply { "divide", args = { "epoch", "a" } } end)

local divide, shout = roux.udf "divide", roux.udf "shout"
try(divide, 1, 0)
try(divide, 1 << 40, 2)
try(divide, 2.5, 1)
try(divide, {}, 1)
try(divide, 1)
try(shout, "\xff")
print(divide(9, 2), divide("8", 2.0), divide(nil, 0), shout(nil), roux.udf "epoch" ())

local many = {}
for i = 1, 20000 do many[i] = { i, i % 7 + 1 } end
local quotients = roux.frame { columns = { "a", "b" }, rows = many }:apply { "divide", args = { "a", "b" } }
for i, row in quotients:rows() do assert(row.divide == i // (i % 7 + 1)) end
roux.dataset("out"):write_with_schema(quotients:group_by { n = "count" })
