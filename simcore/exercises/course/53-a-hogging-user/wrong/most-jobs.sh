# must miss: user
answer user {{ busy }}
