"""Everything that the user can ask for: its place in the menus, its keys and its icon.

The part of the window that carries an action out connects to it.
"""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QMetaObject, QObject
from PySide6.QtGui import QAction, QActionGroup, QColor, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from affray.ui import theme


class Actions:
    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self.menus: list[QMenu] = []
        self.on_a_case = QActionGroup(window)
        self.on_a_case.setExclusionPolicy(QActionGroup.ExclusionPolicy.None_)
        self._connections: list[QMetaObject.Connection] = []
        self._file()
        self._case()
        self._review()
        self._search()
        self._play()
        self._view()
        self._identify()
        self._learn()
        self._help()
        for name, action in vars(self).items():
            if isinstance(action, QAction):
                action.setObjectName(name)

    def bind(self, handlers: Mapping[QAction, Callable[[], object]]) -> None:
        """Give actions their meaning for as long as the present case is open."""
        for action, handler in handlers.items():
            self._connections.append(action.triggered.connect(lambda _=False, run=handler: run()))

    def release(self) -> None:
        while self._connections:
            QObject.disconnect(self._connections.pop())

    def _file(self) -> None:
        self._begin("&File")
        self.open_files = self._add("Open files…", "Ctrl+O", always=True)
        self.open_folder = self._add("Open a folder or a case…", "Ctrl+Shift+O", always=True)
        self.recent = self.menus[-1].addMenu("Recent cases")
        self._separate()
        self.watch = self._add("Watch folders or cameras…", icon="cctv", always=True)
        self.stop_watch = self._add("Stop watching", icon="stop", always=True)
        self.stop_watch.setEnabled(False)
        self.alerts = self._add("Show or hide alerts", always=True)
        self._separate()
        self.export_clip = self._add("Export clip…", "E", icon="export-variant", short="Export")
        self.export_still = self._add("Export still…", "S", icon="camera-outline")
        self.redact = self._add("Redact…", "X", icon="eye-off-outline")
        self.export_report = self._add("Export report…", "Ctrl+R", icon="file-document-outline")
        self.export_compilation = self._add("Export compilation…", "Ctrl+Shift+E")
        self.export_package = self._add("Export evidence package…", "Ctrl+E")
        self.verify = self._add("Verify a package…", always=True)
        self._separate()
        self.handover = self._add("Save a copy with its footage…")
        self.close_case = self._add("Close case", "Ctrl+W")
        self.quit = self._add("Quit", "Ctrl+Q", always=True)

    def _case(self) -> None:
        self._begin("&Case")
        self.details = self._add("Reference, reviewer and notes…", "Ctrl+I")
        self.add_files = self._add("Add files…", icon="file-plus-outline")
        self.add_folder = self._add("Add a folder…", icon="folder-plus-outline")
        self.relink = self._add("Find moved footage…")
        self._separate()
        self.pause_scan = self._add("Pause or resume the scan", "Ctrl+P", icon="pause")
        self.cancel_scan = self._add("Cancel the scan", icon="close")
        self.rescan = self._add("Scan again with this version and the active model…")
        self.thorough = self._add("Scan even what seems still", toggle=True)
        self._separate()
        self.recording = self._add("Recording's details…", "Alt+Return", icon="information-outline")
        self.clock = self._add("Camera's name and clock…", "Ctrl+T", icon="clock-edit-outline")
        self.line_up = self._add("Line up two cameras…", "Ctrl+Shift+T")
        self.continuity = self._add("Exhibit number and seizure…")
        self.move = self._add("Move recording to a camera…")
        self.take_out = self._add("Take recording out of the case…")
        self._separate()
        self.ignore_zone = self._add("Draw a zone to ignore", "Z", icon="vector-square-remove")
        self.include_zone = self._add("Draw a zone to include", "Shift+Z")
        self.remove_zone = self.menus[-1].addMenu("Remove a zone")
        self.on_a_case.addAction(self.remove_zone.menuAction())

    def _review(self) -> None:
        self._begin("&Review")
        self.undo = self._add("Undo", "Ctrl+Z", icon="undo")
        self.redo = self._add("Redo", "Ctrl+Shift+Z", "Ctrl+Y", icon="redo")
        self._separate()
        self.next_flag = self._add("Next flag", "Down", icon="skip-next")
        self.previous_flag = self._add("Previous flag", "Up", icon="skip-previous")
        self.select_all = self._add("Select all in the queue", "Ctrl+A")
        self._separate()
        self.incident = self._add("Incident", "Y", icon="alert-circle", colour=theme.RED)
        self.false_alarm = self._add("False alarm", "N", icon="close-circle", colour=theme.GREEN)
        self.unsure = self._add("Unsure", "U", icon="help-circle", colour=theme.VIOLET)
        self.bookmark = self._add("Bookmark", "B", icon="bookmark", colour=theme.ACCENT)
        self.note = self._add("Write a note", "T")
        self.use_frame = self._add("Use this frame in the sequence, or drop it", "Shift+B")
        self.remove = self._add("Remove verdict or bookmark", "Del", "Backspace")
        for action in (self.incident, self.false_alarm, self.unsure, self.bookmark, self.remove):
            action.setAutoRepeat(False)  # a held key must not judge flags that nobody saw
        self._separate()
        self.mark_in = self._add("Mark in", "I", icon="ray-start")
        self.mark_out = self._add("Mark out", "O", icon="ray-end")
        self.trim = self._add("Trim to the marks", "Shift+T")
        self.cancel = self._add("Clear marks, or cancel", "Esc")
        self._separate()
        self.link = self._add("Link or unlink views of an incident", "Ctrl+L", icon="link-variant")
        self.similar = self._add("Find similar", "Ctrl+F", icon="image-search-outline")
        self.likely = self._add("Show the next most likely moments")
        self.more_sensitive = self._add("More sensitive", "Ctrl+Up")
        self.less_sensitive = self._add("Less sensitive", "Ctrl+Down")
        self.usual_sensitivity = self._add("The model's own sensitivity")

    def _search(self) -> None:
        self._begin("&Search")
        self.search_area = self._add("Movement in an area", "Shift+A", icon="select-search")
        self.search_changes = self._add("When a thing came or went", "Shift+D", icon="compare")
        self.search_line = self._add("Crossings of a line", "Shift+X", icon="vector-line")
        self.search_person = self._add("A person's appearances…", "P")
        self.search_colour = self._add("People or vehicles by colour…", "Shift+P")
        self._separate()
        self.earlier_searches = self.menus[-1].addMenu("Run an earlier search again")
        self.on_a_case.addAction(self.earlier_searches.menuAction())

    def _play(self) -> None:
        self._begin("&Play")
        self.play = self._add("Play or pause", "Space", icon="play")
        self.backwards = self._add("Play backwards, then faster", "J", icon="rewind")
        self.pause = self._add("Pause", "K")
        self.forwards = self._add("Play forwards, then faster", "L", icon="fast-forward")
        self.slower = self._add("Slower", "[")
        self.faster = self._add("Faster", "]")
        self._separate()
        self.previous_frame = self._add("Previous frame", ",", icon="step-backward")
        self.next_frame = self._add("Next frame", ".", icon="step-forward")
        self.back = self._add("Back 5 seconds", "Left")
        self.on = self._add("On 5 seconds", "Right")
        self.far_back = self._add("Back a minute", "Shift+Left")
        self.far_on = self._add("On a minute", "Shift+Right")
        self.go_to = self._add("Go to a time or clock…", "G")
        self._separate()
        self.loop = self._add("Loop the flag or the marks", "R", icon="repeat", toggle=True)
        self.motion_only = self._add("Play only where it moves", "A", icon="run", toggle=True)
        self.mute = self._add("Mute", "M", icon="volume-high", toggle=True)

    def _view(self) -> None:
        self._begin("&View")
        self.switch_tab = self._add("Queue or footage", "Q")
        self.sequence = self._add("Sequence of events", "Shift+Q")
        self.next_camera = self._add("Next camera", "C")
        self.previous_camera = self._add("Previous camera", "Shift+C")
        names = ["One camera", "Two cameras", "Three cameras", "Four cameras"]
        self.views = [self._add(name, str(n), toggle=True) for n, name in enumerate(names, 1)]
        self._separate()
        self.boxes = self._add("Box, zones and pointers", "V", icon="vector-square", toggle=True)
        self.boxes.setChecked(True)
        self.foreground = self._add("Foreground", "Shift+V", icon="blur", toggle=True)
        self.adjust = self._add("Brightness and contrast…", "Ctrl+B", icon="brightness-6")
        self.enlarge = self._add("Zoom in on the picture", "Ctrl++", "Ctrl+=")
        self.shrink = self._add("Zoom out of the picture", "Ctrl+-")
        self.whole_picture = self._add("Whole picture", "Ctrl+0")
        self.full_screen = self._add("Full screen", "F", "F11", icon="fullscreen", toggle=True)
        self._separate()
        self.zoom_in = self._add("Zoom in on the timeline", "+", "=", icon="magnify-plus-outline")
        self.zoom_out = self._add("Zoom out of the timeline", "-", icon="magnify-minus-outline")
        self.zoom_fit = self._add("Whole timeline", "0", icon="arrow-expand-horizontal")

    def _identify(self) -> None:
        self._begin("&Identify")
        self.make_still = self._add("Make an identification still…", "Shift+S", icon="crop")
        self.kept_stills = self._add("Kept stills, and appeal sheet…", "Ctrl+Shift+S")
        self._separate()
        self.point = self._add("Point at someone…", "W", icon="arrow-bottom-left-thick")
        self.named_people = self._add("People…", "Shift+W", icon="account-outline")

    def _learn(self) -> None:
        self._begin("&Learn")
        self.library = self._add("Library…", "Ctrl+Shift+L", always=True)
        self.learn = self._add("Learn from the library…", icon="school-outline", always=True)
        self.use_model = self._add("Score this case with the active model")
        self._separate()
        self.install_networks = self._add("Download networks", always=True)
        self.install_networks_from = self._add("Install networks from a folder…", always=True)

    def _help(self) -> None:
        self._begin("&Help")
        self.keys = self._add("Keys", "?", "F1", icon="keyboard-outline", always=True)
        self.demo = self._add("Open the demo", always=True)
        self.about = self._add("About Affray", always=True)

    def _begin(self, title: str) -> None:
        self.menus.append(self._window.menuBar().addMenu(title))

    def _separate(self) -> None:
        self.menus[-1].addSeparator()

    def _add(
        self,
        text: str,
        *keys: str,
        icon: str = "",
        colour: QColor = theme.TEXT,
        short: str = "",
        toggle: bool = False,
        always: bool = False,
    ) -> QAction:
        """An action in the latest menu. Unless it is there `always`, it needs an open case."""
        action = QAction(text, self._window, checkable=toggle)
        action.setShortcuts([QKeySequence(key) for key in keys])
        if keys:
            action.setToolTip(f"{text.removesuffix('…')}  ({keys[0]})")
            action.setIconText(f"{short or text.removesuffix('…')} ({keys[0]})")
        if icon:
            action.setIcon(theme.icon(icon, colour))
            action.setIconVisibleInMenu(not toggle)
        if not always:
            self.on_a_case.addAction(action)
        self.menus[-1].addAction(action)
        self._window.addAction(action)  # keys then work in full screen, where the menus are hidden
        return action
