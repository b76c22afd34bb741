/**
 * Drives a server with a small heap and disk through random features until it refuses, kills it,
 * and drains it. An oracle that knows only what the JMS calls returned checks every message.
 */
package io.postern.server.overload;
