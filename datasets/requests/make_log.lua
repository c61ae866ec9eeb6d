-- Every error is logged, and one in ten of the rest. For forty minutes after 14:00, two hosts run a new
-- build that fails on checkouts.
local roux = require "roux"

local MIDNIGHT, REQUESTS = 1768435200, 100000 -- 2026-01-15
local INCIDENT_START, INCIDENT_END = 14 * 3600, 14 * 3600 + 2400
local ENDPOINTS = { "/", "/", "/search", "/search", "/item", "/item", "/cart", "/checkout" }
local COUNTRIES = { "US", "US", "US", "IN", "IN", "BR", "DE", "JP" }

local function pick(list) return list[math.random(#list)] end

local function request_at(second)
  local host = math.random(8)
  local is_new = host <= 2 and second >= INCIDENT_START and second < INCIDENT_END
  return {
    time = MIDNIGHT + second,
    host = ("web-%d"):format(host),
    build = is_new and "2.4.1" or "2.4.0",
    endpoint = pick(ENDPOINTS),
    country = pick(COUNTRIES),
    status = math.random() < 0.0002 and 500 or 200,
    latency_ms = math.floor(15 - 40 * math.log(1 - math.random())),
  }
end

local log = roux.dataset("access_log"):writer {
  { "time", "integer" }, { "host", "text" }, { "build", "text" }, { "endpoint", "text" }, { "country", "text" },
  { "status", "integer" }, { "latency_ms", "integer" }, { "sample_rate", "integer" },
}
for i = 0, REQUESTS - 1 do
  local request = request_at(i * 86400 // REQUESTS)
  if request.build == "2.4.1" and request.endpoint == "/checkout" then
    request.status, request.latency_ms = 503, request.latency_ms + 2000
  end
  request.sample_rate = request.status >= 500 and 1 or 10
  if math.random(request.sample_rate) == 1 then log:write(request) end
end
