type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
put Core/a/1.lua <<< 'prepend_path("P", "/shared:/a") setenv("V", "a") append_path("Q", "/z")'
put Core/b/1.lua <<< 'prepend_path("P", "/shared/") setenv("V", "b") append_path("Q", "/z")'
put Core/c/1.lua <<< 'unload("a") try_load("none", "b")'
put Core/meta/1.lua <<< 'load("a", "b")'
put Core/no/1.lua <<< 'if os.getenv("OK") == nil then LmodError("Ask for a licence first.\n") end'
export P=/mine Q=/z:/y V=mine
show() { echo "P=$P Q=$Q V=${V-unset} $LOADEDMODULES"; }
ml a b; show
ml -a; show
ml -b/1; show
ml meta; show
ml c; show
try ml -meta; show
try ml a no; show
try module try-load none a; show
try module add a/1 a/2; show
try module rm a zz; show
try module use $m/More
try module unuse $m/Core
try module list
try module avail
