-- The SQL that both scripted pivots run. Its columns depend on the data, so it takes a query to write it.
local weights = {}

local BUSIEST_MAKERS = [[
  SELECT "Aircraft Manufacturer" AS name
  FROM sfo_prepared
  WHERE "Aircraft Manufacturer" IS NOT NULL
  GROUP BY "Aircraft Manufacturer"
  ORDER BY SUM("Landing Count") DESC, name
  LIMIT :how_many]]

-- format() quotes %L as a value and %I as a name, so a maker may be called anything.
local WEIGHT_OF_MAKER = [[
    SUM(CASE "Aircraft Manufacturer" WHEN %L THEN "Total Landed Weight" ELSE 0 END) AS %I]]

local PIVOT = [[
  SELECT "Activity Period", "Operating Airline", %s
  FROM sfo_prepared
  GROUP BY "Activity Period", "Operating Airline"
  ORDER BY "Activity Period", "Operating Airline"]]

function weights.by_maker(executor, how_many)
  local columns = { "COUNT(*) AS airline_count" }
  for _, maker in executor:query_to_df(BUSIEST_MAKERS, { how_many = how_many }):rows() do
    table.insert(columns, executor:format(WEIGHT_OF_MAKER, maker.name, "weight_" .. maker.name))
  end
  return executor:format(PIVOT, table.concat(columns, ",\n"))
end

return weights
