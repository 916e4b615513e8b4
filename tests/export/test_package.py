"""What a package withholds, its signature, and what `verify` finds once SHA256SUMS is rewritten."""

import json
import os
import shutil
import subprocess

import pytest
from pypdf import PdfReader

from affray.case import audit
from affray.case.records import MarkKind
from affray.core.documents import to_json
from affray.core.errors import AffrayError
from affray.core.files import sha256
from affray.core.span import Span
from affray.export import caption, package
from affray.export.exhibit import Style
from affray.export.privacy import WITHHELD, Privacy
from affray.export.signing import SigningKey, signer_of
from affray.review.items import Place
from affray.review.session import Review, open_paths
from affray.workflows.reporting import export_package
from tests.cases import tamper
from tests.export.playing import first_clip, pdf_text
from tests.released.samples import FOLDER, copy_of
from tests.videos import write_video

ACCOUNT = "zquill"
needs_ssh = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")


def all_text(folder):
    """Every byte, with the PDF's words and metadata, and JSON's escapes undone."""
    texts = [path.read_bytes().decode(errors="replace") for path in folder.rglob("*.*")]
    pdf = PdfReader(folder / "report.pdf")
    xmp = pdf.trailer["/Root"]["/Metadata"].get_data().decode()
    return " ".join(
        [*texts, pdf_text(folder / "report.pdf"), str(pdf.metadata), xmp, str(log_of(folder))]
    )


def log_of(folder):
    return [json.loads(line) for line in (folder / "audit.jsonl").read_bytes().splitlines()]


def entry(**fields):
    return audit.Entry.of(
        to_json(
            {"number": 1, "at": "", "who": "A", "account": ACCOUNT, "action": "", "previous": ""}
            | fields
        )
    )


@pytest.fixture
def personal(tmp_path, plain, monkeypatch):
    """A case that is named after the account, as are its reviewer, its folder and its camera."""
    monkeypatch.setenv("LOGNAME", ACCOUNT)
    (folder := tmp_path / "Secret folder" / ACCOUNT).mkdir(parents=True)
    write_video(folder / "20260314093000.mp4", 30, size=(96, 72))
    (folder / "notes.txt").write_text("Not footage")
    if os.name != "nt":
        (folder / "lost.mp4").symlink_to(folder / "unplugged")
    with open_paths([folder]) as review:
        [(key, source)] = review.board.sources.items()
        assert (review.board.details.title, source.camera.name) == (ACCOUNT, ACCOUNT)
        with review.case.change() as change:
            failure = f"Could not read '{source.path}': Input/output error"
            change.update(source.recording, failure=failure)
            change.log("scan stopped", recording=key, problem=failure)
        for notes in ("An old hunch", ""):
            review.settings.describe(title="", reference="", reviewer=ACCOUNT, notes=notes)
        kept = review.verdicts.add([Place(key, Span(0, 1))], MarkKind.INCIDENT, "A first guess")
        review.verdicts.set_note([kept], "Seen at the gate / door")
        gone = review.verdicts.add([Place(key, Span(1, 2))], MarkKind.UNSURE, "An informant")
        review.verdicts.remove([gone])
        yield review


PRIVATE = [ACCOUNT, "Secret folder", "An old hunch", "A first guess", "An informant"]


def test_a_package_holds_nothing_private(personal, tmp_path, monkeypatch):
    captions, typeset = [], caption.typeset

    def watched(template, data, **options):
        captions.append(data["words"])
        return typeset(template, data, **options)

    monkeypatch.setattr(caption, "typeset", watched)
    export_package(personal, tmp_path / "out", Style(caption=True))
    text = all_text(tmp_path / "out")
    assert [word for word in [*PRIVATE, tmp_path.name] if word in text] == []
    assert set(captions) == {"Unnamed user 1  ·  Unnamed user 1"}
    assert "Seen at the gate / door" in pdf_text(tmp_path / "out/report.pdf")
    assert "Could not read '20260314093000.mp4': Input/output error" in text
    assert package.verify(tmp_path / "out").intact


def test_the_full_log_can_be_asked_for_and_bears_out_an_earlier_package(personal, tmp_path):
    _, first = export_package(personal, tmp_path / "first")
    export_package(personal, tmp_path / "second")
    export_package(personal, tmp_path / "full", full_log=True)
    assert all(word in all_text(tmp_path / "full") for word in PRIVATE)
    assert package.verify(tmp_path / "full").intact
    lines = (tmp_path / "full/audit.jsonl").read_text().splitlines()
    assert lines == [it.text for it in personal.case.entries()[:-1]]
    earlier, later = log_of(tmp_path / "first"), log_of(tmp_path / "second")
    assert [it["full"] for it in earlier] == list(map(audit.digest, lines[: len(earlier)]))
    assert later[: len(earlier)] == earlier
    assert later[len(earlier)]["previous"] == first.case.log_hash
    assert later[len(earlier)]["details"]["sha256"] == WITHHELD


