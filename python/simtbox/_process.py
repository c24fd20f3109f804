"""The executable that does all the work, started once for each Python process."""

from __future__ import annotations

import atexit
import contextlib
import os
import socket
import subprocess
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

from ._connection import Connection, Message, Target
from ._errors import error_of

EXECUTABLE = Path(__file__).parent / "bin" / "simtbox"

_SOCKET_BUFFER_BYTES = 1 << 20
_EXIT_SECONDS = 5

# Held while sockets are made, so that a fork knows all that it must close.
_lock = threading.RLock()
_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()
_current: Process | None = None


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    ours, theirs = socket.socketpair()
    for end in (ours, theirs):
        end.settimeout(None)
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BUFFER_BYTES)
    _sockets.add(ours)
    return ours, theirs


class Process:
    """Ends when its standard input does, and so however Python ends."""

    def __init__(self) -> None:
        self._control, theirs = _socket_pair()
        with theirs:
            # In a session of its own, since only Python knows what a Ctrl-C is meant for.
            self._child = subprocess.Popen(
                [EXECUTABLE, "bridge"], stdin=theirs.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
            )
        self._idle: list[Connection] = []
        # Buffers that were collected. The next request frees them, since a finaliser must not wait.
        self.garbage: list[int] = []

    def call(self, request: Message, payloads: Sequence[memoryview] = (), into: Sequence[Target] = ()) -> Message:
        """Gives the reply to a request, or raises its error."""
        if self.garbage:
            with _lock:
                request["free"] = [self.garbage.pop() for _ in range(len(self.garbage))]
        try:
            reply = self._exchange(request, payloads, into)
        except (EOFError, ConnectionError) as broken:
            if isinstance(broken, BrokenPipeError) and not self._has_ended():
                raise  # sys.stdout's
            raise RuntimeError(f"the simtbox process has ended with status {self.stop()}") from None
        if "error" in reply:
            raise error_of(reply)
        return reply

    def _exchange(self, request: Message, payloads: Sequence[memoryview], into: Sequence[Target]) -> Message:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            reply = connection.exchange(request, payloads, into)
        except BaseException:
            connection.close()
            raise
        self._idle.append(connection)
        return reply

    def _connect(self) -> Connection:
        with _lock:
            (data, their_data), (lifeline, their_lifeline) = _socket_pair(), _socket_pair()
            with their_data, their_lifeline:
                socket.send_fds(self._control, [b"c"], [their_data.fileno(), their_lifeline.fileno()])
        return Connection(data, lifeline)

    def _has_ended(self) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout=0.5)
        return self._child.returncode is not None

    def stop(self) -> int:
        """Ends the process, and gives its exit status. The next call starts another."""
        global _current
        with _lock:
            if _current is self:
                _current = None
            self._control.close()
            while self._idle:
                self._idle.pop().close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self._child.wait(_EXIT_SECONDS)
        self._child.kill()
        return self._child.wait()

    def disown(self) -> None:
        # Popen would warn that a process, which is not this one's, is still running.
        self._child.returncode = 0


def current() -> Process:
    global _current
    if _current is not None:
        return _current
    with _lock:
        _current = _current or Process()
        return _current


@atexit.register
def _stop() -> None:
    if _current is not None:
        _current.stop()


def _leave_to_parent() -> None:
    global _current
    for inherited in list(_sockets):
        inherited.close()
    if _current is not None:
        _current.disown()
    _current = None
    _lock.release()


os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_leave_to_parent)
