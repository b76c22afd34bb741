#!/bin/sh
# APPLICID takes no arguments, so a Java program is started through a script.
# The jar is in lib in the archive, and in server/target in a checkout.
exec java -cp lib/postern.jar:server/target/postern.jar samples/src/main/java/io/postern/samples/TriggeredProgram.java
