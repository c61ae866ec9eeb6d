---@meta _
-- Tables in memory.

---@class roux.FrameContents
---@field rows? table[] Each with its values by position or by name.
---@field columns? table A list of names, or a schema; by default the rows' names, in name order.
---@field types? roux.Types The types of some columns: `{ day = "date" }`.

---@class roux.ApplyOptions
---@field [1] string The udf.
---@field args? roux.Texts The columns to pass.
---@field as? string The column of the result; by default the udf's name.

---@alias roux.JoinKind "inner"|"left"

---A table of typed columns, which never changes. `#frame` counts its rows, and `frame[1]` is the first.
---@class roux.Frame
---@field [integer] roux.Row
---@field columns string[] The names of its columns.
---@operator len: integer
local Frame = {}

---Goes through copies of its rows: `for i, row in frame:rows() do`.
---@return fun(): integer, roux.Row
function Frame:rows() end

---Gives one column's values, with `roux.null` for NULL.
---@param name string
---@return any[]
function Frame:column(name) end

---Gives its columns' names and types.
---@return roux.Field[]
function Frame:schema() end

---Gives just these columns.
---@param ... roux.Texts
---@return roux.Frame
function Frame:select(...) end

---Gives the first rows.
---@param count? integer By default 10.
---@return roux.Frame
function Frame:head(count) end

---Gives the rows for which the function is true.
---@param keeps fun(row: roux.Row, i: integer): any
---@return roux.Frame
function Frame:filter(keeps) end

---Adds a column, or replaces one.
---@param name string
---@param values (fun(row: roux.Row, i: integer): any)|any[]|roux.Value For each row, or one for all.
---@param type? roux.Type By default that of the values.
---@return roux.Frame
function Frame:with_column(name, values, type) end

---Adds a column with the results of a udf. Not in a notebook's cell.
---@param call roux.ApplyOptions
---@return roux.Frame
function Frame:apply(call) end

---Gives the rows in order, with NULL last: `sort("a", "b desc")`.
---@param ... string|table|(fun(a: roux.Row, b: roux.Row): boolean)
---@return roux.Frame
function Frame:sort(...) end

---Gives a row for each group: `group_by("shop", { n = "count", total = "sum(amount)" })`.
---@param ... string|string[]|table<string, string|table|(fun(group: roux.Frame): any)> Keys, then aggregates.
---@return roux.Frame
function Frame:group_by(...) end

---Gives the pairs of rows that match.
---@param other roux.Frame
---@param on string|table A name, a list of names, or `{ left_name = "right_name" }`.
---@param how? roux.JoinKind|{ how: roux.JoinKind } By default `"inner"`.
---@return roux.Frame
function Frame:join(other, on, how) end
