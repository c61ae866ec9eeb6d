---@meta _
-- Those of Lua's basic functions that Roux leaves to a script. They stand in for the language
-- server's own, which can be turned off only all together.

---The table of globals.
---@type table<string, any>
_G = {}

---The version of Lua.
_VERSION = "Lua 5.4"

---Fails with the message if the value is `false` or `nil`, and else gives its arguments back.
---@generic T
---@param value? T
---@param message? any
---@param ... any
---@return T
---@return any ...
function assert(value, message, ...) end

---Raises an error, which fails the recipe unless `pcall` catches it.
---@param message any
---@param level? integer Whose line it names: 1 for this function's, 2 for its caller's.
function error(message, level) end

---Calls a function, and gives `true` and its results, or `false` and its error. It cannot outlast a timeout.
---@param body function
---@param ... any
---@return boolean succeeded
---@return any ...
function pcall(body, ...) end

---The same as `pcall`, with a function that is given the error first.
---@param body function
---@param handler function
---@param ... any
---@return boolean succeeded
---@return any ...
function xpcall(body, handler, ...) end

---Goes through a list, up to its first `nil`.
---@generic T: table, V
---@param list T
---@return fun(list: V[], i?: integer): integer, V
---@return T
---@return integer
function ipairs(list) end

---Goes through a table, in the order of its keys.
---@generic T: table, K, V
---@param entries T
---@return fun(entries: table<K, V>, key?: K): K, V
---@return T
function pairs(entries) end

---Gives the entry after a key, in no set order.
---@generic K, V
---@param entries table<K, V>
---@param key? K
---@return K?
---@return V?
function next(entries, key) end

---Writes a line to the build's log.
---@param ... any
function print(...) end

---Gives `"roux"`, or a module of the flow: `"lib.util"` is `lib/util.lua` in its folder.
---@param name string
---@return unknown
function require(name) end

---Gives the arguments from that position on or, for `"#"`, their number.
---@param position integer|"#"
---@param ... any
---@return any
function select(position, ...) end

---Gives a value's metatable, if it shows one.
---@param value any
---@return any
function getmetatable(value) end

---Sets a table's metatable, which cannot have `__gc`.
---@param target table
---@param metatable? table
---@return table
function setmetatable(target, metatable) end

---Compares, without `__eq`.
---@param a any
---@param b any
---@return boolean
function rawequal(a, b) end

---Reads an entry, without `__index`.
---@param entries table
---@param key any
---@return any
function rawget(entries, key) end

---Gives a length, without `__len`.
---@param value table|string
---@return integer
function rawlen(value) end

---Sets an entry, without `__newindex`.
---@param entries table
---@param key any
---@param value any
---@return table
function rawset(entries, key, value) end

---Gives the number that a value spells, or `nil`.
---@param value any
---@param base? integer
---@return number?
function tonumber(value, base) end

---Gives any value as text.
---@param value any
---@return string
function tostring(value) end

---Names a value's type.
---@param value any
---@return "nil"|"boolean"|"number"|"string"|"table"|"function"|"userdata"
function type(value) end
