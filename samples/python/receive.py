"""Receives three messages from the queue ORDERS. Usage: receive.py [URL]"""

import sys

from proton.utils import BlockingConnection

url = sys.argv[1] if len(sys.argv) > 1 else "amqp://localhost:1414"
connection = BlockingConnection(url, timeout=60)
try:
    receiver = connection.create_receiver("ORDERS")
    for _ in range(3):
        message = receiver.receive()
        print(f"Received {message.body}")
        # Until it is accepted, a message returns to its queue if this program fails.
        receiver.accept()
finally:
    connection.close()
