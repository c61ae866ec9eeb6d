---@meta _
-- What a flow.lua declares, other than recipes.

---@alias roux.Duration number|string Seconds, or a text such as `"90s"`, `"15m"` or `"2 days"`.
---@alias roux.Texts string|string[] A list of texts, or one alone.
---@alias roux.Scalar string|number|boolean

---Declares variables with their defaults. `--var NAME=VALUE` overrides one, and keeps its type.
---@param defaults table<string, any>
function variables(defaults) end

---The variables declared so far. An unknown name is an error.
---@type table<string, any>
vars = {}

---Reads an environment variable. Without a default, one that is not set fails only what uses it.
---@param name string
---@return string
---@overload fun(name: string, default: any): any
function env(name) end

---@class roux.history
---@field keep roux.Duration How long a run stays in `roux history`; otherwise 90 days.

---Says how long past builds are kept.
---@param options roux.history
function history(options) end

---@class roux.connection
---@field url string `sqlite:PATH`, `postgresql://…`, `odbc:…`, `trino://…` or `events:FOLDER`.
---@field schema? string Where outputs go, and where bare table names are looked for first.
---@field read_only? boolean Writes are refused, and no output can go there.
---@field leaves? roux.Texts For an event store: the URLs of the leaves that hold it.
---@field token? string The leaves' `ROUX_LEAF_TOKEN`.
---@field deadline? roux.Duration How long a leaf has to answer; 10 seconds by default.

---Declares a database or an event store. Outputs go to the one named `default`.
---@param name string
---@param options? roux.connection
---@return fun(options: roux.connection)
function connection(name, options) end

---@class roux.dataset.file
---@field file string A path or a glob, relative to the flow's folder.
---@field description? string A note for people.
---@field format? "csv"|"tsv"|"jsonl" By default the file's name tells.
---@field delimiter? string One ASCII character; by default it is found.
---@field quote? string One ASCII character, or `""` if nothing is quoted.
---@field encoding? string A name in `iconv -l`, such as `cp1252`; UTF-8 by default.
---@field skip_rows? integer How many lines stand before the header.
---@field header? boolean With `false`, the columns are `column_1`, `column_2` and so on.
---@field decimal? "."|"," The decimal mark.
---@field thousands? string The thousands mark, or `""` for none.
---@field date_format? string Such as `%d/%m/%Y`.
---@field null_values? roux.Texts Texts that mean NULL, in every column.
---@field trim? boolean Takes spaces off names and unquoted values; `true` by default.
---@field types? roux.Types The types of some columns: `{ zip = "text" }`.
---@field max_rejects? integer How many bad rows may be left out.
---@field file_column? string Adds a column of this name, with each row's file.
---@field bom? boolean Writes a byte order mark, which Excel needs to see UTF-8.
---@field escape_formulas? boolean Writes `'` before text that a spreadsheet would run.

---@class roux.dataset.table
---@field connection? string By default its recipe's, or `default`.
---@field table? string Such as `orders` or `public.orders`; by default the dataset's name.
---@field version? string For a source: a query whose result changes when the table does.
---@field description? string A note for people.
---@field file? string Makes it a file instead.

---@class roux.thin
---@field after string The age from which events are thinned, such as `"7d"`.
---@field sample integer One in so many is kept, with so many times the weight.
---@field keep? string A SQL condition. Events for which it holds are all kept.

---@class roux.archive
---@field table string The table, which Roux makes.
---@field connection? string By default `default`.

---@class roux.Retention
---@field retain? string Events older than this are dropped, such as `"30d"`.
---@field max_size? integer|string The oldest events go until the table fits. Bytes, or such as `"500MB"`.
---@field thin? roux.thin Keeps only a sample of older events.
---@field archive? roux.archive Moves to a warehouse what would be dropped.

---@class roux.dataset.events: roux.dataset.table, roux.Retention

