# must miss: separate
echo '.PHONY: heat' >> heat/Makefile
