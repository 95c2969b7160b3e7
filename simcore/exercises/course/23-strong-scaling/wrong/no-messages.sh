# must miss: divided
# must miss: scales
sed -i -e 's/row = 0; row < rows; row++/row = rank; row < rows; row += size/' -e 's/total = inside/total = inside * size/' area.c
