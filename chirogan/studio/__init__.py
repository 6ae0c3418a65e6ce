"""`chirogan studio`: a local page over the Python API.

server     starts and stops it, and keeps others out
making     the requests of a project's four steps
trying     those of the two tabs that need no project
jobs       long work, in the background
messages   the library's errors and notes, as keys of `page/words.json`
"""
