package io.postern.frameworks;

import io.postern.ra.PosternActivationSpec;
import io.postern.ra.PosternResourceAdapter;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import java.util.List;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** The resource adapter in a {@link Container}: it connects for a recovery scan, and is stopped. */
public final class AdapterDeployment implements Consumer<List<String>> {
  @Override
  public void accept(List<String> arguments) {
    PosternResourceAdapter adapter = new PosternResourceAdapter();
    adapter.setUrl(arguments.get(0));
    try {
      ActivationSpec[] specs = {new PosternActivationSpec()};
      adapter.getXAResources(specs)[0].recover(XAResource.TMSTARTRSCAN);
    } catch (ResourceException | XAException e) {
      throw new IllegalStateException(e);
    } finally {
      adapter.stop();
    }
  }
}
