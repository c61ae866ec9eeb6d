-- Every row passes through a frame, where Lua could work on it before it is written.
local roux = require "roux"
local weights = require "weights"

local executor = roux.executor(roux.dataset "sfo_prepared")
local frame = executor:query_to_df(weights.by_maker(executor, roux.vars.top_n))

roux.dataset("sfo_pivot_in_memory"):write_with_schema(frame)
