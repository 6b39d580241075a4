"""A worker's probe: does its pod have a connection to the broker's port?

It asks the kernel, since a managed broker may need TLS, refuse CLIENT LIST, or see all pods at one address.
"""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

port = urlsplit(os.environ["TABLESTREAM_BROKER_URL"].strip()).port or 6379
established = f":{port:04X} 01 "
if not any(established in table.read_text() for table in Path("/proc/net").glob("tcp*")):
    sys.exit("Not connected to the broker")
