// Receives three messages from the queue ORDERS. Usage: node receive.js [URL]
const connection = require('./connect');

const receiver = connection.open_receiver({ source: 'ORDERS', autoaccept: false, credit_window: 0 });
receiver.add_credit(3);
let received = 0;

receiver.on('message', ({ message, delivery }) => {
  console.log(`Received ${message.body}`);
  // Until it is accepted, a message returns to its queue if this program fails.
  delivery.accept();
  if (++received === 3) {
    connection.close();
  }
});
