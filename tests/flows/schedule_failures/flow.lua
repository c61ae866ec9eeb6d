variables { query = "SELECT * FROM nowhere", timeout = "1h", alert = "./alert.sh" }

recipe.sql "daily" { query = vars.query }

schedule "nightly" {
  cron = "@daily",
  catch_up = "all",
  timeout = vars.timeout,
  on_failure = { command = { vars.alert, "two words; $(touch oops)", "key=" .. env("ALERT_KEY", "") } },
}
