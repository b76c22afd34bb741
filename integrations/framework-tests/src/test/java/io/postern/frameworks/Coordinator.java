package io.postern.frameworks;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.arjuna.common.recoveryPropertyManager;
import com.arjuna.ats.arjuna.recovery.RecoveryManager;
import com.arjuna.ats.internal.arjuna.recovery.AtomicActionRecoveryModule;
import com.arjuna.ats.internal.arjuna.utils.UuidProcessId;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTANodeNameXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.JTATransactionLogXAResourceOrphanFilter;
import com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule;
import com.arjuna.ats.jta.common.jtaPropertyManager;
import com.arjuna.ats.jta.recovery.XAResourceRecoveryHelper;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import io.postern.jms.PosternXAConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import jakarta.transaction.TransactionManager;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.derby.jdbc.ClientXADataSource;

/**
 * An application with Narayana in it, run as a process. Its arguments are the log's folder, the
 * queue manager's URL, the database's port, and either "recover" or a step and a key.
 */
final class Coordinator {
  static final String PAUSED = "The coordinator has paused";

  private Coordinator() {}

  public static void main(String[] arguments) throws Exception {
    configure(Path.of(arguments[0]));
    XASession jms = session(new PosternXAConnectionFactory(arguments[1] + "?reconnectMs=0"));
    javax.sql.XAConnection sql = database(Integer.parseInt(arguments[2])).getXAConnection();
    if (arguments[3].equals("recover")) {
      recover(jms.getXAResource(), sql.getXAResource());
    } else {
      transfer(jms, sql, new Steps(arguments[3]), arguments[4]);
    }
    System.exit(0);
  }

  /** Narayana opens no port with these settings. */
  static void configure(Path log) throws Exception {
    BeanPopulator.getDefaultInstance(ObjectStoreEnvironmentBean.class).setObjectStoreDir(log + "");
    for (String store : List.of("stateStore", "communicationStore")) {
      BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, store)
          .setObjectStoreDir(log + "");
    }
    arjPropertyManager.getCoreEnvironmentBean().setNodeIdentifier("shop");
    arjPropertyManager.getCoreEnvironmentBean().setProcessImplementation(new UuidProcessId());
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    recoveryPropertyManager.getRecoveryEnvironmentBean().setRecoveryListener(false);
  }

  static ClientXADataSource database(int port) {
    ClientXADataSource source = new ClientXADataSource();
    source.setServerName("127.0.0.1");
    source.setPortNumber(port);
    source.setDatabaseName("shop");
    return source;
  }

  private static XASession session(XAConnectionFactory factory) throws JMSException {
    XAConnection connection = factory.createXAConnection();
    connection.start();
    return connection.createXASession();
  }

  /** Takes an order, stores it and passes it on. The queue manager is the first to be asked. */
  private static void transfer(XASession jms, javax.sql.XAConnection sql, Steps steps, String key)
      throws Exception {
    TransactionManager transactions = com.arjuna.ats.jta.TransactionManager.transactionManager();
    transactions.setTransactionTimeout(600);
    transactions.begin();
    transactions.getTransaction().enlistResource(steps.watch("postern", jms.getXAResource()));
    transactions.getTransaction().enlistResource(steps.watch("database", sql.getXAResource()));
    String order = Texts.of(jms.createConsumer(jms.createQueue("IN." + key)).receive(60_000));
    PreparedStatement insert =
        sql.getConnection().prepareStatement("insert into orders values (?)");
    insert.setString(1, order);
    insert.executeUpdate();
    jms.createProducer(jms.createQueue("OUT." + key)).send(jms.createTextMessage(order));
    transactions.commit();
  }

  private static void recover(XAResource... resources) throws XAException {
    jtaPropertyManager.getJTAEnvironmentBean().setXaRecoveryNodes(List.of("shop"));
    jtaPropertyManager.getJTAEnvironmentBean().setOrphanSafetyInterval(1);
    jtaPropertyManager
        .getJTAEnvironmentBean()
        .setXaResourceOrphanFilters(
            List.of(
                new JTATransactionLogXAResourceOrphanFilter(),
                new JTANodeNameXAResourceOrphanFilter()));
    XARecoveryModule branches = new XARecoveryModule();
    branches.addXAResourceRecoveryHelper(new Resources(resources));
    var settings = recoveryPropertyManager.getRecoveryEnvironmentBean();
    settings.setRecoveryBackoffPeriod(1);
    settings.setRecoveryModules(List.of(new AtomicActionRecoveryModule(), branches));
    RecoveryManager recovery = RecoveryManager.manager(RecoveryManager.DIRECT_MANAGEMENT);
    System.out.println("In doubt: " + inDoubt(resources));
    for (int scan = 0; scan < 10 && !inDoubt(resources).equals(List.of(0, 0)); scan++) {
      recovery.scan();
    }
    System.out.println("Left: " + inDoubt(resources));
  }

  private static List<Integer> inDoubt(XAResource... resources) throws XAException {
    List<Integer> counts = new ArrayList<>();
    for (XAResource resource : resources) {
      counts.add(resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN).length);
    }
    return counts;
  }

  private record Resources(XAResource[] getXAResources) implements XAResourceRecoveryHelper {
    @Override
    public boolean initialise(String parameter) {
      return true;
    }
  }
}
