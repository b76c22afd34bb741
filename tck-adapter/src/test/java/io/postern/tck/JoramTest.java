package io.postern.tck;

import org.junit.platform.suite.api.IncludeEngines;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The whole JORAM suite, which finds {@link JoramAdmin} through provider.properties. */
@Suite
@IncludeEngines("junit-vintage")
@SelectPackages("org.objectweb.jtests.jms.conform")
class JoramTest {}
