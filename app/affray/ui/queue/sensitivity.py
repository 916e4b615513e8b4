"""The control that moves the threshold. Its middle is the model's own."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from affray.case.records import Scoring
from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.widgets import ArrowKeeper, label, row
from affray.ui.wording import topic_name

_STEPS = (-20, 0, 20)


class Sensitivity(QWidget):
    def __init__(self, controller: CaseController, actions: Actions) -> None:
        super().__init__()
        self._controller = controller
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(_STEPS[0], _STEPS[-1])
        self.slider.setAccessibleName("Sensitivity")
        self.slider.setPageStep(2)
        self.slider.setToolTip("More sensitive misses less, and raises more false alarms")
        ArrowKeeper(self.slider)
        self._name, self._figure = label(), label(role="muted")
        # Every setting goes into the audit log, so wait until the slider stops moving.
        self._rest = QTimer(self, singleShot=True, interval=150)
        self._rest.timeout.connect(self._save)
        self.slider.valueChanged.connect(self._move)
        self.setLayout(row(self._name, self.slider, self._figure, margin=8))
        actions.bind(
            {
                actions.more_sensitive: lambda: self.slider.setValue(self.slider.value() + 2),
                actions.less_sensitive: lambda: self.slider.setValue(self.slider.value() - 2),
                actions.usual_sensitivity: self._reset,
            }
        )
        controller.changed.connect(self._show)
        self._show()

    @property
    def _scoring(self) -> Scoring:
        return self._controller.summary.scoring

    @property
    def _thresholds(self) -> tuple[float, float, float]:
        usual = self._scoring.usual_threshold
        return 1 - (1 - usual) / 20, usual, usual / 20

    def _chosen(self) -> float:
        return round(float(np.interp(self.slider.value(), _STEPS, self._thresholds)), 4)

    def _move(self) -> None:
        self._figure.setText(f"threshold {self._chosen():.2f}")
        self._rest.start()

    def _reset(self) -> None:
        self.slider.setValue(0)
        self._rest.start()

    def _save(self) -> None:
        threshold = self._chosen() if self.slider.value() else None
        settings, topic = self._controller.review.settings, self._scoring.id
        self._controller.save(lambda: settings.set_threshold(threshold, topic))

    def _show(self) -> None:
        scoring, board = self._scoring, self._controller.board
        name = topic_name(board, scoring.id)
        self._name.setText(f"Sensitivity: {name}" if len(board.scorings) > 1 else "Sensitivity")
        threshold = scoring.threshold_in_use
        saved = self._controller.review.case.records.scorings[scoring.id].threshold_in_use
        if threshold == saved and not (self._rest.isActive() or self.slider.isSliderDown()):
            with QSignalBlocker(self.slider):
                self.slider.setValue(
                    round(np.interp(threshold, self._thresholds[::-1], _STEPS[::-1]))
                )
            self._figure.setText(f"threshold {threshold:.2f}")
