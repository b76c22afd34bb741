package io.postern.ra;

import io.postern.transport.frame.BranchId;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.nio.charset.StandardCharsets;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A local transaction, run as an XA branch that commits in one phase. So it needs no session of its
 * own, and takes in producers and consumers that were made before it began. Its monitor guards it.
 */
final class XaLocalTransaction implements LocalTransaction {
  private static final Logger LOG = LoggerFactory.getLogger(XaLocalTransaction.class);
  private static final int FORMAT = 0x504F5354;

  /** The server times its transactions out, so the queue manager's own limit must not be met. */
  private static final int TIMEOUT_SECONDS = 24 * 60 * 60;

  private final XAResource resource;
  private @Nullable Xid current;

  XaLocalTransaction(XAResource resource) {
    this.resource = resource;
  }

  @Override
  public synchronized void begin() throws ResourceException {
    byte[] unique = UUID.randomUUID().toString().getBytes(StandardCharsets.US_ASCII);
    Xid xid = BranchId.of(FORMAT, unique, new byte[] {1});
    try {
      resource.setTransactionTimeout(TIMEOUT_SECONDS);
      resource.start(xid, XAResource.TMNOFLAGS);
      resource.setTransactionTimeout(0);
    } catch (XAException e) {
      throw failure("begin", e);
    }
    current = xid;
  }

  @Override
  public synchronized void commit() throws ResourceException {
    Xid xid = current;
    if (xid == null) {
      throw new LocalTransactionException("There is no local transaction to commit");
    }
    try {
      resource.end(xid, XAResource.TMSUCCESS);
      resource.commit(xid, true);
      current = null;
    } catch (XAException e) {
      throw failure("commit", e);
    }
  }

  @Override
  public synchronized void rollback() throws ResourceException {
    Xid xid = current;
    current = null;
    try {
      if (xid != null) {
        endQuietly(xid);
        resource.rollback(xid);
      }
    } catch (XAException e) {
      if (e.errorCode != XAException.XAER_NOTA) {
        throw failure("roll back", e);
      }
    }
  }

  /** Without {@code end}, the session would mistake the rollback for a timeout. */
  private void endQuietly(Xid xid) {
    try {
      resource.end(xid, XAResource.TMFAIL);
    } catch (XAException e) {
      LOG.debug("A local transaction cannot be ended, and its rollback will say why", e);
    }
  }

  private static ResourceException failure(String action, XAException cause) {
    return new LocalTransactionException(
        "Cannot " + action + " a local transaction: " + cause.getMessage(), cause);
  }
}
