"""The queue of moments that wait for a network's second opinion, likeliest first."""

import heapq
from collections.abc import Callable, Hashable
from itertools import count
from typing import NamedTuple

from affray.core.documents import pack
from affray.core.errors import AffrayError
from affray.core.flags import Scores
from affray.core.span import Span
from affray.detect.protocols import SecondOpinion
from affray.footage.index import Index
from affray.scan import tasks
from affray.scan.cache import Cache
from affray.scan.events import Analysis, Answered
from affray.scan.pool import TRIES, Done, Task


class Question(NamedTuple):
    """The moments of one chunk."""

    key: Hashable  # the job's
    number: int
    stage: SecondOpinion
    moments: Scores
    sha256: str | None  # of the file
    load_index: Callable[[], Index]  # called only when its turn comes
    faults: int = 0


class _Running(NamedTuple):
    question: Question
    excerpt: Index
    cache_key: tuple[object, ...]


class OpinionQueue:
    def __init__(self, cache: Cache) -> None:
        self.running: dict[Hashable, _Running] = {}  # by ticket
        self._cache = cache
        self._waiting: list[tuple[float, int, Question]] = []
        self._numbers = count()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def add(self, question: Question) -> None:
        heapq.heappush(self._waiting, (-question.moments.peak, next(self._numbers), question))

    def remove(self, key: Hashable) -> None:
        """Drop a job's questions, except any that is being answered."""
        self._waiting = [entry for entry in self._waiting if entry[2].key != key]
        heapq.heapify(self._waiting)

    def take(self) -> Task | Answered:
        """The task for the likeliest question, or its answer if that needs no work."""
        *_, question = heapq.heappop(self._waiting)
        try:
            index = question.load_index()
        except AffrayError as error:
            return _answer(question, problem=str(error))
        spans, boxes = question.moments.spans, question.moments.boxes
        excerpt = index.excerpt(Span(float(spans.min()), float(spans.max())))
        footage = question.sha256, index.track, index.overrides
        key = footage, question.stage.key, spans.tobytes(), boxes.tobytes()
        if known := self._cache.get(Analysis, *key):
            return _answer(question, known)
        ticket = "opinion", next(self._numbers)
        self.running[ticket] = _Running(question, excerpt, key)
        return Task(ticket, tasks.ask_network, (question.stage.run, excerpt, question.moments))

    def receive(self, done: Done) -> Answered | None:
        """None if the question is to be tried again."""
        question, excerpt, key = self.running.pop(done.ticket)
        try:
            excerpt.identity.confirm(excerpt.path)
        except AffrayError as error:  # whatever was read meanwhile cannot be trusted
            return _answer(question, problem=str(error))
        if done.error:
            return _answer(question, problem=done.error)
        if done.fault and question.faults + 1 < TRIES:
            self.add(question._replace(faults=question.faults + 1))
            return None
        if done.fault:
            return _answer(question, problem=f"The second opinion {done.fault}.")
        spans = question.moments.spans
        analysis = Analysis(Span(float(spans.min()), float(spans.max())), [], pack(done.value))
        self._cache.put(analysis, *key)
        return _answer(question, analysis)


def _answer(
    question: Question, analysis: Analysis | None = None, problem: str | None = None
) -> Answered:
    analyses = {question.stage.key: analysis} if analysis else {}
    return Answered(question.key, question.number, analyses, problem)
