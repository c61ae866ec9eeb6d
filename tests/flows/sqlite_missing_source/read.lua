local roux = require "roux"
roux.dataset("scripted"):write_with_schema(roux.executor("s"):query_to_df "SELECT * FROM other")
