"""The control that moves the threshold. Its middle is the model's own."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from affray.ui.actions import Actions
from affray.ui.controller import CaseController
from affray.ui.widgets import ArrowKeeper, label, row

_STEPS = (-20, 0, 20)


class Sensitivity(QWidget):
    def __init__(self, controller: CaseController, actions: Actions) -> None:
        super().__init__()
        self._controller = controller
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(_STEPS[0], _STEPS[-1])
        self.slider.setAccessibleName("Sensitivity")
        self.slider.setPageStep(2)
        self.slider.setToolTip("More sensitive finds more fights, and raises more false alarms")
        ArrowKeeper(self.slider)
        self._figure = label(role="muted")
        # Every setting goes into the audit log, so wait until the hand rests.
        self._rest = QTimer(self, singleShot=True, interval=150)
        self._rest.timeout.connect(self._save)
        self.slider.valueChanged.connect(self._move)
        self.setLayout(row(label("Sensitivity"), self.slider, self._figure, margin=8))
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
    def _thresholds(self) -> tuple[float, float, float]:
        model = self._controller.board.details.model
        usual = model.threshold if model else self._controller.board.threshold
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
        self._controller.save(lambda: self._controller.review.settings.set_threshold(threshold))

    def _show(self) -> None:
        threshold = self._controller.board.threshold
        saved = self._controller.review.case.records.details.threshold_in_use
        if threshold == saved and not (self._rest.isActive() or self.slider.isSliderDown()):
            with QSignalBlocker(self.slider):
                self.slider.setValue(
                    round(np.interp(threshold, self._thresholds[::-1], _STEPS[::-1]))
                )
            self._figure.setText(f"threshold {threshold:.2f}")
