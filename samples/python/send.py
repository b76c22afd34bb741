"""Sends three orders to the queue ORDERS. Usage: send.py [URL]"""

import sys

from proton import Message
from proton.utils import BlockingConnection

url = sys.argv[1] if len(sys.argv) > 1 else "amqp://localhost:1414"
connection = BlockingConnection(url, timeout=60)
try:
    sender = connection.create_sender("ORDERS")
    for number in (1, 2, 3):
        # AMQP messages are not durable unless they say so. This returns once it is on disk.
        sender.send(Message(body=f"order {number}", durable=True, properties={"number": number}))
        print(f"Sent order {number}")
finally:
    connection.close()
