local roux = require "roux"
for row in roux.dataset("sales"):iter_rows() do
  print(row.shop + 1)
end
