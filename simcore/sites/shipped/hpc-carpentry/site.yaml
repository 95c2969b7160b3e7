addresses: [cluster.hpc-carpentry.org, graham.computecanada.ca]
motd: Welcome to a simulated cluster for HPC Carpentry's lessons.
accounts: [def-sponsor00]
installed: [mpich]

storage:
  project: {path: /project/$ACCOUNT, quota: 1T}

modules:
  add:
    - {name: GCCcore, version: 9.3.0, summary: The GNU compilers}
    - {name: GCC, version: 9.3.0, summary: The GNU compilers, depends: [GCCcore/9.3.0]}
    - {name: CMake, version: 3.16.4-GCCcore-9.3.0, summary: A build system generator}
    - {name: GMP, version: 6.2.0-GCCcore-9.3.0, summary: Arithmetic of any precision}
    - {name: SQLite, version: 3.31.1-GCCcore-9.3.0, summary: A database in a file}
    - {name: OpenMPI, version: 4.0.3-GCC-9.3.0, summary: An MPI library}
    - {name: OpenBLAS, version: 0.3.9-GCC-9.3.0, summary: Linear algebra routines}
    - {name: gompi, version: 2020a, summary: The GNU compilers with Open MPI}
    - {name: FFTW, version: 3.3.8-gompi-2020a, summary: Fast Fourier transforms}
    - {name: foss, version: 2020a, summary: A toolchain of free software, depends: [gompi, OpenBLAS, FFTW]}
    - name: Python
      version: 3.8.2-GCCcore-9.3.0
      summary: The Python language
      depends: [GCCcore/9.3.0, SQLite, GMP]
    - name: SciPy-bundle
      version: 2020.03-foss-2020a-Python-3.8.2
      summary: Python's packages for science, with mpi4py
      depends: [foss, Python]
    - name: GROMACS
      version: 2020.1-foss-2020a-Python-3.8.2
      summary: Molecular dynamics
      depends: [foss, Python, SciPy-bundle]
  stand_for:
    GROMACS: {gmx_mpi: wave}
