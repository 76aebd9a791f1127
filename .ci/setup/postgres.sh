# Debian's PostgreSQL. `with_postgres COMMAND…` runs a command against a throw-away server on loopback.
apt_install postgresql
# For the commands in docs/api.md and docs/server.md.
apt_install curl jq sqlite3

# PostgreSQL refuses to run as root.
export SIGNOFF_TEST_PG_CTL="$CI_TOOLS/pg_ctl"
cat >"$SIGNOFF_TEST_PG_CTL" <<SCRIPT
#!/bin/sh
cd /
[ "\$(id -u)" = 0 ] && as="$(command -v runuser || echo /usr/sbin/runuser) -u postgres --"
exec \$as "$(printf '%s\n' /usr/lib/postgresql/*/bin/pg_ctl | sort -V | tail -1)" --silent "\$@"
SCRIPT
chmod +x "$SIGNOFF_TEST_PG_CTL"

with_postgres() (
  folder=$(mktemp -d /tmp/signoff-postgres.XXXXXX)
  trap '"$SIGNOFF_TEST_PG_CTL" stop -D "$folder/data" -m immediate; rm -rf "$folder"' EXIT
  [ "$(id -u)" != 0 ] || chown postgres "$folder"
  "$SIGNOFF_TEST_PG_CTL" initdb -D "$folder/data" -o "-U signoff -A trust -E UTF8 --no-locale --no-sync" || exit
  # Below the ports that the system hands out, and the next one if it is taken.
  for port in $(seq 25432 25451); do
    settings="-h 127.0.0.1 -p $port -k $folder -N 300"
    if "$SIGNOFF_TEST_PG_CTL" start -D "$folder/data" -l "$folder/log" -o "$settings" 2>/dev/null; then
      SIGNOFF_TEST_POSTGRES="postgres://signoff@127.0.0.1:$port/postgres" "$@"
      exit
    fi
  done
  cat "$folder/log" >&2
  exit 1
)
