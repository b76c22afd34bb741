// Sends three orders to the queue ORDERS. Usage: node send.js [URL]
const connection = require('./connect');

const sender = connection.open_sender('ORDERS');
let sent = 0;
let accepted = 0;

sender.on('sendable', () => {
  while (sender.sendable() && sent < 3) {
    sent++;
    // AMQP messages are not durable unless they say so.
    sender.send({ body: `order ${sent}`, durable: true, application_properties: { number: sent } });
  }
});

// A durable message is on disk once it is accepted.
sender.on('accepted', () => {
  console.log(`Sent order ${++accepted}`);
  if (accepted === 3) {
    connection.close();
  }
});
