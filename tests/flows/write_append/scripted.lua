local roux = require "roux"
roux.dataset("scripted"):write_with_schema(roux.dataset("clicks"):get_dataframe())
print(#roux.dataset("scripted"):get_dataframe() .. " written")
