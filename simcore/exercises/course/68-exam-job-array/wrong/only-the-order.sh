# must miss: counted
sed -i 's/time=10.*--wrap/time=10 -d afterok:$counts --wrap/' pipeline.sh
bash pipeline.sh
