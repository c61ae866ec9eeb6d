local roux = require "roux"
local made = roux.dataset "made"

made:write_with_schema(roux.frame {
  columns = { "b", "i", "d", "n", "t", "day", "ts", "tz", "bytes" },
  types = { n = "decimal(8,2)", day = "date", ts = "timestamp", tz = "timestamptz", bytes = "blob" },
  rows = {
    { false, math.mininteger, 0.1 + 0.2, 19.9, "007", "2026-01-31", "2026-01-31T08:00:00.25",
      "2026-01-31T09:00:00+01:00", "\0\255" },
    {},
  },
})

local executor = roux.executor(made)
roux.dataset("framed"):write_with_schema(executor:query_to_df("SELECT * FROM made"):sort "i")

local writer = roux.dataset("streamed"):writer(made:schema())
for row in made:iter_rows() do writer:write(row) end
writer:close()

-- Each value, sent back, finds the row that it came from.
local row = made:get_dataframe():sort("i")[1]
for _, column in ipairs(made:schema()) do
  local name = column.name
  local found = executor:query_value(
    executor:format("SELECT count(*) FROM made WHERE %I = :v AND %I = %L", name, name, row[name]), { v = row[name] })
  print(name, type(row[name]), found)
end
