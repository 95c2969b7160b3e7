mv heat/part.c heat/{{ part }}.c
mv heat/part.h heat/{{ part }}.h
