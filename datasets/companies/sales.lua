-- Makes up sales that end today, so that the notebook always has a last week to look at.
local roux = require "roux"

local COMPANIES = { "Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch" }
local DAYS, SALES_A_DAY = 14, 60

local rows = {}
for days_ago = 0, DAYS - 1 do
  local day = roux.date.add(roux.today(), -days_ago, "day")
  for _ = 1, SALES_A_DAY do
    rows[#rows + 1] = { day, COMPANIES[math.random(#COMPANIES)], math.random(10, 500) }
  end
end

roux.dataset("sales"):write_with_schema(roux.frame {
  columns = { { "day", "date" }, { "company", "text" }, { "sale", "integer" } },
  rows = rows,
})
