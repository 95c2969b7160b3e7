type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
put Core/env/1.lua <<< 'add_property("lmod", "sticky")'
for v in 1.9 1.10 2.0rc1 .3.0; do put Core/app/$v.lua <<< "setenv('APP', '$v')"; done
put Core/app/.modulerc.lua <<< 'module_version("app/1.9", "stable") hide_version("app/2.0rc1")'
put Core/lib/1.lua </dev/null
put Core/one/1.lua <<< 'depends_on("lib")'
put Core/two/1.lua <<< 'depends_on("lib") prereq(atleast("app", "1.10"))'
try module avail
try module load env app/stable one
try module list
try module load app two
try module unload one
module -t list
try module save mine
try module purge
try module restore mine
try module unload two
module -t list
try module load app/.3.0
try module list
try module is-loaded app lib
try module swap app app/1.9
try module --force purge
try module savelist
try module keyword nothing
