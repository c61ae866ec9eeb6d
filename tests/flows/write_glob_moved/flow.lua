variables { folder = "jan" }
dataset "drops" { file = vars.folder .. "/*.csv", file_column = "source" }
recipe.sync "lines" { input = "drops", write = "append" }
