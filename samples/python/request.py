"""Asks the queue PRICES for the price of tea, and waits for the reply. Usage: request.py [URL]"""

import sys
import uuid

from proton import Message
from proton.utils import BlockingConnection

url = sys.argv[1] if len(sys.argv) > 1 else "amqp://localhost:1414"
connection = BlockingConnection(url, timeout=60)
try:
    # A dynamic source is a temporary queue, which the queue manager names.
    replies = connection.create_receiver(None, dynamic=True)
    request = Message(id=uuid.uuid4(), reply_to=replies.link.remote_source.address, body="tea")
    connection.create_sender("PRICES").send(request)

    reply = replies.receive()
    replies.accept()
    if reply.correlation_id != request.id:
        sys.exit(f"The reply answers {reply.correlation_id}, and not {request.id}")
    print(reply.body)
finally:
    connection.close()
