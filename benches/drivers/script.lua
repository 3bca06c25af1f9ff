-- Exercises the compiler, the virtual machine, the collector and the libraries.
local numbers = { 0, 1, -1, 7, -13, 255, 1 << 31, math.maxinteger, math.mininteger, 0.5, -2.75, 1e100 }
for operator in ("+ - * / // % ^ & | ~ << >> < <= == .."):gmatch("%S+") do
  local apply = load("local a, b = ... return a " .. operator .. " b")
  for _, a in ipairs(numbers) do
    for _, b in ipairs(numbers) do
      local ok, result = pcall(apply, a, b)
      local _, folded = pcall(load(("return (%q) %s (%q)"):format(a, operator, b)))
      if ok and result == result then print(a, operator, b, result, folded) end
    end
  end
end

local state, values = 1, {}
for i = 1, 20000 do
  state = state * 6364136223846793005 + 1442695040888963407
  values[i] = state >> 40
end
table.sort(values)
local seen, distinct = {}, 0
for _, value in ipairs(values) do
  local key = ("%x"):format(value % 5003)
  if not seen[key] then seen[key], distinct = { value }, distinct + 1 end
end
collectgarbage("generational")
print(values[1], values[10000], distinct, table.concat(values, ",", 5, 9))

local text = ("the quick brown fox, "):rep(50)
print(text:gsub("(%w+) (%w+)", "%2 %1"):upper():sub(-60), text:find("f.-,", 100), #text:reverse())
print(string.unpack("<i3>I2dz", string.pack("<i3>I2dz", -70000, 513, 1.5, "end")))
print(utf8.char(72, 228, 8364, 128512), utf8.len("häßlich"), tonumber("zz", 36), tonumber("0x1p-2"))
print(("%5.2f %-8s| %q %g"):format(math.pi, "left", "a\nb", 2 ^ 70), math.tointeger(3.0), math.ult(1, -1))

local squares = coroutine.wrap(function() for i = 10, 1, -3 do coroutine.yield(i * i) end end)
print(squares(), squares(), squares(), select(2, pcall(error, "stop", 0)))
local doubled = setmetatable({}, { __index = function(_, key) return key * 2 end })
local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
print(doubled[21], fibonacci(22), load(string.dump(function(x) return x // 3 end))(100))
