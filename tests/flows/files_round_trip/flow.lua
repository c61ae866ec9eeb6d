dataset "raw" { file = "memos.csv" }
recipe.prepare "memos" { input = "raw" }

for format, file in pairs { csv = "out/memos.csv", jsonl = "out/memos.jsonl.gz" } do
  dataset("as_" .. format) { file = file }
  recipe.sql("as_" .. format) { query = "SELECT * FROM memos ORDER BY id" }
  recipe.sync("from_" .. format) { input = "as_" .. format }
end
