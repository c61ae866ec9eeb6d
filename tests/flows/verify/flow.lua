dataset "source" { file = "source.csv" }
dataset "export" { file = "export.csv" }
recipe.sync "copy" { input = "source" }
recipe.sync "export" { input = "source" }
