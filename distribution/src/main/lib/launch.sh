# shellcheck shell=sh disable=SC2154,SC3067 # The caller sets $jar. dash and BusyBox have -O too.
# The part that the launchers share: runs $jar with the caller's arguments. The JVM starts sooner
# with a class-data archive, which the first launch makes in the background for the later ones.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "postern: $java was not found. Install Java 17 or later, or set JAVA_HOME" >&2
  exit 1
fi

# Without a locale, the JVM says only that an unexpected error kept it from opening such a jar.
case $jar in *[!\ -~]*)
  if [ "$(locale charmap 2>/dev/null)" = ANSI_X3.4-1968 ]; then
    echo "postern: the path $jar is not ASCII. Use a locale that fits, such as LC_ALL=C.UTF-8" >&2
    exit 1
  fi
  ;;
esac

# An archive's name is made of the paths of the jar and the JVM ($family), then their sizes and
# times ($stem), then its own length. Fails if no archive is to be used.
name_archive() {
  case ${POSTERN_OPTS:-}${JAVA_TOOL_OPTIONS:-}${JDK_JAVA_OPTIONS:-} in
    *-Xshare* | *Archive* | *AOT*) return 1 ;;
  esac
  # Under sudo the home may be another user's, who would be left with a .cache that is root's.
  [ -n "${POSTERN_CACHE:-}" ] || [ -O "${HOME:-}" ] || return 1
  cache=${POSTERN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/postern}
  # The JVM reads a colon as the end of a file's name.
  case $cache in off | *:*) return 1 ;; esac
  [ -d "$cache" ] || (umask 077 && mkdir -p -- "$cache") || return 1
  [ -O "$cache" ] || return 1
  jvm=$(command -v "$java")
  paths=$(printf '%s\n' "$jar" "$jvm" | cksum)
  # shellcheck disable=SC2012 # The listing is only summed.
  files=$(LC_ALL=C TZ=UTC0 ls -iLn -- "$jar" "$jvm" | cksum)
  family=$cache/${paths%% *}
  stem=$family-${files%% *}
}

# The name that this file has if it is whole. A JVM crashes on an archive that was cut short.
name_when_whole() {
  printf '%s-%d.jsa' "$stem" "$(wc -c <"$1")"
}

# An archive is code, so another user's is not trusted.
find_archive() {
  for archive in "$stem"-*.jsa; do
    [ -O "$archive" ] && [ "$archive" = "$(name_when_whole "$archive")" ] && return 0
  done
  return 1
}

# Archives the classes that the demo loads. The draft folder is the lock, and only a whole archive
# leaves it. A draft that failed or was killed holds off the next attempt for ten minutes.
make_archive() {
  draft=$family.draft
  [ -z "$(find "$draft" -prune -mmin +10)" ] || rm -rf -- "$draft"
  umask 077
  mkdir -- "$draft" || return 0
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  nice "$java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx256m -Djava.io.tmpdir="$draft" \
    -XX:ArchiveClassesAtExit="$draft/$$.jsa" -jar "$jar" demo || return 0
  rm -f -- "$family"-*.jsa
  mv -- "$draft/$$.jsa" "$(name_when_whole "$draft/$$.jsa")" && rm -rf -- "$draft"
}

set -- -jar "$jar" "$@"
# shellcheck disable=SC2086 # POSTERN_OPTS is a list of JVM options.
set -- ${POSTERN_OPTS:-} "$@"
if name_archive 2>/dev/null; then
  if find_archive 2>/dev/null; then
    # The JVM goes on without an archive that is damaged or does not suit it. It must not say so
    # on standard output, which may be a message's body.
    set -- -XX:SharedArchiveFile="$archive" -XX:+VerifySharedSpaces '-Xlog:cds*=off' "$@"
  else
    (
      exec </dev/null >/dev/null 2>&1
      make_archive &
    )
  fi
fi
exec "$java" "$@"
