// Connects to the URL on the command line, and ends the program with a message at any failure.
const rhea = require('rhea');

function fail(error) {
  console.error(error?.description ?? error?.message ?? 'The connection was lost');
  process.exit(1);
}

const url = new URL(process.argv[2] ?? 'amqp://localhost:1414');
const connection = rhea.connect({
  transport: url.protocol === 'amqps:' ? 'tls' : 'tcp',
  host: url.hostname,
  port: Number(url.port || 1414),
  username: decodeURIComponent(url.username) || undefined,
  password: decodeURIComponent(url.password) || undefined,
  reconnect: false,
});
connection.on('disconnected', (context) => fail(context.error));
connection.on('connection_error', (context) => fail(context.error));
connection.on('sender_error', (context) => fail(context.sender.error));
connection.on('receiver_error', (context) => fail(context.receiver.error));
connection.on('rejected', (context) => fail(context.delivery.remote_state.error));

module.exports = connection;
