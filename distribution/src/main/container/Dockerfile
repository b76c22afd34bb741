# From the top of the unpacked archive: docker build -f container/Dockerfile -t postern:0.2.0 .
ARG BASE=eclipse-temurin:17-jre
FROM ${BASE}

COPY bin/postern /opt/postern/bin/
COPY lib /opt/postern/lib
COPY licenses /opt/postern/licenses
COPY LICENSE NOTICE /opt/postern/
RUN install -d -o 10001 -g 0 -m 0770 /var/lib/postern

# A class-data archive would be lost with the container, so none is made. A replica may come back
# at a new address, and by default the JVM would try the old one for 30 seconds.
ENV PATH=/opt/postern/bin:$PATH \
    POSTERN_CACHE=off \
    POSTERN_OPTS="-XX:MaxRAMPercentage=50 -Dsun.net.inetaddr.ttl=2"
USER 10001:0
WORKDIR /var/lib/postern
VOLUME /var/lib/postern
EXPOSE 1414 9414
ENTRYPOINT ["postern"]
CMD ["start", "--name=QM1", "--data=/var/lib/postern/QM1", "--bind=0.0.0.0", "--http-port=9414"]