---Declares a source, or says where the output of that name goes.
---@param name string
---@param options? roux.dataset.file|roux.dataset.events
---@return fun(options: roux.dataset.file|roux.dataset.events)
function dataset(name, options) end

---@class roux.udf
---@field source? string One C file, which Roux compiles.
---@field wasm? string A WebAssembly module.
---@field lua? function The function itself, in Lua.
---@field export? string Its name in the module; by default the udf's.
---@field args? roux.Type|roux.Type[] The types of its arguments.
---@field returns? roux.Type The type of its result.
---@field takes_null? boolean It is called for NULL too. By default, NULL in gives NULL out.
---@field timeout? roux.Duration For one call; 5 seconds by default.
---@field memory? integer Megabytes for each thread; 256 by default.
---@field description? string A note for people.

---Declares a function of your own, for SQL, `step.apply` and scripts. Give it `source`, `wasm` or `lua`.
---@param name string
---@param options? roux.udf
---@return fun(options: roux.udf)
function udf(name, options) end

---@class roux.Receivers
---@field command? roux.Texts A program and its arguments. It gets JSON on its standard input.
---@field url? string It gets JSON by POST.

---@class roux.schedule
---@field cron? string Such as `"30 2 * * *"` or `"@daily"`.
---@field zone? string The IANA time zone of `cron`; UTC by default.
---@field catch_up? "none"|"latest"|"all" Which missed firings to run late; `"latest"` by default.
---@field on_change? roux.Texts Sources to watch: files, or tables with a `version`.
---@field poll? roux.Duration How often to look at them; 10 seconds by default.
---@field after? roux.Texts Schedules. A successful run of any of them triggers this one.
---@field build? roux.Texts What to build, where it is stale; by default everything.
---@field tags? roux.Texts Builds the recipes with these tags.
---@field downstream? boolean Also builds what is made from those.
---@field timeout? roux.Duration The time limit of a run; 6 hours by default.
---@field on_failure? roux.Receivers Whom to tell of a run that does not end well.
---@field description? string A note for people.

---Says what to build and when. Give it `cron`, `on_change` or `after`.
---@param name string
---@param options? roux.schedule
---@return fun(options: roux.schedule)
function schedule(name, options) end

---@class roux.alert
---@field query string A SELECT from `:from` to `:to`. Its last column is the value, and any others are keys.
---@field connection? string Where it runs, if no dataset in it decides.
---@field every? roux.Duration The interval; a minute by default.
---@field window? roux.Duration From `:from` to `:to`; by default the interval.
---@field delay? roux.Duration How long before the check the window ends.
---@field above? number It fires past this value.
---@field below? number It fires under this value.
---@field deviation? number It fires so many spreads from the median of earlier windows.
---@field past? integer How many earlier windows; 7 by default.
---@field season? roux.Duration How far apart those are; by default back to back.
---@field direction? "up"|"down"|"both" Which deviations count; `"both"` by default.
---@field for_at_least? roux.Duration It fires only once the trouble has lasted so long.
---@field missing? number The value of NULL, and of a group without a row.
---@field timeout? roux.Duration The time limit of a check; a minute by default.
---@field notify? roux.Receivers Whom to tell when it fires or clears.
---@field on_failure? roux.Receivers Whom to tell when its checks start to fail.
---@field description? string A note for people, which is in each message.

---Declares a query that the scheduler watches. Give it `above`, `below` or `deviation`.
---@param name string
---@param options? roux.alert
---@return fun(options: roux.alert)
function alert(name, options) end

---@alias roux.Right "build"|"edit"|"ingest"

---@class roux.role
---@field read? table<integer|string, roux.Texts> Datasets and tables, whole or as `name = { columns }`.
---@field logins? table<string, string> For each server's connection, a URL with the role's own user.
---@field can? roux.Right|roux.Right[] What its users may do besides reading.
---@field description? string A note for people.

---Says what the users who have this role may see and do.
---@param name string
---@param options? roux.role
---@return fun(options: roux.role)
function role(name, options) end
