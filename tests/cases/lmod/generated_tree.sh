type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
for spec in GCCcore:13.2.0: zlib:1.2.13-GCCcore-13.2.0:GCCcore/13.2.0 Python:3.11.5-GCCcore-13.2.0:zlib/1.2.13-GCCcore-13.2.0; do
IFS=: read -r name version needs <<< "$spec"
put Core/$name/$version.lua <<EOF
help([==[

Description
===========
The $name package, which isn't [[really]] here.
]==])

whatis([==[Description: The $name package,
 on two lines]==])
whatis([==[Homepage: https://example.org/$name]==])

local root = "/apps/$name/$version"

conflict("$name")
if "$needs" ~= "" and not ( isloaded("$needs") ) then
    load("$needs")
end

prepend_path("CPATH", pathJoin(root, "include"))
prepend_path("CMAKE_PREFIX_PATH", root)
setenv("EBROOT" .. string.upper("$name"), root)
-- Built by a tool
EOF
done
try module load Python
module list
echo "$CPATH $EBROOTZLIB"
try module spider Python
try module show zlib
try module whatis Python
try module unload Python
module -t list
echo "$CPATH"
try module load Python/3.11
try module purge
echo "[$CPATH]"
