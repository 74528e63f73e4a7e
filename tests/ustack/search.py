# SPDX-License-Identifier: GPL-2.0
# search.py THREADS: so many threads run a regular expression that backtracks.
import _thread
import re
import sys

pattern = re.compile("(x+x+)+y")


def search():
    while True:
        pattern.match("x" * 14)


for _ in range(int(sys.argv[1]) - 1):
    _thread.start_new_thread(search, ())
print("started", flush=True)
search()
