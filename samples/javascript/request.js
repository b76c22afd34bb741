// Asks the queue PRICES for the price of tea, and waits for the reply. Usage: node request.js [URL]
const { randomUUID } = require('node:crypto');
const connection = require('./connect');

const id = randomUUID();
// A dynamic source is a temporary queue, which the queue manager names.
const replies = connection.open_receiver({ source: { dynamic: true } });

replies.on('receiver_open', () => {
  const sender = connection.open_sender('PRICES');
  sender.once('sendable', () => {
    sender.send({ message_id: id, reply_to: replies.source.address, body: 'tea' });
  });
});

replies.on('message', ({ message }) => {
  if (message.correlation_id === id) {
    console.log(message.body);
  } else {
    console.error(`The reply answers ${message.correlation_id}, and not ${id}`);
    process.exitCode = 1;
  }
  connection.close();
});
