type module >/dev/null 2>&1 || . /usr/share/lmod/lmod/init/bash
m=$HOME/modules
lua() { mkdir -p "$(dirname "$m/$1")"; cat > "$m/$1.lua"; }
for v in 12.3.0 13.2.0; do
lua Core/gcc/$v <<EOF
help("The GNU compilers, version $v.")
whatis("Description: GNU compilers")
family("compiler")
setenv("CC", "gcc")
prepend_path("PATH", "/opt/gcc/$v/bin")
prepend_path("MODULEPATH", "$m/Compiler/gcc/$v")
EOF
lua Compiler/gcc/$v/openmpi/4.1.6 <<EOF
whatis("Description: An MPI library")
family("mpi")
setenv("MPI_HOME", "/opt/gcc-$v/openmpi")
prepend_path("MODULEPATH", "$m/MPI/gcc/$v/openmpi/4.1.6")
EOF
done
lua Core/intel/2024.1 <<EOF
whatis("Description: Intel compilers")
family("compiler")
setenv("CC", "icx")
prepend_path("MODULEPATH", "$m/Compiler/intel/2024.1")
EOF
lua MPI/gcc/13.2.0/openmpi/4.1.6/hdf5/1.14.3 <<EOF
whatis("Description: Parallel data files")
setenv("HDF5_DIR", "/opt/hdf5")
EOF
for v in 3.10.13 3.12.1; do
lua Core/python/$v <<EOF
whatis("Description: The Python language")
prepend_path("PATH", "/opt/python/$v/bin")
EOF
done
export MODULEPATH=
module use "$m/Core"

lua Core/slurm/alpine <<< 'add_property("lmod", "sticky") setenv("S", "1")'
lua Core/StdEnv <<< 'load("slurm")'
module load StdEnv gcc
module purge; echo "status $?"
module list; echo "[$S]"
module load StdEnv
module unload StdEnv; echo "status $?"
module list
module load StdEnv
module --force unload StdEnv; module list
