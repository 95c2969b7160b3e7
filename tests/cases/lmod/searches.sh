type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
put Core/gcc/12.lua <<< 'family("compiler") prepend_path("MODULEPATH", os.getenv("HOME") .. "/mf/gcc")'
put Core/gcccore/12.lua </dev/null
put Core/python/3.11.lua <<< 'whatis("Description: Python") help("Run python3.")'
put Core/python/3.12.lua <<< 'whatis("Description: Python") help("Run python3.")'
put Core/biopython/1.8.lua <<< 'depends_on("python/3.11")'
put Core/python-tools/1.lua </dev/null
put gcc/python/3.12.lua <<< 'setenv("FAST", "1")'
put gcc/boost/1.85.lua </dev/null
try module spider gcc
try module spider python
try module spider python/3.12
try module spider Python
try module spider boo
try module -t spider python/3.11
try module keyword python
try module load python
try module load gcc
try module avail python
try module load biopython
try module list
try module show python
try module unload gcc
try module load boost/1.85
try module load boost/2
try module whatis boost
try module help boost
try module -t avail
try module -t -d avail
