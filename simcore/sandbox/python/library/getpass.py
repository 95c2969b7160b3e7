import os

getuser = os.getlogin
