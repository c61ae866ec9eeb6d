---@meta _
-- The steps of recipe.prepare. Each names its columns first, and then its options.

---@class roux.Step

---@class roux.Columns
---@field [integer] string

---@class roux.InPlace: roux.Columns
---@field as? string Adds the result as a new column of this name, and leaves the old one.

---The steps of `recipe.prepare`.
---@class roux.step
step = {}

---Renames columns, all at once: `{ old = "new" }`.
---@param names table<string, string>
---@return roux.Step
function step.rename(names) end

---Keeps these columns, in this order.
---@param ... string|roux.Columns
---@return roux.Step
function step.select(...) end

---Removes these columns.
---@param ... string|roux.Columns
---@return roux.Step
function step.drop(...) end

---Changes the types of columns: `{ n = "integer" }`.
---@param types roux.Types
---@return roux.Step
function step.cast(types) end

---Sets columns to SQL expressions: `{ total = "price * n" }`.
---@param expressions table<string, string>
---@return roux.Step
function step.formula(expressions) end

---@class roux.step.concat: roux.Columns
---@field as string The new column.
---@field separator? string What stands between the values.

---Joins the values of these columns as text, and skips NULLs.
---@param ... string|roux.step.concat
---@return roux.Step
function step.concat(...) end

---@class roux.step.split: roux.Columns
---@field separator string What stands between the parts.
---@field into roux.Texts The new columns. The last takes the rest.

---Splits a column into several.
---@param ... string|roux.step.split
---@return roux.Step
function step.split(...) end

---@class roux.step.extract: roux.InPlace
---@field pattern string A regular expression of PCRE2, and not a Lua pattern.
---@field into? roux.Texts A new column for each group.
---@field optional? boolean Text that does not match gives NULL, and is no bad value.

---Takes a pattern's groups out of a column or, if it has none, its match.
---@param ... string|roux.step.extract
---@return roux.Step
function step.extract(...) end

---Keeps the rows for which a SQL condition is true.
---@param ... string|roux.Columns
---@return roux.Step
function step.filter(...) end

---@class roux.step.drop_empty: roux.Columns
---@field all? boolean Only if all of them are empty.

---Drops a row if any of these columns is empty or, with none named, if all are.
---@param ... string|roux.step.drop_empty
---@return roux.Step
function step.drop_empty(...) end

---@class roux.step.dedupe: roux.Columns
---@field order_by? roux.Texts Which row is first, such as `"updated DESC"`.

---Keeps the first row with each value of these columns; by default, of all columns.
---@param ... string|roux.step.dedupe
---@return roux.Step
function step.dedupe(...) end

---@class roux.step.unpivot
---@field keep? roux.Texts The columns that stay.
---@field columns? roux.Texts The columns to turn; by default all others.
---@field names? string The new column that holds their names.
---@field values? string The new column that holds their values.

---Makes a row of each column that is not kept.
---@param options roux.step.unpivot
---@return roux.Step
function step.unpivot(options) end

---Removes spaces from both ends; by default, in every column.
---@param ... string|roux.InPlace
---@return roux.Step
function step.trim(...) end

---Changes text to lower case.
---@param ... string|roux.InPlace
---@return roux.Step
function step.lower(...) end

---Changes text to upper case.
---@param ... string|roux.InPlace
---@return roux.Step
function step.upper(...) end

---@class roux.step.replace: roux.InPlace
---@field find? string The text to replace.
---@field pattern? string A regular expression of PCRE2, instead of `find`.
---@field with string What takes its place. After a `pattern`, `$1` is a group.

---Replaces a text, or a pattern, wherever it stands.
---@param ... string|roux.step.replace
---@return roux.Step
function step.replace(...) end

---@class roux.step.map: roux.InPlace
---@field values table<roux.Value, roux.Value> Such as `{ S = "small" }`.
---@field default? roux.Value What all other values become; by default they stay.

---Swaps whole values for others.
---@param ... string|roux.step.map
---@return roux.Step
function step.map(...) end

---@class roux.step.fill_empty: roux.InPlace
---@field value roux.Scalar What takes their place.

---Replaces NULL and empty text.
---@param ... string|roux.step.fill_empty
---@return roux.Step
function step.fill_empty(...) end

---@class roux.step.fill_down: roux.Columns
---@field order_by? roux.Texts The order of the rows, which a table needs.
---@field by? roux.Texts Fills within the groups of these columns.

---Replaces what is empty with the last value above it.
---@param ... string|roux.step.fill_down
---@return roux.Step
function step.fill_down(...) end

---@class roux.step.round: roux.InPlace
---@field digits? integer How many after the point, from -15 to 15; 0 by default.

---Rounds half away from zero.
---@param ... string|roux.step.round
---@return roux.Step
function step.round(...) end

---@class roux.step.bin: roux.InPlace
---@field edges number[] Where the ranges meet, in rising order.
---@field labels? roux.Texts One more than the edges, or one fewer.

---Gives the label of the range that a number is in.
---@param ... string|roux.step.bin
---@return roux.Step
function step.bin(...) end

---@class roux.step.parse_number: roux.InPlace
---@field decimal? "."|"," The decimal mark; by default a point.
---@field thousands? string The thousands mark; by default none.
---@field type? roux.Type By default `double`.

---Reads text as a number.
---@param ... string|roux.step.parse_number
---@return roux.Step
function step.parse_number(...) end

---@class roux.step.parse_date: roux.InPlace
---@field format string Such as `%d/%m/%Y`.

---Reads text as a date or, if the format has a time, as a timestamp.
---@param ... string|roux.step.parse_date
---@return roux.Step
function step.parse_date(...) end

---@class roux.step.format_date: roux.InPlace
---@field format string Such as `%b %Y`.

---Prints a date or a time as text.
---@param ... string|roux.step.format_date
---@return roux.Step
function step.format_date(...) end

---@alias roux.DatePart "year"|"quarter"|"month"|"day"|"hour"|"minute"|"second"|"week"|"weekday"|"day_of_year"

---@class roux.step.date_part: roux.Columns
---@field part roux.DatePart Weeks are those of ISO 8601, and Monday is weekday 1.
---@field as? string The new column; by default the old name and the part's.

---Adds a column with one part of a date or a time.
---@param ... string|roux.step.date_part
---@return roux.Step
function step.date_part(...) end

---@class roux.step.apply: roux.Columns
---@field args? roux.Texts The columns to pass.
---@field as? string The column of the result; by default the udf's name.

---Calls the udf that it names, for each row: `{ "score", args = { "amount" } }`.
---@param ... string|roux.step.apply
---@return roux.Step
function step.apply(...) end

---@alias roux.RowFunction fun(row: roux.Row): table?

---@class roux.step.lua
---@field [1]? roux.RowFunction
---@field types? roux.Types The types of new columns; by default those of their values.

---Calls a function with each row. It returns the row, a new table, or `nil` to leave the row out.
---@param change roux.RowFunction|roux.step.lua
---@param options? roux.step.lua
---@return roux.Step
function step.lua(change, options) end
