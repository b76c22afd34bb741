/** Load whose every message is accounted for, and the faults of a replicated queue manager. */
package io.postern.server.ledger;
