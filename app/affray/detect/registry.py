"""Every detector, by the id of its topic."""

from affray.detect.protocols import Detector
from affray.detect.violence.detector import ViolenceDetector

DETECTORS: dict[str, type[Detector]] = {ViolenceDetector.topic.id: ViolenceDetector}
DEFAULT_TOPIC = ViolenceDetector.topic
