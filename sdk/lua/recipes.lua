---@meta _
-- The types of recipe in a flow.lua.

---@class roux.partition
---@field column string The output's date or time that tells a row's period.
---@field by "hour"|"day"|"month"|"year" The length of a period.
---@field since string A date or time in the first period.
---@field zone? string The IANA zone in which days start; UTC by default.
---@field follows? table<string, string> For each input, the time column that tells which period a row bears on.

---@class roux.Recipe
---@field connection? string Where its outputs go; by default `default`.
---@field outputs? roux.Texts Their names; by default the recipe's.
---@field types? roux.Types The types of some columns: `{ zip = "text" }`.
---@field indexes? roux.Texts[] The columns of each: `{ { "id" }, { "day", "shop" } }`.
---@field write? "replace"|"view"|"append"|"merge"|"history" What becomes of the rows; `"replace"` by default.
---@field key? roux.Texts The columns that identify a row, in a merge or a history.
---@field cursor? string A column that grows when a row is added or changed. Only later rows are read.
---@field lookback? roux.Duration How far before the watermark to read again, for late rows.
---@field delete_missing? boolean Keys that the source no longer has are deleted or, in a history, ended.
---@field partition? roux.partition Builds the output one period at a time.
---@field checks? roux.Check[] What must hold before the output is published.
---@field min_coverage? number The least share of the events that it may be made from; by default 1.
---@field retries? integer How often to try again after a passing fault.
---@field retry_delay? roux.Duration How soon to try again.
---@field timeout? roux.Duration Its time limit.
---@field always? boolean It is stale on every build.
---@field public protected? boolean It runs only when it is named on the command line.
---@field tags? roux.Texts For `--tag`, and for schedules.
---@field description? string A note for people.

---Declares how a dataset is made: `recipe.TYPE "name" { … }`.
---@class roux.recipe
recipe = {}

---@class roux.recipe.sync: roux.Recipe
---@field input string The dataset to copy.

---Copies a dataset between any two places.
---@param name string
---@param options? roux.recipe.sync
---@return fun(options: roux.recipe.sync)
function recipe.sync(name, options) end

---@class roux.recipe.prepare: roux.Recipe
---@field input string A file or a table.
---@field steps? roux.Step[] In order, such as `step.trim "name"`.
---@field max_rejects? integer How many bad rows may go to `<output>_rejects`.

---Types a file, then takes its rows through steps.
---@param name string
---@param options? roux.recipe.prepare
---@return fun(options: roux.recipe.prepare)
function recipe.prepare(name, options) end

---@class roux.recipe.sql: roux.Recipe
---@field query? string The SELECT. Datasets go by their names, and variables by `:name`.
---@field script? string A file that holds it instead.

---Puts the rows of one SELECT into the output.
---@param name string
---@param options? roux.recipe.sql
---@return fun(options: roux.recipe.sql)
function recipe.sql(name, options) end

---@class roux.recipe.lua: roux.Recipe
---@field script string The script's file.
---@field inputs? roux.Texts The datasets that it may read.

---Runs a script that drives SQL, through `require "roux"`.
---@param name string
---@param options? roux.recipe.lua
---@return fun(options: roux.recipe.lua)
function recipe.lua(name, options) end

---@class roux.recipe.pivot: roux.Recipe
---@field input string The dataset to read.
---@field on string The column whose values become columns.
---@field cells roux.Texts Aggregates such as `"SUM(units) AS units"`. Each value gets a column for each.
---@field rows? roux.Texts The columns to group and sort by.
---@field totals? roux.Texts Aggregates over all of a group's rows, each ending in `AS name`.
---@field top? integer How many values to keep; by default all.
---@field rank_by? string The aggregate that ranks the values, largest first; by default `COUNT(*)`.
---@field values? roux.Value[] The values themselves, in order, instead of `top` and `rank_by`.
---@field other? boolean Adds cells for all the values that were not kept.
---@field fill? roux.Scalar What a cell holds in place of NULL.
---@field names? string The pattern of the cells' names; by default `"{cell}_{value}"`.
---@field pin? boolean Keeps the values that the first build chose.

---Turns the values of one column into columns.
---@param name string
---@param options? roux.recipe.pivot
---@return fun(options: roux.recipe.pivot)
function recipe.pivot(name, options) end

---@class roux.recipe.notebook: roux.Recipe
---@field notebook string Its Markdown file.

---Runs a notebook and saves its snapshots. The cells named in `outputs` become datasets.
---@param name string
---@param options? roux.recipe.notebook
---@return fun(options: roux.recipe.notebook)
function recipe.notebook(name, options) end

---@class roux.recipe.events: roux.Recipe, roux.Retention
---@field input string A file, a glob or a table.
---@field time? string The field that holds the time; by default `time`.
---@field sample? integer Keeps one event in so many.

---Adds the new rows of a log or a table to an event table.
---@param name string
---@param options? roux.recipe.events
---@return fun(options: roux.recipe.events)
function recipe.events(name, options) end
