---@meta roux
-- The module that a recipe's script requires, and that a notebook's Lua cell has as a global.

---@alias roux.Type "boolean"|"integer"|"double"|"text"|"date"|"timestamp"|"timestamptz"|"blob"|"decimal(12,2)"|string
---@alias roux.Types table<string, roux.Type>
---@alias roux.Value string|number|boolean|roux.Null
---@alias roux.Row table<string|integer, any> Values by name or by position, with `nil` for NULL.
---@alias roux.Params table The values of `:name` in the SQL.

---@class roux.Null

---@class roux.Field
---@field name string
---@field type roux.Type

---@class roux.QueryOptions
---@field pre_queries? roux.Texts Statements to run first, in the same session.
---@field post_queries? roux.Texts Statements to run after a success.

---Runs SQL on one connection. Dataset names work as table names.
---@class roux.Executor
local Executor = {}

---Gives a query's result as a frame.
---@param sql string
---@param params? roux.Params
---@param options? roux.QueryOptions
---@return roux.Frame
function Executor:query_to_df(sql, params, options) end

---Streams a query's rows in flat memory: `for row in executor:query_to_iter(sql) do`.
---@param sql string
---@param params? roux.Params
---@param options? roux.QueryOptions
---@return fun(): roux.Row
function Executor:query_to_iter(sql, params, options) end

---Gives a query's one value, or `nil` without a row. More rows or columns are an error.
---@param sql string
---@param params? roux.Params
---@param options? roux.QueryOptions
---@return any
function Executor:query_value(sql, params, options) end

---Writes a query's result to an output. No row leaves the database if the output is there.
---@param output roux.Dataset|string
---@param sql string
---@param params? roux.Params
---@param options? roux.QueryOptions
function Executor:exec_recipe_fragment(output, sql, params, options) end

---Runs statements for their effect. Roux neither tracks them nor undoes them.
---@param sql string
---@param params? roux.Params
---@param options? roux.QueryOptions
function Executor:execute(sql, params, options) end

---Puts names (`%I`), values (`%L`) and SQL (`%s`) into SQL. A list is joined by commas.
---@param text string
---@param ... any
---@return string
function Executor:format(text, ...) end

---Writes an output row by row. One that is open when the script returns is closed then.
---@class roux.Writer
local Writer = {}

---Adds a row, with its values by name or by position, or the rows of a frame.
---@param row table
function Writer:write(row) end

---The same as `write`.
---@param row table
function Writer:write_row(row) end

---Finishes the output, which can then be read.
function Writer:close() end

---An input or an output of the recipe.
---@class roux.Dataset
---@field name string Its name in the flow.
local Dataset = {}

---Gives its columns' names and types.
---@return roux.Field[]
function Dataset:schema() end

---Gives all its rows as a frame.
---@return roux.Frame
function Dataset:get_dataframe() end

---Streams its rows in flat memory: `for row in dataset:iter_rows() do`.
---@return fun(): roux.Row
function Dataset:iter_rows() end

---Writes an output from a frame.
---@param frame roux.Frame
function Dataset:write_with_schema(frame) end

---Starts to write an output row by row, in flat memory.
---@param schema table Such as `{ { "day", "date" }, { "amount", "integer" } }`, or a result of `schema()`.
---@return roux.Writer
function Dataset:writer(schema) end

---@alias roux.TimeUnit "year"|"month"|"week"|"day"|"hour"|"minute"|"second"|string

---@class roux.DateParts
---@field year integer
---@field month integer
---@field day integer
---@field weekday integer Monday is 1.
---@field hour integer
---@field minute integer
---@field second number

---@class roux.date
local date = {}

---Gives the date or time that is `count` units later.
---@param time string
---@param count integer
---@param unit? roux.TimeUnit By default `"day"`.
---@return string
function date.add(time, count, unit) end

---Counts the whole units from one date or time to another.
---@param from string
---@param to string
---@param unit? roux.TimeUnit By default `"day"`.
---@return integer
function date.diff(from, to, unit) end

---Gives the start of the unit that holds it. A week starts on Monday.
---@param time string
---@param unit? roux.TimeUnit By default `"day"`.
---@return string
function date.start_of(time, unit) end

---Takes a date or a time apart.
---@param time string
---@return roux.DateParts
function date.parts(time) end

---Prints a date or a time with the codes of `strftime`.
---@param time string
---@param format string
---@return string
function date.format(time, format) end

---@class roux.json
local json = {}

---Gives JSON, with an object's keys in order, and `[]` for an empty table.
---@param value any
---@return string
function json.encode(value) end

---Gives Lua values, with `roux.null` for `null`.
---@param text string
---@return any
function json.decode(text) end

---@class roux.module
---@field vars table<string, any> The flow's variables, read-only. An unknown name is an error.
---@field null roux.Null NULL in a list or a parameter, where `nil` cannot stand.
---@field date roux.date Arithmetic on dates and times, as ISO text. Not in a notebook's cell.
---@field json roux.json To and from JSON. Not in a notebook's cell.
local roux = {}

---Gives an input or an output. Only in a recipe's script.
---@param name string
---@return roux.Dataset
function roux.dataset(name) end

---Gives what runs SQL. Only in a recipe's script.
---@param where? roux.Dataset|string A dataset, or a connection's name; by default the first input.
---@return roux.Executor
function roux.executor(where) end

---Makes a frame, from a list of rows or from `rows`, `columns` and `types`.
---@param contents roux.FrameContents|table[]
---@return roux.Frame
function roux.frame(contents) end

---Gives a udf of the flow as a function for single values. Only in a recipe's script.
---@param name string
---@return fun(...: any): any
function roux.udf(name) end

---Gives the date of the build's clock, and so makes the recipe stale each day. Only in a recipe's script.
---@return string
function roux.today() end

---Gives the build's clock, and so makes the recipe always stale. Only in a recipe's script.
---@return string
function roux.now() end

---@class roux.Chart

---Makes a chart for a cell to return. Only in a notebook's cell.
---@param frame roux.Frame
---@param spec table Vega-Lite.
---@return roux.Chart
---@overload fun(spec: table, frame?: roux.Frame): roux.Chart
function roux.chart(frame, spec) end

return roux