def test_a_log_of_0_1_0_is_shared_with_no_hash_to_guess_against(tmp_path):
    sample = copy_of(tmp_path)
    with Review(sample / "case") as review:
        old = review.case.entries()[:35]
        review.relink([sample / "footage"])
        export_package(review, tmp_path / "out", Style(redacted=False))
        stored = review.case.entries()
    text = all_text(tmp_path / "out")
    assert stored[:35] == old
    assert "/srv/" not in text and package.verify(tmp_path / "out").intact
    salts = [it.fields["salt"] for it in stored[35:]]
    bodies = [write.now for it in stored for write in it.fields.get("writes", ()) if write.now]
    assert len(set(salts)) == len(salts) and bodies
    assert not [it for it in [*(it.hash for it in old), *salts, *bodies] if it in text]


@pytest.mark.parametrize(
    ("details", "shared"),
    [
        ({"path": r"C:\Users\Jo Bloggs\a b.mp4"}, {"path": "a b.mp4"}),
        ({"was": r"\\server\share\x\a.mp4"}, {"was": "a.mp4"}),
        ({"path": f"/home/{ACCOUNT}"}, {"path": "Unnamed user 1"}),
        (
            {"path": "clips/a.mp4", "mark": "a/0.0/None"},
            {"path": "clips/a.mp4", "mark": "a/0.0/None"},
        ),
        ({"problem": r"No 'C:\\Users\\Jo B\\a.mp4'."}, {"problem": "No 'a.mp4'."}),
        ({"path": f"/a/{ACCOUNT} report.pdf"}, {"path": "Unnamed user 1 report.pdf"}),
        ({"problem": "/mnt/my disk/a.mp4: I/O error"}, {"problem": "a.mp4: I/O error"}),
        ({"refused": [["/a/b: c/d.mp4", "No /a/d.mp4"]]}, {"refused": [["d.mp4", "No d.mp4"]]}),
        ({"new": {"field": ["/a/b/c"]}}, {"new": {"field": ["c"]}}),
        ({"camera": f"ch1 ({ACCOUNT.upper()})"}, {"camera": "ch1 (Unnamed user 1)"}),
        ({"camera": f"{ACCOUNT}, lane 2"}, {"camera": "Unnamed user 1, lane 2"}),
        ({"camera": f"{ACCOUNT} street (west)"}, {"camera": f"{ACCOUNT} street (west)"}),
        ({"key": "SHA256:/r+/ab/c"}, {"key": "SHA256:/r+/ab/c"}),
        ({"now": {"note": "x"}, "notes": ""}, {"now": {"note": WITHHELD}, "notes": ""}),
    ],
)
def test_what_is_withheld_from_an_entry(details, shared):
    log = [entry(details=details)]
    assert Privacy(log).log(log)[0].fields["details"] == shared


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AFFRAY_HOME", str(folder / "home"))
        with open_paths([write_video(folder / "a.mp4", 20, size=(96, 72))]) as review:
            review.verdicts.add([Place(*review.board.sources, Span(0, 1))], MarkKind.INCIDENT)
            export_package(review, folder / "package")
    return folder / "package"


@pytest.fixture
def signed(original, tmp_path):
    return shutil.copytree(original, tmp_path / "signed")


@pytest.fixture
def unsigned(tmp_path):
    return shutil.copytree(FOLDER / "package", tmp_path / "unsigned")


def relist(folder):
    files = sorted(it for it in folder.rglob("*") if it.is_file() and it.stem != "SHA256SUMS")
    lines = [f"{sha256(it)}  {it.relative_to(folder).as_posix()}\n" for it in files]
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())


def swap(path, old, new):
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def change_clip(folder, *also):
    clip = first_clip(folder)
    before = sha256(clip)
    clip.write_bytes(b"another")
    for name in also:
        swap(folder / name, before, sha256(clip))


def keep_lines(folder, choose):
    log = folder / "audit.jsonl"
    log.write_bytes(b"".join(choose(log.read_bytes().splitlines(keepends=True))))


def change_source_hash(folder):
    digest = json.loads((folder / "tables/report.json").read_bytes())["sources"][0]["sha256"]
    swap(folder / "tables/report.json", digest, "0" * 64)


TABLES = "tables/report.json", "tables/clips.csv"


