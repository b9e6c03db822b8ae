import subprocess
from itertools import count

import pytest
from loopback import Site
from needs import require_program
from running import Crawl, free_port, is_listening, wait_for


@pytest.fixture
def serve():
    """Start a `Site` with these routes."""
    sites = []

    def start(*args, **kwargs):
        sites.append(Site(*args, **kwargs))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def launch(tmp_path):
    """Start a `Crawl`, each in a folder of its own."""
    numbers, crawls = count(), []

    def start(*args, **kwargs):
        crawls.append(Crawl(tmp_path / f"run{next(numbers)}", *args, **kwargs))
        return crawls[-1]

    yield start
    for started in crawls:
        started.process.kill()
        started.process.wait()


@pytest.fixture
def crawl(launch):
    """Run a `Crawl` to its end, and check its exit status."""
    return lambda *args, status=0, **kwargs: launch(*args, **kwargs).wait(status)


class RedisServer:
    def __init__(self, folder):
        self.port, self._folder = free_port(), folder
        self.url = f"redis://:hush-hush@127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = f"--port {self.port} --bind 127.0.0.1 --requirepass hush-hush --appendonly yes"
        self.process = subprocess.Popen(
            [require_program("redis-server"), *options.split(), "--dir", self._folder],
            stdout=subprocess.DEVNULL,
        )
        wait_for(lambda: is_listening(self.port))

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture
def redis_server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "redis"])
def state(request, tmp_path):
    """A value for the ``state`` option, on each back end in turn."""
    if request.param == "sqlite":
        return str(tmp_path / "state")
    return request.getfixturevalue("redis_server").url + "#test"


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """A file with a key and a self-signed certificate for 127.0.0.1."""
    path = tmp_path_factory.mktemp("tls") / "site.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext"
    command = [
        require_program("openssl"),
        *request.split(),
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        "-",
    ]
    path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return path
