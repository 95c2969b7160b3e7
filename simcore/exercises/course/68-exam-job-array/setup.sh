mkdir books logs
for n in $(seq {{ start }} {{ end }}); do echo "The text of book $n." > books/book-$n.txt; done
