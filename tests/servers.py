"""Real PostgreSQL, Redis, nginx and S3-compatible servers, on loopback, for the length of a `with` block."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.stack import eventually

PASSWORD = "only-for-tests"


def lacking(what):
    """Under CI, whatever a test needs must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"This test needs {what}.")


def program(name, *folders):
    path = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
    return shutil.which(name, path=path) or lacking(name)


@contextmanager
def mounted(folder, *options):
    as_root = ["sudo", "-n"] if os.geteuid() and os.environ.get("CI") else []
    if subprocess.run([*as_root, "mount", *options, folder], capture_output=True).returncode:
        lacking("the right to mount a folder")
    try:
        yield folder
    finally:
        subprocess.run([*as_root, "umount", "--lazy", folder], check=True)


def free_port():
    """A port that Linux gives to no other socket while the tests run, even when its server is down.

    A socket that is bound but not listening holds it. A server can share it, as both have SO_REUSEADDR.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    atexit.register(holder.close) if sys.platform == "linux" else holder.close()
    return port


class Server:
    user = process = None
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="linkwright-server-"))
        with ExitStack() as undo:  # Also if it skips, or fails to start.
            undo.callback(shutil.rmtree, self.folder)
            self.prepare()
            undo.callback(self.stop)
            self.start()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *error):
        self._undo.close()

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, user=self.user, cwd=self.folder
            )
        eventually(self._is_up)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(Exception):
            self.connect().close()
            return True

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port))


class Postgres(Server):
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    stop_signal = signal.SIGQUIT  # As in a crash: it must recover when it next starts.

    def prepare(self):
        initdb = program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))
        self.programs, self.databases = Path(initdb).parent, 0
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        options = "-D data -U linkwright -E UTF8 --no-locale --no-sync --auth=scram-sha-256 --pwfile=password"
        subprocess.run(
            [initdb, *options.split()], user=self.user, cwd=self.folder, check=True, capture_output=True
        )

    def command(self):
        options = f"-D data -F -h 127.0.0.1 -p {self.port} -c unix_socket_directories="
        return [self.programs / "postgres", *options.split()]

    def url(self, database):
        return f"postgres://linkwright:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def connect(self):
        import psycopg2

        return psycopg2.connect(self.url("postgres"))

    def new_database(self):
        self.databases += 1
        with closing(self.connect()) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE test_{self.databases}")
        return self.url(f"test_{self.databases}")


class Redis(Server):
    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --requirepass {PASSWORD}"
        return [program("redis-server"), *options.split(), "--save", ""]

    def url(self, number=0):
        return f"redis://:{PASSWORD}@127.0.0.1:{self.port}/{number}"


class RedisWithTls(Server):
    """Its certificate is for 127.0.0.1, and is signed by itself."""

    def prepare(self):
        self.certificate = self.folder / "certificate.pem"
        options = "-x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=tests"
        command = [program("openssl"), "req", *options.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        options = (
            f"--bind 127.0.0.1 --port 0 --tls-port {self.port} --tls-auth-clients no "
            "--tls-cert-file certificate.pem --tls-key-file key.pem"
        )
        return [program("redis-server"), *options.split(), "--save", ""]


class Nginx(Server):
    def __init__(self, location):
        self.location = location

    def prepare(self):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {} "
            f"http {{ access_log off; {folders} server {{ listen 127.0.0.1:{self.port}; {self.location} }} }}"
        )

    def command(self):
        return [program("nginx", "/usr/sbin"), "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]


class S3(Server):
    def command(self):
        return [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(self.port)]

    def new_bucket(self, name):
        """The environment that has Linkwright use it."""
        import boto3

        endpoint = f"http://127.0.0.1:{self.port}"
        keys = {"aws_access_key_id": "tests", "aws_secret_access_key": PASSWORD}
        boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket=name)
        return {name.upper(): value for name, value in keys.items()} | {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "LINKWRIGHT_S3_BUCKET": name,
        }
