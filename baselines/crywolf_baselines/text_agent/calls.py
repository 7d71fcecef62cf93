"""How models are called in a run: how many at once, within what budget, and into which log."""

import math
import os
import threading
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self, TypeVar

from crywolf_baselines.text_agent.call_log import CallLog, log_path
from crywolf_baselines.text_agent.models import (
    CallFailed,
    Completion,
    Exchange,
    Model,
    ModelWarning,
    RunStopped,
)
from crywolf_baselines.text_agent.questions import Question
from crywolf_core.inputs.checks import whole_number
from crywolf_core.presentation.prose import counted

Result = TypeVar("Result")

DEFAULT_LOG = Path("runs/calls")
DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 32, 256
MAX_FAILURES_IN_A_ROW = 100
CHARACTERS_PER_TOKEN = 3  # on the low side, so that a guess at tokens is on the high side


class Calls:
    """Within `with Calls(...)`, every text agent's calls go by these settings.

    `log` is a folder. Without one, an endpoint's calls go to `runs/calls`, and a function's are
    not kept, since its code may have changed by the next run. Without `concurrency`, a plain
    function is called from the caller's thread, and any other model up to 32 times at once.
    The budget, `max_calls` and `max_tokens`, counts only calls that the log could not answer.
    """

    def __init__(
        self,
        *,
        log: str | os.PathLike[str] | None = None,
        concurrency: int | None = None,
        max_calls: int | None = None,
        max_tokens: int | None = None,
    ) -> None:
        self._folder = None if log is None else Path(log)
        self._threads_for_all = concurrency not in (None, 1)
        limit = DEFAULT_CONCURRENCY if concurrency is None else concurrency
        self._pool = ThreadPoolExecutor(whole_number("concurrency", limit, 1, MAX_CONCURRENCY))
        self._budget = {
            what: math.inf if most is None else whole_number(f"max_{what}", most, 0)
            for what, most in (("calls", max_calls), ("tokens", max_tokens))
        }
        self._spent: Counter[str] = Counter()
        self._failures: Counter[str] = Counter()
        self._under_way, self._is_over = 0, False
        self._logs: dict[Path, CallLog] = {}
        self._lock = threading.Lock()
        self._one_at_a_time = threading.RLock()  # rooms decide on threads of their own
        #: Whether a text agent has been loaded within it.
        self.has_agents = False

    def __enter__(self) -> Self:
        _in_force.append(self)
        return self

    def __exit__(self, *_error: object) -> None:
        """Calls that are under way are paid for, so they are waited for and logged."""
        _in_force.remove(self)
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._is_over = True
        if self._under_way:
            waiting = f"waiting for {counted(self._under_way, 'call')} under way; Ctrl-C gives up"
            warnings.warn(waiting, ModelWarning, stacklevel=1)
        self._pool.shutdown()

    @property
    def spent(self) -> tuple[int, int]:
        """The calls and the tokens that count against the budget so far."""
        return self._spent["calls"], self._spent["tokens"]

    def overlaps(self, model: Model) -> bool:
        """Whether the model's calls are made on other threads, several at once."""
        return model.is_concurrent or self._threads_for_all

    def start(self, model: Model, work: Callable[[], Result]) -> Future[Result]:
        """Do work that calls `model`, as soon as the limit allows."""
        if self.overlaps(model):
            return self._pool.submit(work)
        done: Future[Result] = Future()
        try:
            with self._one_at_a_time:
                done.set_result(work())
        except CallFailed as failure:
            done.set_exception(failure)
        return done

    def log_path(self, model: Model) -> Path | None:
        folder = self._folder or (DEFAULT_LOG if model.is_remote else None)
        return None if folder is None else log_path(folder, model)

    def reply(
        self, model: Model, question: Question[Any], count: Callable[..., None]
    ) -> Completion:
        """The logged reply to this very question, or else a new one."""
        log = self._log(model)
        completion = log.find(model, question) if log else None
        if completion is None:
            try:
                exchange = self._call(model, question, log)
            except CallFailed:
                count(failed_calls=1)
                raise
            completion = exchange.completion
            count(resent=exchange.resent)
        else:
            count(reused=1)
        count(
            calls=1,
            cut_off=completion.cut_off,
            prompt_characters=len(question.prompt()),
            prompt_tokens=completion.prompt_tokens,
            cached_tokens=completion.cached_tokens,
            completion_tokens=completion.completion_tokens,
        )
        return completion

    def _call(self, model: Model, question: Question[Any], log: CallLog | None) -> Exchange:
        guess = tokens_in(len(question.prompt()))
        self._reserve(model, Counter(calls=1, tokens=guess))
        try:
            exchange = model.answer(question)
        except CallFailed as failure:
            if log:
                log.add(model, question, failure)
            self._note_failure(model, failure, guess)
            raise
        finally:
            with self._lock:
                self._under_way -= 1
        if log:
            log.add(model, question, exchange)
        reply = exchange.completion
        written = reply.completion_tokens or tokens_in(len(reply.text))
        with self._lock:
            self._failures[model.name] = 0
            self._spent["tokens"] += (reply.prompt_tokens or guess) + written - guess
        return exchange

    def _reserve(self, model: Model, cost: Counter[str]) -> None:
        with self._lock:
            if self._is_over:
                raise RunStopped("the run is over")  # so an unusable reply is not asked for again
            for what, most in self._budget.items():
                if self._spent[what] + cost[what] > most:
                    raise self._stop(model, f"the budget of {most:,} {what} is spent")
            self._spent += cost
            self._under_way += 1

    def _note_failure(self, model: Model, failure: CallFailed, reserved: int) -> None:
        with self._lock:
            self._spent["tokens"] -= reserved
            self._failures[model.name] += 1
            if self._failures[model.name] >= MAX_FAILURES_IN_A_ROW:
                failed = f"{self._failures.pop(model.name)} calls in a row failed"
                raise self._stop(model, f"{failed}, the last since {failure}") from failure

    def _stop(self, model: Model, reason: str) -> RunStopped:
        path = self.log_path(model)
        if path is None:
            return RunStopped(f"{reason}. With a call log, a stopped run can be resumed")
        return RunStopped(f"{reason}. Every reply is kept in {path}; run it again to go on")

    def _log(self, model: Model) -> CallLog | None:
        path = self.log_path(model)
        if path is None:
            return None
        with self._lock:
            path = path.absolute()
            if path not in self._logs:
                self._logs[path] = CallLog(path)
            return self._logs[path]


_in_force = [Calls()]


def calls_in_force() -> Calls:
    return _in_force[-1]


def must_stay_in_this_process() -> bool:
    """Whether models play within a `Calls`, whose limits no worker process could share."""
    return any(calls.has_agents for calls in _in_force[1:])


def tokens_in(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)
