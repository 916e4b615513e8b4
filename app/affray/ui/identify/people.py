"""The people that a case names, and where each comes up."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QTreeWidgetItem, QWidget

from affray.case.identification import NamedPerson
from affray.core.errors import AffrayError
from affray.export.identification import person_row
from affray.export.tables import labelled_marks
from affray.review import identifying
from affray.review.session import Review
from affray.ui.dialogs.form import Form
from affray.ui.messages import complain
from affray.ui.widgets import STRETCH, button, column, label, row, tip, tree
from affray.ui.wording import counted

HINT = "A note or a bookmark refers to a person by holding their name, with the same capitals."
_COLUMNS = {"Name": 130, "Description": 230, "Named in": 170, "Pointed out in": 170, "Stills": 100}


class PeopleDialog(QDialog):
    def __init__(self, parent: QWidget, review: Review) -> None:
        super().__init__(parent)
        self.setWindowTitle("People")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(880, 380)
        self._review = review
        self._people: list[NamedPerson] = []
        self.list = tree("People", _COLUMNS)
        self.list.itemActivated.connect(self._edit)
        self._on_one = [button("Edit…", self._edit), button("Remove", self._remove)]
        add, close = button("Add…", lambda: self._open(None)), button("Close", self.accept)
        tools = row(add, *self._on_one, STRETCH, close)
        self.setLayout(column(self.list, label(HINT, "muted", wrap=True), tools, margin=14))
        self._refresh()

    @property
    def _chosen(self) -> NamedPerson:
        return self._people[self.list.currentIndex().row()]

    def _refresh(self) -> None:
        board = self._review.refresh()
        records, marks = board.inputs.records, labelled_marks(board)
        self._people = identifying.people_of(records)
        self.list.clear()
        for person in self._people:
            cells = list(vars(person_row(person, records, marks)).values())
            self.list.setCurrentItem(item := QTreeWidgetItem(self.list, cells))
            for place, words in enumerate(cells):
                item.setToolTip(place, tip(words))
        for widget in self._on_one:
            widget.setEnabled(bool(self._people))

    def _edit(self) -> None:
        self._open(self._chosen)

    def _open(self, person: NamedPerson | None) -> None:
        form = PersonForm(self, self._review, person)
        form.finished.connect(self._refresh)
        form.open()

    def _remove(self) -> None:
        try:
            identifying.remove_person(self._review.case, self._chosen)
        except AffrayError as error:
            complain(self, str(error), "Not removed")
        self._refresh()


class PersonForm(Form):
    def __init__(self, parent: QWidget, review: Review, person: NamedPerson | None) -> None:
        super().__init__(parent, "Person")
        self._case, self._person = review.case, person
        self.name = self.field("Name", QLineEdit(person.person_name if person else ""))
        self.name.setPlaceholderText("Male 1")
        self.description = self.field(
            "Description", QLineEdit(person.description if person else "")
        )
        if person and (notes := identifying.notes_on(person, review.case.records)):
            self.say(f"A new name also replaces this one in {counted(len(notes), 'note')}.")

    def submit(self) -> None:
        name, description = self.name.text(), self.description.text()
        if self._person:
            identifying.edit_person(self._case, self._person, name, description)
        else:
            identifying.add_person(self._case, name, description)
