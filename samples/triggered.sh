#!/bin/sh
# APPLICID takes no arguments, so a Java program is started through a script.
exec java -cp server/target/postern.jar samples/src/main/java/io/postern/samples/TriggeredProgram.java
