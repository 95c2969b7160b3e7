# must miss: fault
answer fault {{ fault }}
