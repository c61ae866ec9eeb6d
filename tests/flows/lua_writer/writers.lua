local roux = require "roux"
local executor = roux.executor()

-- Several batches, with queries in between, and nobody closes it.
local many = roux.dataset("left_open"):writer { n = "integer" }
for n = 1, roux.vars.fail and 5 or 10000 do
  many:write_row { n % 5000 == 0 and executor:query_value("SELECT :n", { n = n }) or n }
end

do
  local writer <close> = roux.dataset("scoped"):writer { { "id", "integer" }, { name = "day", type = "date" } }
  writer:write { 1, "2026-01-01" }
  print(pcall(writer.write, writer, { 2, "soon" }))
  writer:write(roux.frame { { day = "2026-01-03", id = 3 }, { id = 4 } })
end

roux.dataset("empty"):writer { a = "text" }:close()
executor:exec_recipe_fragment(roux.dataset "report", "SELECT * FROM scoped ORDER BY id DESC")

if roux.vars.fail then error "too late" end
