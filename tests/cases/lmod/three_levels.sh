type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/mf
put() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1"; }
try() { echo "\$ $*"; "$@"; echo "[$?]"; }
export MODULEPATH=$m/Core
for c in gcc/11 gcc/13 nvhpc/24; do
put Core/$c.lua <<'EOF'
family("compiler")
pushenv("CC", myModuleName())
prepend_path("MODULEPATH", pathJoin(os.getenv("HOME"), "mf/Compiler", myModuleFullName()))
EOF
for mpi in impi/2021 ompi/5; do
put Compiler/$c/$mpi.lua <<'EOF'
family("mpi")
pushenv("CC", "mpicc")
local compiler = hierarchyA(myModuleFullName(), 1)[1]
prepend_path("MODULEPATH", pathJoin(os.getenv("HOME"), "mf/MPI", compiler, myModuleFullName()))
EOF
done; done
for at in gcc/11/ompi/5 gcc/13/ompi/5 gcc/13/impi/2021; do
put MPI/$at/fftw/3.3.lua <<< 'whatis("Description: Transforms")'
put MPI/$at/md/2024.lua <<< 'depends_on("fftw")'
done
put Compiler/gcc/13/blas/1.lua </dev/null
export CC=cc
try module spider md
try ml gcc ompi md blas
try ml impi
ml
try ml gcc/11
ml
try ml ompi
ml
try ml -md
try ml nvhpc
echo "$CC"
try module swap nvhpc gcc
ml
try ml -gcc
echo "$CC"
try ml av fftw
try module purge
ml
