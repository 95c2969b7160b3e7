addresses: [login.hpc.cam.ac.uk]
motd: Welcome to a simulated cluster for the course "Working on HPC Clusters".
accounts: [training-cpu]

storage:
  home: {path: /home/$USER, quota: 40G}
  scratch: {path: /home/$USER/rds/hpc-work, quota: 1T, type: lustre}

modules:
  add:
    - {name: bowtie, version: 2.5.0, summary: A stand-in for the read aligner Bowtie 2}
    - {name: gcc, version: "11.4.0", summary: The GNU compilers}
    - {name: openmpi, version: "4.1.5", summary: An MPI library, depends: [gcc]}
    - {name: python, version: "3.11.7", summary: The Python language}
    - {name: csv, version: "1.0", summary: A part of Python, depends: [python]}
    - {name: numpy, version: "1.26.4", summary: Arrays for Python, depends: [python]}
    - {name: pandas, version: "2.2.1", summary: Tables for Python, depends: [numpy]}
    - {name: matplotlib, version: "3.8.3", summary: Charts for Python, depends: [numpy]}
  stand_for: {bowtie: bowtie2}
