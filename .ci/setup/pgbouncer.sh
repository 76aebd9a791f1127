# The service is tested behind Debian's PgBouncer.
apt_install pgbouncer
export SIGNOFF_TEST_PGBOUNCER=/usr/sbin/pgbouncer
