// The report. Its data is a `Dossier` (export/dossier.py) and the timelines, as JSON.
#import "report-style.typ": *

#let data = json(bytes(sys.inputs.data))
#let case = data.case
#let name = if case.reference != "" { case.reference } else { case.title }

#let by(key, rows) = {
  let groups = (:)
  for row in rows {
    if row.at(key) in groups { groups.at(row.at(key)).push(row) } else { groups.insert(row.at(key), (row,)) }
  }
  groups
}
#let total(key) = data.sources.map(source => source.at(key)).sum(default: 0)
#let labels(rows) = by("label", rows).len()
#let clock(row) = if row.clock_start == none { quiet[none] } else { row.clock_start.slice(0, 19) }
#let camera(row) = typed(row.camera, run: 18)

#let topics = by("topic", data.topics)
#let several = data.topics.len() > 1
// With one topic, the summary names it once and the rows need not.
#let about(row) = if several and row.topic != none [ #quiet[(#topics.at(row.topic).first().noun)]]
#let unrecorded = data.coverage.filter(row => row.state == "not_recorded" and row.topic == data.topics.first().topic)

#let stills = by("label", data.stills.enumerate().map(((place, row)) => (..row, picture: str(place) + ".jpg")))
#let clips = by("label", data.clips)
#let unread = data.sources.filter(source => source.format == none)
#let refused = data.left_out.filter(row => row.problem != none)
#let skipped = data.left_out.len() - refused.len()
#let missing = data.sources.filter(source => source.check == "missing")

#set document(title: "CCTV review: " + name, author: case.reviewer)
#show: report.with(name.replace(regex("\s"), " "))

#text(size: 9pt, fill: muted, tracking: 0.08em)[CCTV REVIEW REPORT]
#v(-0.2em)
#text(size: 23pt, weight: "bold", typed(case.title, run: 26))
#v(-0.4em)
#facts(
  ("Case reference", if case.reference != "" { typed(case.reference) }),
  ("Reviewer", typed(case.reviewer)),
  ("Written", case.written),
  ("Notes", if case.notes != "" { passage(case.notes) }),
  ("Redaction", if case.redacted [Parts of the pictures have been filled in black by the reviewer.]),
)

= Summary

This case has #count(data.sources.len(), "recording") from #count(data.cameras.len(), "camera"), lasting #length(total("duration")) in all.
A model suggested where to look for #data.topics.map(it => it.noun).join(", ", last: " and "). Only a person's verdict makes a finding.

