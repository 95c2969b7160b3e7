import os

cpu_count = os.cpu_count
