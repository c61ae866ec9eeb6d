udf "twice" { function(n) return 2 * n end, args = { "integer" }, returns = "integer" }

recipe.sql "staff" { query = "SELECT 1 AS id, 50 AS wage" }
recipe.notebook "report" { notebook = "report.md" }
role "guest" { read = { staff = { "id" } } }
