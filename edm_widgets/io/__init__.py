"""The pipeline of `read_table`: load the file, detect its layout, convert its columns, and index it by time.

Each stage appends sentences to the account, the log of its changes that becomes `attrs["account"]`.
"""
