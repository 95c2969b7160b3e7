mkdir books logs
for n in {1..{{ inputs }}}; do echo "The text of book $n." > books/book-$n.txt; done
