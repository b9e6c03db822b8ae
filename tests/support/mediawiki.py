"""A private MediaWiki on loopback: Debian's package, PHP's own server and SQLite."""

import sqlite3
import subprocess
from contextlib import closing
from html import escape

from needs import require_path, require_program
from running import ENV, free_port, is_listening, wait_for

USER, PASSWORD = "Reader", "hush-hush-wiki-7"
_PRIVATE = """
$wgGroupPermissions['*']['read'] = false;
$wgGroupPermissions['*']['edit'] = false;
$wgGroupPermissions['*']['createaccount'] = false;
$wgJobRunRate = 0;
$wgCacheDirectory = __DIR__ . '/cache';
"""
_EDITED = "page revision archive logging watchlist user_properties page_restrictions ipblocks"


class Wiki:
    """``articles`` maps titles to wikitext. Its one user is an administrator."""

    def __init__(self, folder, articles):
        self._folder, self._root = folder, require_path("/usr/share/mediawiki/index.php").parent
        self._php, port = require_program("php"), free_port()
        self.origin = f"http://127.0.0.1:{port}"
        self._script(
            "install",
            *("--dbtype", "sqlite", "--dbpath", folder, "--dbname", "wiki", "--confpath", folder),
            *("--server", self.origin, "--scriptpath", "", "--skins", "Vector"),
            *("--pass", PASSWORD, "Handbook", USER),
        )
        with (folder / "LocalSettings.php").open("a") as settings:
            settings.write(_PRIVATE)
        pages = "".join(
            f"<page><title>{title}</title><revision><timestamp>2099-01-01T00:00:00Z</timestamp>"
            f"<text>{escape(text)}</text></revision></page>"
            for title, text in articles.items()
        )
        self._script("importDump", input=f"<mediawiki>{pages}</mediawiki>".encode())
        self._log = folder / "requests.log"
        with self._log.open("w") as log:
            command = [self._php, "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}"]
            self._server = subprocess.Popen(command, cwd=self._root, env=self._env, stderr=log)
        wait_for(lambda: is_listening(port))

    @property
    def requests(self):
        """Each as ``GET /path``."""
        lines = self._log.read_text().splitlines()
        return [line.partition("]: ")[2] for line in lines if "]: " in line]

    def contents(self):
        """All that a user could have changed."""
        with self._database() as database:
            # Showing a page may stamp it as touched, which is no edit.
            columns = {"page": "page_namespace, page_title, page_latest"}
            return {
                table: database.execute(f"SELECT {columns.get(table, '*')} FROM {table}").fetchall()
                for table in _EDITED.split()
            }

    def revoke_sessions(self):
        with self._database() as database:
            database.execute("UPDATE user SET user_token = lower(hex(randomblob(16)))")
            database.commit()

    def close(self):
        self._server.terminate()
        self._server.wait()

    @property
    def _env(self):
        return ENV | {"MW_CONFIG_FILE": str(self._folder / "LocalSettings.php")}

    def _database(self):
        return closing(sqlite3.connect(self._folder / "wiki.sqlite", timeout=30))

    def _script(self, name, *arguments, input=None):
        command = [self._php, self._root / "maintenance" / f"{name}.php", *arguments]
        done = subprocess.run(command, env=self._env, input=input, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
