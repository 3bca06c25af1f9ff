/* Fills a database in memory, and prints the rows of queries of many kinds. */
#include <stdio.h>

#include "sqlite3.h"

static const char statements[] =
    "CREATE TABLE t(id INTEGER PRIMARY KEY, n INT, x REAL, word TEXT);"
    "WITH RECURSIVE r(i, s) AS (VALUES(1, 1) UNION ALL"
    "  SELECT i + 1, s * 48271 % 2147483647 FROM r WHERE i < 5000)"
    "  INSERT INTO t SELECT i, s % 1000 - 500, s / 7e3, printf('%x-%d', s, i % 13) FROM r;"
    "CREATE INDEX by_n ON t(n, word);"
    "CREATE TABLE log(id, old);"
    "CREATE TRIGGER keep AFTER UPDATE ON t BEGIN INSERT INTO log VALUES(old.id, old.n); END;"
    "UPDATE t SET n = (n << 33) | (id & 255) WHERE id % 17 = 0;"
    "BEGIN; DELETE FROM t WHERE word LIKE '%a%'; ROLLBACK;"
    "DELETE FROM t WHERE word GLOB '*[bc]-1?';"
    "SELECT n % 7, count(*), sum(n), round(avg(x), 3), min(word), max(x) FROM t GROUP BY 1;"
    "SELECT a.id, b.word FROM t a JOIN t b ON a.n = b.n + 1 ORDER BY b.x DESC, 1 LIMIT 40;"
    "SELECT id, sum(n) OVER (ORDER BY id ROWS 3 PRECEDING), rank() OVER (ORDER BY n)"
    "  FROM t WHERE id < 60 ORDER BY id;"
    "SELECT old FROM log WHERE id IN (SELECT id FROM t WHERE n < 0)"
    "  EXCEPT SELECT n FROM t WHERE id < 900;"
    "SELECT hex(word), upper(substr(word, 2, 5)), CAST(x AS INT) / -3, ~n >> 2 FROM t LIMIT 40;"
    "SELECT date('2000-02-28', '+400 days'), strftime('%j %w %H', 1e9, 'unixepoch'),"
    "  9223372036854775807 + 1, json_extract('{\"a\": [1, 2.5, \"\\u00e9\"]}', '$.a[2]');"
    "ANALYZE; VACUUM; PRAGMA integrity_check; PRAGMA page_count;";

static int print_row(void *unused, int count, char **cells, char **names) {
    for (int i = 0; i < count; i++) printf("%s|", cells[i] ? cells[i] : "NULL");
    return putchar('\n') == EOF;
}

int main(void) {
    sqlite3 *database;
    int failed = sqlite3_open(":memory:", &database) ||
                 sqlite3_exec(database, statements, print_row, NULL, NULL);
    if (failed) fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    sqlite3_close(database);
    return failed;
}
