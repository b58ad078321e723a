"""The peers' side of `cargo xtask bench`: jobs come in and events go out, as lines of JSON."""

import json
import platform
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

type Answer = dict[str, object]


@dataclass(frozen=True)
class Job:
    """One timed fit."""

    solver: str
    model: str
    method: str
    family: str
    train: str
    test: str
    sparse: bool
    threads: int
    iterations: int | None
    seed: int


def emit(event: str, **fields: object) -> None:
    print(json.dumps({"event": event} | fields), flush=True)


@contextmanager
def clock() -> Iterator[None]:
    """Marks the part of a job that is timed."""
    emit("started")
    start = time.perf_counter()
    yield
    emit("stopped", seconds=time.perf_counter() - start)


def serve(answer: Callable[[Job], Answer], *packages: str) -> None:
    """Answers jobs until standard input closes."""
    versions = {"Python": platform.python_version()} | {name: version(name) for name in packages}
    for line in sys.stdin:
        emit("done", versions=versions, **answer(Job(**json.loads(line))))