@pytest.mark.parametrize("which", ["signed", "unsigned"])
@pytest.mark.parametrize(
    ("alter", "words"),
    [
        (change_clip, ".mp4 does not agree with the tables"),
        (lambda it: change_clip(it, *TABLES), ".mp4 does not agree with the log"),
        (lambda it: change_clip(it, *TABLES, "audit.jsonl"), "does not lead to the hash"),
        (lambda it: (it / "stills/incident-001-2.png").unlink(), "001-2.png does not agree"),
        (lambda it: (it / "clips/more.mp4").touch(), "more.mp4 does not agree"),
        (lambda it: keep_lines(it, lambda lines: lines[:-1]), "but the tables say"),
        (lambda it: keep_lines(it, lambda lines: []), "has 0 entries"),
        (lambda it: keep_lines(it, lambda lines: [b"\xff{\n", *lines[1:]]), "before entry 1"),
        (lambda it: swap(it / "audit.jsonl", "case started", "case begun"), "before entry 2"),
        (lambda it: swap(it / "tables/incidents.csv", ",incident,", ",unsure,"), "incidents.csv"),
        (change_source_hash, "a hash that the log does not have"),
        (lambda it: (it / "tables/report.json").write_text("[]"), "not as Affray writes it"),
        (lambda it: (it / "audit.jsonl").unlink(), "lacks audit.jsonl"),
    ],
)
def test_a_new_list_of_hashes_hides_nothing(which, alter, words, request):
    folder = request.getfixturevalue(which)
    assert package.verify(folder).intact
    alter(folder)
    relist(folder)
    found = package.verify(folder)
    assert not found.intact and words in " ".join(found.lines())


def test_awkward_text_is_not_taken_for_a_difference(personal, tmp_path):
    note = '=1, "two"\r\n\udcff\0\u2028 '
    personal.verdicts.set_note(personal.refresh().queue(), note)
    personal.settings.describe(title=note, reference="-1", reviewer="@A", notes="")
    export_package(personal, tmp_path / "out", full_log=True)
    assert package.verify(tmp_path / "out").intact


def test_a_changed_report_breaks_the_signature(signed):
    (signed / "report.pdf").write_bytes(b"another")
    relist(signed)
    assert "is not a good signature" in package.verify(signed).lines()[0]


def test_a_package_without_its_signature_does_not_pass_for_an_old_one(signed):
    fingerprint = package.verify(signed).fingerprint
    for name in ("SHA256SUMS.sig", "allowed_signers"):
        (signed / name).unlink()
    relist(signed)
    assert package.verify(signed).lines() == [
        "It was signed when it was made, and has no good signature now."
    ]
    for name in ("audit.jsonl", "tables/report.json"):
        swap(signed / name, f'"{fingerprint}"', "null")
    relist(signed)
    assert "It was signed when it was made" in package.verify(signed).lines()[0]


def test_another_key_is_noticed(signed, unsigned):
    found, other = package.verify(signed), SigningKey()
    assert found.fingerprint in pdf_text(signed / "report.pdf")
    assert package.verify(signed, key=found.fingerprint).intact
    for folder in (signed, unsigned):
        assert "was expected" in package.verify(folder, key=other.public.fingerprint).lines()[0]
    (signed / "SHA256SUMS.sig").write_bytes(other.sign((signed / "SHA256SUMS").read_bytes()))
    assert "not signed with the key that its log" in package.verify(signed).lines()[0]


def test_a_package_of_0_1_0_is_said_to_be_unsigned(unsigned):
    found = package.verify(unsigned)
    assert found.intact and found.origin()[0].startswith("It is unsigned")


def test_packaging_an_altered_case_does_not_make_it_clean(personal, tmp_path):
    tamper(personal.case.folder, "UPDATE log SET text = '{' WHERE number = 2")
    export_package(personal, tmp_path / "out")
    assert "altered before it was packaged" in package.verify(tmp_path / "out").lines()[0]


@needs_ssh
def test_the_command_in_the_readme_checks_the_signature(signed):
    [line] = [it for it in (signed / "README.txt").read_text().splitlines() if "ssh-keygen" in it]
    *command, _, listing = line.split()

    def run():
        content = (signed / listing).read_bytes()
        return subprocess.run(command, input=content, cwd=signed, capture_output=True)

    assert run().returncode == 0
    assert run().stdout.split()[-1].decode() == package.verify(signed).fingerprint
    change_clip(signed)
    relist(signed)
    assert run().returncode != 0


@needs_ssh
def test_ssh_keygen_signs_as_affray_does_with_the_same_key(affray_home):
    key, file = SigningKey(), affray_home / "keys" / "signing-key"
    command = ["ssh-keygen", "-Y", "sign", "-f", file, "-n"]
    theirs, elsewhere = (
        subprocess.run([*command, space], input=b"words", capture_output=True, check=True).stdout
        for space in ("file", "mail")
    )
    assert theirs.split() == key.sign(b"words").split()
    assert (signer_of(b"words", theirs), signer_of(b"words", elsewhere)) == (key.public, None)


def test_the_key_is_private_and_lasts_and_is_never_replaced_unasked(affray_home):
    assert SigningKey().public == SigningKey().public
    file = affray_home / "keys" / "signing-key"
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    file.write_bytes(b"damaged")
    with pytest.raises(AffrayError, match="signing-key is damaged"):
        SigningKey()
    assert file.read_bytes() == b"damaged"