#let tally(title, ..rows) = block(width: 100%, inset: 10pt, fill: wash, {
  strong(title)
  grid(columns: (1fr, auto), row-gutter: 0.6em, align: (left, right), ..rows.pos().flatten().map(cell => [#cell]))
})
#grid(
  columns: (1fr, 1fr), gutter: 4mm,
  tally(
    [What a person found],
    (strong[Incidents], strong[#labels(data.incidents)]),
    ("Unsure", labels(data.other_verdicts.filter(row => row.kind == "unsure"))),
    ("False alarms", labels(data.other_verdicts.filter(row => row.kind == "false_alarm"))),
    ("Bookmarks", labels(data.bookmarks)),
    ("Watched", length(total("watched"))),
  ),
  tally(
    [What the machine did],
    ("Flags still unreviewed", labels(data.unreviewed_flags)),
    ("Analysed", length(total("analysed"))),
    ("Idle: nothing moved", length(total("idle"))),
    ("Could not be, or was not, analysed", length(total("unjudged"))),
    ("Nothing was recorded", length(unrecorded.map(row => row.end - row.start).sum(default: 0))),
  ),
)

#let named(sources) = {
  let most = calc.min(sources.len(), 12)
  sources.slice(0, most).map(it => if most > 3 { it.source } else [#it.source (#typed(it.file))]).join(", ")
  if sources.len() > most [ and others]
}
#let misses(topic) = if topic.expected_misses != none [
  The model is expected to miss about #calc.round(topic.expected_misses * 100)% of #topic.events#if topic.threshold != topic.model_threshold [
    at its own threshold, and #if topic.threshold > topic.model_threshold [more at the higher] else [fewer at the lower] one used here].
] else if topic.model != none [
  The share of #topic.events that this model misses has not been measured.
]
#notice(list(..(
  if case.log_broken_at != none { alarm[The audit log has been altered, at or before entry #case.log_broken_at.] },
  if missing != () [*Missing when this was written:* #named(missing). Not checked, and no pictures are shown.],
  if unread != () [*Not read at all,* and not counted in the times above: #named(unread).],
  if refused != () [*#count(refused.len(), "more file") could not be opened,* and may hold footage (@unjudged).],
  if total("unjudged") > 0 [*#length(total("unjudged")) of footage has not been analysed* (@unjudged).],
  if data.unreviewed_flags != () [*Nobody has yet judged #count(labels(data.unreviewed_flags), "flag")* (@flags).],
  ..data.topics.map(topic => [Footage without a flag is not shown to be free of #topic.noun. #misses(topic)]),
).filter(line => line != none)))

#if data.incidents != () {
  listing(
    by("label", data.incidents).values(), "incidents.csv",
    ("Finding", "Camera", "Clock", "Source and file time", "Length"),
    rows => {
      let row = rows.first()
      let lasts = length(rows.map(it => it.end - it.start).sum())
      (link(label(row.label), row.label) + about(row), camera(row), clock(row), [#row.source, #time(row.start)], lasts)
    },
    columns: (auto, 1fr, auto, auto, auto),
  )
}

= Timelines

#block(sticky: true, legend)
#for strip in data.strips { timeline(strip) }

#let pictures(rows) = grid(columns: (1fr,) * 3, column-gutter: 2.5mm, row-gutter: 3mm, ..rows.map(row => {
  layout(room => {
    let whole = image(row.picture, width: room.width, alt: row.label + ", frame " + str(row.first_frame))
    if measure(whole).height > 60mm { image(row.picture, height: 60mm) } else { whole }
  })
  v(4pt, weak: true)
  text(size: 8pt, fill: muted)[#row.source, #time(row.start), frame #row.first_frame#if row.form != "" [, #row.form]]
}))

#let clip(rows) = [
  #typed(rows.first().name) #quiet[(#rows.first().form)] \
  #rows.map(row => [#row.source, #stretch(row), #frames(row)]).join(linebreak()) \
  #quiet[SHA-256] #hash(rows.first().sha256)
]

#let finding(rows) = {
  let (first, last) = (rows.first(), rows.last())
  [#heading(level: 2)[#first.label#about(first) #h(5pt) #text(weight: "regular", typed(first.camera))] #label(first.label)]
  if first.label in stills { block(sticky: true, breakable: false, pictures(stills.at(first.label))) }
  set text(size: 9.5pt)
  let exported = by("sha256", clips.at(first.label, default: ())).values()
  block(breakable: first.note.len() > 1000 or first.note.matches("\n").len() > 10 or exported.len() > 4, facts(
    ("Clock", if none in (first.clock_start, last.clock_end) [Not known] else [#first.clock_start to #last.clock_end]),
    ..rows.map(row => ([Source #row.source], [#typed(row.file) \ #stretch(row), #frames(row)])),
    ("Note", if first.note != "" { passage(first.note) }),
    ("Same event as", first.same_event_as),
    ("Marked by", [
      #typed(first.author), #first.decided,
      #if first.flag_score == none [without a flag] else [from a moment that the model scored #decimal(first.flag_score)]
    ]),
    ..if exported == () { (("Clip", [None has been exported]),) } else { exported.map(rows => ("Clip", clip(rows))) },
  ))
}

= Incidents: a person's findings

#if data.incidents == () [No stretch has been marked as an incident.]
#for rows in by("label", data.incidents).values() { finding(rows) }

= Bookmarks and other verdicts

#if data.bookmarks == () [There are no bookmarks.] else {
  block(sticky: true)[A bookmark is a stretch that matters to the case without being an incident.]
}
#for rows in by("label", data.bookmarks).values() { finding(rows) }

== Unsure, and false alarms
#listing(
  data.other_verdicts, "other_verdicts.csv", ("Verdict", "Source and file time", "Clock", "By, and note"),
  row => (row.label + about(row), [#row.source, #stretch(row)], clock(row), typed(row.author + if row.note != "" { ": " + row.note }, run: 18)),
  columns: (auto, auto, auto, 1fr),
)

= Unreviewed flags: the machine's suggestions <flags>

#if data.unreviewed_flags != () {
  block(sticky: true)[Nobody has judged these, so they are not findings. A score ranks flags; it is not a probability.]
}
#listing(
  data.unreviewed_flags, "unreviewed_flags.csv", ("Flag", "Camera", "Source and file time", "Clock", "Score"),
  row => (row.label + about(row), camera(row), [#row.source, #stretch(row)], clock(row), decimal(row.score)),
  columns: (auto, 1fr, auto, auto, auto),
  empty: if case.model == none [Nothing has been scanned.] else [No flag awaits a verdict.],
)

= What was not analysed, and what was watched <unjudged>

== Not analysed
#let causes = (
  not_analysed: "Not scanned", unreadable: "Unreadable", too_poor: "Too few frames a second", not_recorded: "Nothing was recorded",
)
#listing(
  data.coverage.filter(row => row.state in causes), "coverage.csv", ("Camera", "Source and file time", "Clock", "Length", "Why"),
  row => (camera(row), [#row.source, #stretch(row)], clock(row), length(row.end - row.start), (if row.reason == none { causes.at(row.state) } else { row.reason }) + about(row)),
  columns: (1fr, auto, auto, auto, auto),
  empty: [Every second of the recordings that could be read was analysed or found idle.],
)
#if unread != () [Not read at all: #named(unread). @sources gives the causes.]

#if data.left_out != () [== Files that are not in the case]
#if refused != () {
  listing(refused, "left_out.csv", ("Could not be opened", "Why"), row => (typed(row.path), typed(row.problem)), columns: (1fr, 1fr))
}
#if skipped > 0 [Skipped as plainly not footage: #count(skipped, "file"), named in the table left\_out.csv.]

== Watched by a person
#listing(
  data.watched, "watched.csv", ("Camera", "Source and file time", "Clock", "Length"),
  row => (camera(row), [#row.source, #stretch(row)], clock(row), length(row.end - row.start)),
  columns: (1fr, auto, auto, auto),
  empty: [No stretch is recorded as having been played in Affray.],
)

= Sources <sources>

#let checks = (
  "hashed again": [Hashed for this report, and the same as at intake],
  "size and date": [Its size and date of change are as when it was last hashed],
  "missing": alarm[The file was missing, and could not be checked],
)
#let timings = (
  "timestamps": [The file's own timestamps],
  "stated rate": [No timestamps: the frame rate that the file states],
  "assumed": alarm[Assumed: the file states none],
  "overridden": alarm[Overridden by the reviewer],
)
#let origins = (stream: "the stream", name: "the file's name", burnt-in: "the picture, as read by the reviewer")
#let correction(error) = if error == 0 [None applied] else {
  [The recorder was #if error > 0 [ahead] else [behind] by #time(calc.abs(error))]
}

#for source in data.sources {
  heading(level: 2, outlined: false)[#source.source #h(5pt) #text(weight: "regular", typed(source.file))]
  set text(size: 9.5pt)
  block(breakable: false, facts(
    ("Camera", typed(source.camera)),
    ("Path", typed(source.path)),
    ("SHA-256", [#if source.sha256 != none [#hash(source.sha256) \ ] #checks.at(source.check)]),
    ("Format", [#if source.format != none [#source.format, ]#source.bytes bytes]),
    ("Problem", if source.problem != none { alarm(typed(source.problem)) }),
    ..if source.format != none {(
      ("Timing", timings.at(source.timing)),
      ("Overrides", source.overrides),
      ("Recorder's clock", if source.recorder_clock == none [Not known] else [
        #source.recorder_clock at the first frame, from #origins.at(source.clock_origin)
      ]),
      ("Clock correction", if source.recorder_clock != none [
        #correction(source.clock_error)#if source.clock_error != 0 [, so it starts at #source.corrected_clock]
      ]),
      ("Length", [
        #time(source.duration): #length(source.analysed) analysed, #length(source.idle) idle,
        #length(source.unjudged) not analysed; #length(source.watched) watched
      ]),
      ("Warnings", source.warnings),
    )},
  ))
}

= Settings, method and limits

== Cameras
#let zones(camera) = {
  let drawn = json(bytes(camera.zones))
  if drawn == () { return [None: the whole picture counts] }
  let percent(corner) = "(" + corner.map(share => str(calc.round(share * 100))).join(",\u{a0}") + ")"
  let (width, height) = (24mm, 15mm)
  let map = box(width: width, height: height, fill: wash, stroke: 0.4pt + rule, clip: true, for zone in drawn {
    let fill = if zone.include { rgb("#9fd0b7") } else { hatched(ink) }
    place(polygon(fill: fill, stroke: 0.4pt + ink, ..zone.corners.map(((x, y)) => (x * width, y * height))))
  })
  let words = drawn.map(zone => [#if zone.include [Included] else [Ignored]: #zone.corners.map(percent).join(" ")])
  grid(columns: (auto, 1fr), gutter: 6pt, map, words.join(linebreak()))
}
#listing(
  data.cameras, "cameras.csv", ("Camera", "Clock correction", "Zones, in % from the top left"),
  row => (camera(row), {
    correction(row.clock_error)
    if row.clock_reference != "" [, against #typed(row.clock_reference, run: 18)]
    if row.time_zone != none [ (#row.time_zone)]
  }, zones(row)),
  columns: (1fr, 1.4fr, 2.2fr),
)

== Model and software
#block(breakable: false, text(size: 9.5pt, facts(
  ..data.topics.map(topic => if topic.model == none { (("Model" + about(topic), [None: nothing has been scanned]),) } else {(
    ("Model" + about(topic), [#typed(topic.model) \ #hash(topic.model_sha256)]),
    ("Threshold", [#decimal(topic.threshold) #quiet[(the model's own is #decimal(topic.model_threshold))]]),
  )}).join(),
  ("Scan", if case.model == none { none } else if case.thorough [Thorough: every stretch was decoded] else [Stretches that seemed still were judged idle without a full decode]),
  ("Software", case.software),
  ("Audit log", [#case.log_entries entries. The last has the SHA-256 \ #hash(case.log_hash)]),
)))

== What this report does and does not show
#for topic in data.topics [
  - #topic.caveat #misses(topic) #if topic.expected_misses != none [That share was measured on other footage, and varies widely from camera to camera.]
]
- Motion that a zone leaves out raises no flag.
- File times count from a recording's first frame, which is frame 0. A range of time includes its start and not its end; a range of frames includes both. Clocks are the recorder's local time with any correction above, and are only as right as those two.
- “Watched” means that Affray played the stretch on screen. It cannot tell how closely anyone looked.
- A hash shows that a file has not changed since intake. It says nothing of what happened to it before.
- Each entry of the audit log holds the hash of the one before, so a log that leads to the hash above has not been altered up to that entry. That does not prove that the names and times in it are true, since they come from the reviewer's computer, nor that the whole log was not rewritten before this report.
- This report claims compliance with no standard.
