#!/bin/bash
#SBATCH --job-name=count
#SBATCH --time=00:15:00

./count books/book-1.txt
