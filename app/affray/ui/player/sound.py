"""The active camera's sound, kept in step with the playhead at normal speed."""

from collections.abc import Iterator
from importlib import import_module

import numpy as np
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QAction

from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.footage.sound import read_sound
from affray.review.lanes import Moment
from affray.ui.controller import CaseController
from affray.ui.player.decoder import IndexOf
from affray.ui.player.playhead import Playhead
from affray.ui.tasks import RequestThread

RATE = 48_000
BYTES_A_SECOND = 2 * RATE  # one channel of 16 bits
_BLOCK = BYTES_A_SECOND // 2
_MOST_DRIFT = 0.2


class Output:
    """The computer's loudspeaker."""

    def __init__(self, parent: QObject) -> None:
        from PySide6.QtMultimedia import QAudioFormat, QAudioSink, QMediaDevices

        if QMediaDevices.defaultAudioOutput().isNull():
            raise AffrayError("This recording has sound, but the computer has no audio output.")
        form = QAudioFormat()
        form.setSampleRate(RATE)
        form.setChannelCount(1)
        form.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        self._sink = QAudioSink(form, parent)
        self._sink.setBufferSize(BYTES_A_SECOND // 5)
        self._device = self._sink.start()

    @property
    def queued(self) -> int:
        return self._sink.bufferSize() - self._sink.bytesFree()

    def write(self, samples: bytes) -> int:
        """Returns how many bytes it had room for."""
        return max(self._device.write(samples[: self._sink.bytesFree()]), 0) if self._device else 0

    def close(self) -> None:
        self._sink.reset()
        self._sink.deleteLater()


class SoundReader:
    """Reads sound off the window's thread. Consecutive reads continue one stream, with no gap."""

    def __init__(self, index_of: IndexOf) -> None:
        self._index_of = index_of
        self._blocks: Iterator[np.ndarray] = iter(())
        self._next: Moment | None = None

    def read(self, moment: Moment) -> bytes:
        """About half a second from a moment on, or nothing if the recording has no sound."""
        index = self._index_of(moment.recording)
        if not index.format.sound:
            return b""
        try:
            import_module("PySide6.QtMultimedia")  # slow to load, so not on the window's thread
        except ImportError as error:
            advice = "On Debian or Ubuntu, run: sudo apt install libpulse0"
            raise AffrayError(f"Sound needs a system library ({error}). {advice}") from error
        if moment != self._next:
            self._blocks = read_sound(index, Span(moment.time, index.duration), RATE)
        samples = b""
        while len(samples) < _BLOCK and (block := next(self._blocks, None)) is not None:
            samples += block.tobytes()
        self._next = _after(moment, samples)
        return samples


class Speaker(QObject):
    def __init__(self, controller: CaseController, playhead: Playhead, mute: QAction) -> None:
        super().__init__(controller)
        self._controller, self._playhead, self._mute = controller, playhead, mute
        self._output: Output | None = None
        self._samples = b""  # read, and not yet written
        self._end: Moment | None = None  # where they end
        self._asked: Moment | None = None
        self._silent: set[str] = set()
        self._thread = RequestThread(self, SoundReader(controller.review.index).read)
        self._thread.answered.connect(self._take)
        self._thread.failed.connect(self._give_up)
        self._timer = QTimer(self, interval=30)
        self._timer.timeout.connect(self._feed)
        playhead.changed.connect(self._timer.start)

    def _feed(self) -> None:
        playhead = self._playhead
        recording, time = playhead.moment
        normal = playhead.direction * playhead.speed == 1 and not self._mute.isChecked()
        source = playhead.slot.source
        silent = recording in self._silent or self._controller.barred(source)
        if silent or not (normal and 0 <= time < source.duration):
            if not playhead.direction:
                self._timer.stop()
            return self._stop()
        if self._end:
            unheard = len(self._samples) + (self._output.queued if self._output else 0)
            drift = self._end.time - unheard / BYTES_A_SECOND - time
            if self._end.recording != recording or abs(drift) > _MOST_DRIFT:
                self._stop()
        if self._output and self._samples:
            self._samples = self._samples[self._output.write(self._samples) :]
        if self._asked is None and len(self._samples) < _BLOCK:
            self._asked = self._end or playhead.moment
            self._thread.ask(self._asked)
        return None

    def _take(self, start: Moment, samples: bytes) -> None:
        if start != self._asked:
            return
        if not samples:
            if self._end is None:
                self._silent.add(start.recording)
            return
        try:
            self._output = self._output or Output(self)
        except AffrayError as error:
            self._give_up(start, str(error))
            return
        late = 0 if self._end else max(0, round((self._playhead.moment.time - start.time) * RATE))
        self._samples += samples[2 * late :]
        self._end, self._asked = _after(start, samples), None

    def _give_up(self, start: Moment, message: str) -> None:
        self._silent.add(start.recording)
        self._controller.say(message)

    def _stop(self) -> None:
        if self._output:
            self._output.close()
        self._output, self._samples, self._end, self._asked = None, b"", None, None


def _after(start: Moment, samples: bytes) -> Moment:
    return Moment(start.recording, start.time + len(samples) / BYTES_A_SECOND)
