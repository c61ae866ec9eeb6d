---@meta _
-- The checks of a recipe. Each names its columns first, and then its options.

---@class roux.Check

---@class roux.AnyCheck: roux.Columns
---@field severity? "error"|"warn" With `"warn"` it reports, and the build goes on.
---@field name? string What reports call it.
---@field output? string Which of several outputs it is for; by default each that has its columns.

---What must hold before an output is published.
---@class roux.check
check = {}

---Fails a row in which one of these columns is NULL.
---@param ... string|roux.AnyCheck
---@return roux.Check
function check.not_null(...) end

---Fails rows that agree in all of these columns.
---@param ... string|roux.AnyCheck
---@return roux.Check
function check.unique(...) end

---@class roux.check.accepted_values: roux.AnyCheck
---@field values roux.Scalar[] The values that it may hold.

---Fails a row with another value in this column.
---@param ... string|roux.check.accepted_values
---@return roux.Check
function check.accepted_values(...) end

---@class roux.check.range: roux.AnyCheck
---@field min? number|string The least value allowed: a number, or a date's text.
---@field max? number|string The greatest value allowed.

---Fails a row whose value in this column is out of range.
---@param ... string|roux.check.range
---@return roux.Check
function check.range(...) end

---@class roux.check.relationship: roux.AnyCheck
---@field to string That dataset.
---@field column? roux.Texts Its columns; by default those of the same names.

---Fails a row whose values in these columns have no match in another dataset.
---@param ... string|roux.check.relationship
---@return roux.Check
function check.relationship(...) end

---Fails every row that this query selects. The output's name stands for the would-be table.
---@param ... string|roux.AnyCheck
---@return roux.Check
function check.sql(...) end

---@class roux.check.row_count: roux.AnyCheck
---@field min? integer The fewest allowed.
---@field max? integer The most allowed.

---Fails too few rows, or too many.
---@param options roux.check.row_count
---@return roux.Check
function check.row_count(options) end

---@class roux.check.freshness: roux.AnyCheck
---@field max_age roux.Duration By the build's clock.

---Fails if the newest time in this column is too old.
---@param ... string|roux.check.freshness
---@return roux.Check
function check.freshness(...) end

---@class roux.check.volume: roux.AnyCheck
---@field tolerance? number How far it may be, as a fraction; 0.5 by default.
---@field builds? integer How many builds, up to 30; 5 by default.

---Fails a row count that is far from the median of the last builds.
---@param options roux.check.volume
---@return roux.Check
function check.volume(options) end
