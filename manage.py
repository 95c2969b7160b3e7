#!/usr/bin/env python
import sys

from classroom.commands.manage import main

sys.exit(main(sys.argv[1:]))
