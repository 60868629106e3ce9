"""`python -IS client.py SOCKET ARGUMENT...` stands in for `hookd ARGUMENT...`, which the server then runs.

It does without `socket` and `json`, which are slow to import.
"""

import _socket
import marshal
import os
import struct
import sys

connection = _socket.socket(_socket.AF_UNIX)
connection.connect(sys.argv[1])
connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("3i", 0, 1, 2))])
connection.sendall(marshal.dumps((sys.argv[2:], os.getcwd(), dict(os.environ))))
connection.shutdown(_socket.SHUT_WR)
sys.exit(int(connection.recv(8) or 1))  # A crash sends no status.
