variables { least = 10, label = "big" }

dataset "sales_file" { file = "sales.csv" }
recipe.prepare "sales" { input = "sales_file" }

recipe.notebook "analysis" {
  notebook = "analysis.md",
  outputs = { "totals", "labelled" },
  checks = { check.sql "SELECT * FROM totals WHERE total < 0" },
}
recipe.sql "after" { query = "SELECT MAX(total) AS most FROM totals" }

recipe.notebook "glance" { notebook = "glance.md" }
recipe.notebook "number" { notebook = "glance.md" }
