type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
put Core/gcc/12.lua <<< 'family("compiler") setenv("CC", "gcc") prepend_path("MODULEPATH", os.getenv("HOME") .. "/mf/gcc")'
put Core/intel/24.lua <<< 'family("compiler") setenv("CC", "icx")'
put gcc/mpi/1.lua <<< 'setenv("MPI", "1")'
put Core/stack/1.lua <<< 'load("gcc") load("mpi")'
put Core/app/1.lua <<< 'depends_on("gcc", "mpi")'
put Core/old/1.lua <<< 'LmodMessage("old is going away")'
try module load stack; echo "$LOADEDMODULES"
try module load intel; module list
try module purge
try module load app; echo "$LOADEDMODULES"
try module unload app; echo "$LOADEDMODULES"
try module load old
try module unload old
try module load gcc mpi
try module switch gcc intel
try module save
try module list
try module restore
try module list
try module swap intel nosuch; echo "$CC"
try module swap gcc
try module load mpi gcc
try ml purge
(module load gcc; bash -c 'module list'); module list
module load gcc 2>/dev/null && echo "$CC"
module list 2>&1 | grep -c gcc
try module is-avail mpi nosuch
try module avail nosuch
export LMOD_SYSTEM_DEFAULT_MODULES=intel
try module reset
try module list
module purge; module load app
try module load intel
try module unload app
try module list
