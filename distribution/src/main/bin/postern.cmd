@echo off
rem Runs Postern from where it was unpacked. POSTERN_OPTS is a list of JVM options.
rem Delayed expansion, which the caller may have turned on, would drop each ! from the arguments.
setlocal DisableDelayedExpansion
set "POSTERN_JAVA=java"
if defined JAVA_HOME set "POSTERN_JAVA=%JAVA_HOME:"=%\bin\java"
"%POSTERN_JAVA%" %POSTERN_OPTS% -jar "%~dp0..\lib\postern.jar" %*
exit /b %ERRORLEVEL%
