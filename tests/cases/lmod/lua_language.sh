type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
put Core/kit/2.10.3.lua <<'EOF'
local v = myModuleVersion()
local major, minor = v:match("^(%d+)%.(%d+)")
local function root(part) return pathJoin("/sw/", myModuleName(), v, part) end
local seen = {}
for word in ("a,b,,c"):gmatch("[^,]+") do seen[#seen + 1] = word:upper() end
for i, part in ipairs({"bin", "sbin"}) do append_path("K_PATH", root(part)) end
for k, value in pairs({K_ONE = 1}) do setenv(k, value) end
for i = 3, 1, -1 do if i == 1 then break end table.insert(seen, i) end
setenv("K_SEEN", table.concat(seen, "+"))
setenv("K_SHORT", major .. minor .. (v:gsub("%.", "_")))
setenv("K_SUM", tonumber(minor) * 2 + 7 // 2 .. " " .. 1 / 2)
setenv("K_TEXT", string.format("%s-%03d %5s%%", myModuleFullName(), 7, 'x\'y'))
setenv("K_SUB", v:sub(1, 4) .. v:sub(-1) .. #v .. tostring(v:find("10", 1, true)))
setenv("K_OR", os.getenv("K_NONE") or "fallback")
--[[ a long
comment ]]
if tonumber(major) >= 3 then setenv("K_AGE", "new")
elseif isDir(os.getenv("HOME")) and not isFile("/none") then setenv("K_AGE", "old")
else setenv("K_AGE", "?") end
if convertToCanonical(v) > convertToCanonical("2.9") then pushenv("K_KEPT", "mine") end
set_shell_function("greet", 'echo "hello $1"', "")
execute{cmd = "K_RAN=yes", modeA = {"load"}}
if mode() == "load" then io.stderr:write("Mind the licence.\n") end
EOF
export K_KEPT=yours
try module load kit
env | grep ^K_ | sort
greet you; echo "$K_RAN"
try module unload kit
env | grep ^K_ | sort
type greet >/dev/null 2>&1 || echo gone
