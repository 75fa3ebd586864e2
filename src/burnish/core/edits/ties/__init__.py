"""Find the ties between a candidate's hunks.

Most ties hold both ways: hunks in one function, a rename and its uses, a signature and its changed calls, moved text,
code and its comment, a heading and its links. Some hold one way. A use needs the name that is added, a removal needs
every hunk that stops using the name, and a link needs its new file. Languages with no parser, and files over 2 MB, are
tied by indentation and by the words that change.
"""
