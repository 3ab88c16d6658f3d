"""Synchronous, nestable calls between the checker and the worker, over one socket.

A frame is a count of parts, their lengths, a JSON document and the buffers that it refers to.
"""

import builtins
import os
import struct
import threading
from collections.abc import Callable
from json import JSONDecoder, JSONEncoder
from typing import Any

from .codec import Codec

MAX_MESSAGE_BYTES = 64 * 2**20
MAX_ERROR_LENGTH = 500
_LENGTH = struct.Struct("<I")
_encode_json, _decode_json = JSONEncoder(check_circular=False).encode, JSONDecoder().raw_decode
_ERROR_TYPES = {
    name: cls
    for name, cls in vars(builtins).items()
    if isinstance(cls, type) and issubclass(cls, Exception) and cls is not ExceptionGroup
}


class ChannelError(BaseException):
    """The other process closed the channel or sent malformed data.

    It is not an ``Exception``, so that a check which expects an error does not catch it.
    """


class Channel:
    """One end of the socket ``descriptor``.

    ``handle_request(operation, arguments, keywords)`` serves the other process.
    """

    def __init__(
        self, descriptor: int, handle_request: Callable[..., Any], *, is_checker: bool
    ) -> None:
        self._is_broken = False
        self._reader = open(descriptor, "rb")  # noqa: SIM115
        self._writer = open(descriptor, "wb", closefd=False)  # noqa: SIM115
        self._handle_request, self._is_checker = handle_request, is_checker
        self._codec = Codec(self.send_request, is_checker=is_checker)
        self._active_keys: list[set[int]] = []  # the replicas in each call in progress
        self._lock = threading.RLock()  # an answer may call back from several threads

    def close(self) -> None:
        """Close this end."""
        self._reader.close()

    def discard_input(self) -> None:
        """Discard whatever has arrived unasked."""
        os.set_blocking(self._reader.fileno(), False)
        self._reader.read()
        os.set_blocking(self._reader.fileno(), True)

    def send_request(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        """Run ``operation`` in the other process, and return its result or raise its error."""
        with self._lock:
            values = [*arguments, *keywords.values()]
            self._write_frame(self._build_frame(["request", operation, [*keywords]], values))
            self._active_keys.append(self._codec.replicas.used_keys)
            try:
                return self.serve_requests()
            finally:
                self._active_keys.pop()

    def serve_requests(self) -> Any:
        """Serve requests until a reply arrives, and return its result or raise its error."""
        while True:
            match self._read_message():
                case ["result"], [result]:
                    return result
                case ["error", str(name), str(base), str(text)], [] if name.isidentifier():
                    raise _build_error(name, base, text)
                case ["request", str(operation), list(names)], values:
                    # Methods of plain data, such as str.format, could reach the checker's globals.
                    if self._is_checker and not (values and self._codec.is_exported(values[0])):
                        raise self._break_channel()
                    self._serve_request(operation, names, values)
                case _:
                    raise self._break_channel()

    def _serve_request(self, operation: str, names: list[str], values: list[Any]) -> None:
        self._active_keys.append(self._codec.replicas.used_keys)
        try:
            count = len(values) - len(names)
            keywords = dict(zip(names, values[count:], strict=True))
            result = self._handle_request(operation, values[:count], keywords)
            frame = self._build_frame(["result"], [result])
        except MemoryError, ChannelError:
            raise
        except BaseException as error:
            bases = (cls.__name__ for cls in type(error).__mro__ if cls in _ERROR_TYPES.values())
            header = ["error", type(error).__name__, next(bases, ""), str(error)[:MAX_ERROR_LENGTH]]
            frame = self._build_frame(header, [])
        self._active_keys.pop()
        self._write_frame(frame)

    def _build_frame(self, header: list[Any], values: list[Any]) -> bytes:
        data, buffers = self._codec.encode_message(values, self._active_keys)
        parts = [_encode_json([header, data]).encode(), *buffers]
        lengths = struct.pack(f"<{len(parts) + 1}I", len(parts), *map(len, parts))
        frame = b"".join([lengths, *parts])
        if len(frame) > MAX_MESSAGE_BYTES:
            raise ValueError(f"The value exceeds the limit of {MAX_MESSAGE_BYTES // 2**20} MB.")
        return frame

    def _write_frame(self, frame: bytes) -> None:
        if self._is_broken:
            raise ChannelError
        try:
            self._writer.write(frame)
            self._writer.flush()
        except OSError as error:
            raise self._break_channel() from error

    def _read_message(self) -> tuple[Any, list[Any]]:
        try:
            (count,) = _LENGTH.unpack(self._reader.read(_LENGTH.size))
            if count * _LENGTH.size <= MAX_MESSAGE_BYTES:
                lengths = struct.unpack(f"<{count}I", self._reader.read(count * _LENGTH.size))
                if sum(lengths) <= MAX_MESSAGE_BYTES:
                    document, *buffers = map(self._reader.read, lengths)
                    (header, data), _ = _decode_json(document.decode())
                    return header, self._codec.decode_message(data, buffers)
        except MemoryError:
            raise
        except Exception as error:
            raise self._break_channel() from error
        raise self._break_channel()

    def _break_channel(self) -> ChannelError:
        self._is_broken = True
        return ChannelError()


def _build_error(name: str, base: str, text: str) -> Exception:
    """Return an exception of a new class ``name``, derived from the built-in class ``base``."""
    members = {"__init__": Exception.__init__, "__str__": lambda self: text}
    error: Exception = type(name, (_ERROR_TYPES.get(base, Exception),), members)(text)
    return error
