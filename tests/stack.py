"""Linkwright's own commands, run as a user runs them."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

LINKWRIGHT = str(Path(sys.executable).with_name("linkwright"))
# Seconds for anything that must happen. It only ends a hang, so it is far more than a busy machine needs.
PATIENCE = 300


def eventually(look, seconds=PATIENCE, pause=0.05):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s."
        time.sleep(pause)
    return found


class Command:
    """A long-running `linkwright` command, with its output in a file."""

    def __init__(self, arguments, environment, log):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                arguments, env=environment, stdout=output, stderr=output, cwd=log.parent
            )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def workers(self):
        """The process id of each worker that it has started, by name."""
        started = re.findall(r"Started worker (\S+) as process (\d+)", self.output)
        return {name: int(pid) for name, pid in started}

    def wait_for(self, pattern):
        def look():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return eventually(look)

    def stop(self):
        """As Ctrl-C does. Returns the exit status."""
        self.process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(PATIENCE)
        self.process.kill()
        return self.process.wait()


class Stack:
    """One installation: a home folder and an environment. Leaving its `with` block stops what it started."""

    def __init__(self, folder, program=LINKWRIGHT, **environment):
        self.folder, self.home, self.program = folder, folder / "home", program
        folder.mkdir(exist_ok=True)
        self.environment = os.environ | {"LINKWRIGHT_HOME": str(self.home)} | environment
        self.commands = []
        self._inside = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self._inside:
            self._inside.shutdown()
        for command in self.commands:
            command.stop()

    def start(self, *arguments, **environment):
        log = self.folder / f"{arguments[0]}-{len(self.commands)}.log"
        self.commands.append(Command([self.program, *arguments], self.environment | environment, log))
        return self.commands[-1]

    def serve(self, *options, port=0):
        self.server = self.start("serve", "--port", str(port), *options)
        self.url = self.server.wait_for(r"running at (\S+)/ ")[1]
        self.port = port or int(self.url.rpartition(":")[2])
        return self.server

    @property
    def first_link(self):
        return self.server.wait_for(r"first account: (\S+)\n")[1]

    def get(self, path, **headers):
        """The server's answer, read whole into `.body`. A redirect is not followed."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def run(self, *arguments):
        """A `linkwright` command that ends by itself."""
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, cwd=self.folder)

    def output_of(self, *arguments):
        """What a `linkwright` command prints. It must succeed."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def call(self, function, *arguments, **named):
        """Run a module-level function in a process that has this installation's database and storage."""
        if self._inside is None:
            context = multiprocessing.get_context("spawn")
            self._inside = ProcessPoolExecutor(1, context, _enter, (self.environment,))
        return self._inside.submit(_call, function.__module__, function.__name__, arguments, named).result()

    def add_user(self, name, password):
        self.call(_add_user, name, password)


def first_start(tmp_path_factory):
    """A real server and its workers, as on a first start: `stack.url`, `stack.first_link`."""
    with Stack(tmp_path_factory.mktemp("stack")) as running:
        running.serve()
        yield running


def _enter(environment):
    os.environ.clear()
    os.environ.update(environment)
    from recordlinkage_site.cli import load_django

    load_django()


def _call(module, name, arguments, named):
    from django.db import close_old_connections

    close_old_connections()
    return getattr(__import__(module, fromlist=[name]), name)(*arguments, **named)


def _add_user(name, password):
    from django.contrib.auth.models import User

    User.objects.create_superuser(name, password=password)
