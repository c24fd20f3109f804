"""One conversation with the executable. internal/bridge describes the messages."""

from __future__ import annotations

import codecs
import contextlib
import json
import select
import signal
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

Message = dict[str, Any]

_LENGTH_BYTES = 4
# Up to this size, joining the parts of a request is quicker than a system call for each.
_JOINED_BYTES = 256 << 10
# Signals that do not end a wait, such as _thread.interrupt_main's, are seen this often.
_PATIENCE_MS = 100

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False).encode
_Utf8Decoder = codecs.getincrementaldecoder("utf-8")


class Target(Protocol):
    """Takes a payload: its memory is filled, and then it is told so."""

    memory: memoryview

    def filled(self) -> None: ...


@contextlib.contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    frames = []
    signal.signal(signal.SIGINT, lambda _, frame: frames.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if frames:
            handler(signal.SIGINT, frames[0])


class Connection:
    """Carries one request at a time. Closing the lifeline stops that request."""

    def __init__(self, data: socket.socket, lifeline: socket.socket) -> None:
        self._data, self._lifeline = data, lifeline
        self._poll = select.poll()
        self._poll.register(data, select.POLLIN)
        self._output = _Utf8Decoder("replace")

    def close(self) -> None:
        self._data.close()
        self._lifeline.close()

    def exchange(self, request: Message, payloads: Sequence[memoryview], into: Sequence[Target]) -> Message:
        """Gives the reply. Its payloads go into the targets that it names, or else under "data"."""
        self._send(request, payloads)
        reply = self._await_reply()
        if "changed" in reply:
            with _ctrl_c_put_off():  # or an array could be left half new
                for index in reply["changed"]:
                    self._fill(into[index].memory)
                    into[index].filled()
        if "size" in reply:
            reply["data"] = self._receive(reply["size"])
        return reply

    def _send(self, request: Message, payloads: Sequence[memoryview]) -> None:
        header = _encode(request).encode()
        parts: list[bytes | memoryview] = [len(header).to_bytes(_LENGTH_BYTES, "little"), header, *payloads]
        if sum(map(len, payloads)) <= _JOINED_BYTES:
            parts = [b"".join(parts)]
        for part in parts:
            self._data.sendall(part)

    def _await_reply(self) -> Message:
        while True:
            try:
                while not self._poll.poll(_PATIENCE_MS):
                    pass
            except KeyboardInterrupt:
                raise KeyboardInterrupt(self._stop()) from None
            message: Message = json.loads(self._receive(int.from_bytes(self._receive(_LENGTH_BYTES), "little")))
            if "printed" not in message:
                return message
            print(self._output.decode(self._receive(message["printed"])), end="", file=sys.stdout)

    def _stop(self) -> str:
        """Gives the place at which a kernel was stopped, if one was."""
        self._lifeline.close()
        with contextlib.suppress(EOFError, ConnectionError):  # the request had not begun
            if "report" in (reply := self._await_reply()):
                return str(reply.get("text", "")).rstrip()
        return ""

    def _receive(self, size: int) -> bytearray:
        data = bytearray(size)
        self._fill(memoryview(data))
        return data

    def _fill(self, rest: memoryview) -> None:
        while rest:
            count = self._data.recv_into(rest, 0, socket.MSG_WAITALL)
            if count == 0:
                raise EOFError
            rest = rest[count:]
