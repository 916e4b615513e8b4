// The report. Its data is a `Dossier` (export/dossier.py) and the timelines, as JSON.
#import "report-style.typ": *
#import "report-continuity.typ": continuity, statement
#import "report-searches.typ": searches
#import "report-sequence.typ": sequence
#import "report-identification.typ": identification

#let data = json(bytes(sys.inputs.data))
#let case = data.case
#let name = if case.reference != "" { case.reference } else { case.title }

// A file that changed and was added again counts once, as the new recording.
#let current = data.sources.filter(source => source.replaced_by == none)
#let replaced = data.sources.filter(source => source.replaced_by != none)
#let total(key) = current.map(source => source.at(key)).sum(default: 0)
#let labels(rows) = by("label", rows).len()
#let clock(row) = if row.clock_start == none { quiet[none] } else {
  row.clock_start.slice(0, 19) + text(size: 8pt, fill: muted, row.clock_start.slice(23))
  if row.clock_error != 0 [\ #text(size: 8pt, fill: muted, corrected-by(row.clock_error))]
}
// The rows of each finding's views. `view` tells a view's stills and clips from those of the others.
#let view(row) = row.label + ", view " + str(row.view)
#let by-view(rows) = by("of", rows.map(row => (..row, of: view(row))))
#let linked = by("label", (data.incidents + data.bookmarks + data.other_verdicts).filter(row => row.view > 1))
#let titled(row) = if row.label in linked { view(row) } else { row.label }
#let camera(row) = typed(row.camera, run: 18)

#let topics = by("topic", data.topics)
#let several = data.topics.len() > 1
// With one topic, the summary names it once and the rows need not.
#let about(row) = if row.topic == "camera" [ #quiet[(tampering)]] else if several and row.topic != none [ #quiet[(#topics.at(row.topic).first().noun)]]
#let tampered = data.camera_events.filter(row => row.verdict != "false_alarm")
#let unrecorded = data.coverage.filter(row => row.state == "not_recorded" and row.topic == data.topics.first().topic)

#let stills = by-view(data.stills.enumerate().map(((place, row)) => (..row, picture: str(place) + ".jpg")))
#let clips = by-view(data.clips)
#let unread = current.filter(source => source.format == none)
#let refused = data.left_out.filter(row => row.problem != none)
#let programs = data.left_out.filter(row => row.problem == none and row.may_hold_footage)
#let skipped = data.left_out.filter(row => not row.may_hold_footage)
#let missing = data.sources.filter(source => source.check == "missing")

#set document(title: "CCTV review: " + name, author: case.reviewer)
#show: report.with(name.replace(regex("\s"), " "))

#text(size: 9pt, fill: muted, tracking: 0.08em)[CCTV REVIEW REPORT]
#v(-0.2em)
#text(size: 23pt, weight: "bold", typed(case.title, run: 26))
#v(-0.4em)
#facts(
  ("Case reference", if case.reference != "" { typed(case.reference) }),
  ("Reviewer", if case.reviewer_named { typed(case.reviewer) } else [Not named]),
  ("Written", case.written),
  ("Signing key", if case.signing_key != none { hash(case.signing_key) }),
  ("Notes", if case.notes != "" { passage(case.notes) }),
  ("Redaction", if case.redaction == "applied" [
    The pictures here show only frames that the reviewer cleared for export.
    A picture or clip that is marked “redacted” has parts filled in black, and no other has.
  ] else if case.redaction == "ignored" [
    *The pictures here are not redacted.* The case has redactions, which were left off on request.
  ]),
)

#if data.masters != () {
  notice(severe: true)[
    #alarm[This package holds the masters, which are not redacted.] The folder masters has #count(data.masters.len(), "file")
    exactly as recorded: they show everyone and keep all sound, from start to end.
  ]
}

#if data.alterations != () {
  notice(severe: true, {
    alarm[This case does not agree with its audit log, so this report may be wrong.]
    list(..data.alterations.slice(0, calc.min(data.alterations.len(), 8)).map(row => typed(row.problem)))
    if data.alterations.len() > 8 [All #data.alterations.len() are in the table alterations.csv.]
  })
}

#let named(sources) = {
  let most = calc.min(sources.len(), 12)
  sources.slice(0, most).map(it => [#it.source (#typed(it.file))]).join(", ")
  if sources.len() > most [ and others]
}
#let stages = (given: "Both stages", awaited: "First stage; second due", "none": "First stage only")
#notice(list(..(
  if missing != () [*Missing when this was written:* #named(missing). Not checked, and no pictures are shown.],
  if replaced != () [
    *Changed after intake, and added again:* #named(replaced). Verdicts on the original are listed without pictures,
    and say nothing of the new recording. Only the new one is counted in the times below.
  ],
  if unread != () [*Not read at all,* and not counted in the times below: #named(unread).],
  if refused != () [*#count(refused.len(), "more file") could not be opened,* and may hold footage (@unjudged).],
  if programs != () [
    *#count(programs.len(), "program") (.exe) may hold footage,* as a recorder's self-playing export does, and
    #if programs.len() == 1 [was] else [were] not opened (@unjudged).
  ],
  if sys.inputs.fontless != "0" [
    *There was no font for #count(int(sys.inputs.fontless), "character").* Each is printed as its Unicode number,
    in the form [U+…]. The JSON table has the text as typed.
  ],
  if total("unjudged") > 0 [*#length(total("unjudged")) of footage has not been analysed* (@unjudged).],
  if tampered != () [*A camera seems to go blind or be turned away* #count(tampered.len(), "time") (@unjudged).],
  if data.unreviewed_flags != () [*Nobody has yet judged #count(labels(data.unreviewed_flags), "flag")* (@flags).],
  ..data.topics.map(topic => [Footage without a flag is not shown to be free of #topic.noun. #topic.misses_in_words]),
).filter(line => line != none)))

= Sequence of events

#sequence(data, stills, view, titled)

= Summary

This case has #count(current.len(), "recording") from #count(data.cameras.len(), "camera"), lasting #length(total("duration")) in all.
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

#if data.incidents != () {
  listing(
    by-view(data.incidents).values(), "incidents.csv",
    ("Finding", "Camera", "Clock", "Source and file time", "Length"),
    rows => {
      let row = rows.first()
      let lasts = length(rows.map(it => it.end - it.start).sum())
      (link(label(view(row)), titled(row)) + about(row), camera(row), clock(row), [#row.source, #time(row.start)], lasts)
    },
    columns: (auto, 1fr, auto, auto, auto),
  )
}

= Timelines

#block(sticky: true, {
  if data.strips.len() > 1 [All cameras are drawn to one scale: the full width is #length(data.strips.first().seconds).]
  legend
})
// Of many timelines, those that show more than judged footage come first.
#let dullness(strip) = {
  let telling = ("incident", "bookmark", "unsure", "unreviewed", "unreadable", "not_analysed", "too_poor")
  let place = telling.position(kind => kind in strip.bars)
  if place == none { telling.len() } else { place }
}
#let strips = if data.strips.len() <= most-sections { data.strips } else { data.strips.sorted(key: dullness).slice(0, most-sections) }
#for strip in strips { timeline(strip) }
#if strips.len() < data.strips.len() {
  alarm[#(data.strips.len() - strips.len()) more timelines are not drawn. Their findings, flags and stretches that were not analysed are listed below.]
}

#let clip(rows) = [
  #typed(rows.first().name) #quiet[(#rows.first().form)] \
  #rows.map(row => [#row.source, #stretch(row), #frames(row)]).join(linebreak()) \
  #quiet[SHA-256] #hash(rows.first().sha256)
]

#let finding(rows) = {
  let (first, last) = (rows.first(), rows.last())
  [#heading(level: 2)[#titled(first)#about(first) #h(5pt) #text(weight: "regular", typed(first.camera))] #label(view(first))]
  if view(first) in stills { block(sticky: true, breakable: false, pictures(stills.at(view(first)))) }
  set text(size: 9.5pt)
  let exported = by("sha256", clips.at(view(first), default: ())).values()
  let lost = replaced.filter(source => rows.any(row => row.source == source.source))
  block(breakable: first.note.len() > 1000 or first.note.matches("\n").len() > 10 or exported.len() > 4, facts(
    ..lost.map(source => ("Original lost", alarm[
      This was marked on #source.source, whose file has since changed and become #source.replaced_by.
      No picture or clip of the original can be made.
    ])),
    if none in (first.clock_start, last.clock_end) { ("Clock", [Not known]) } else if first.clock_error == 0 {
      ("Recorder's clock", [#first.clock_start to #last.clock_end])
    } else {
      ("Corrected time", [
        #first.clock_start to #last.clock_end \
        The clock is #corrected-by(first.clock_error). The recorder's own, which the pictures may show, read #first.recorder_start at the start.
      ])
    },
    ..rows.map(row => ([Source #row.source], [#typed(row.file) \ #stretch(row), #frames(row)])),
    ("Note", if first.note != "" { passage(first.note) }),
    ("Same event as", first.same_event_as),
    ("Marked by", [
      #typed(first.author), #first.decided,
      #if first.topic == "camera" [from a change in the camera's view] else if first.flag_score == none [without a flag] else [from a moment that the model scored #decimal(first.flag_score) (#lower(stages.at(first.second_opinion)))]
    ]),
    ..if exported == () { (("Clip", [None has been exported]),) } else { exported.map(rows => ("Clip", clip(rows))) },
  ))
}

= Incidents: a person's findings

#if data.incidents == () [No stretch has been marked as an incident.]
#if data.incidents.any(row => row.view > 1) {
  block(sticky: true)[Views that the reviewer linked show one incident, and are counted once.]
}
#for rows in by-view(data.incidents).values() { finding(rows) }

= Bookmarks and other verdicts

#if data.bookmarks == () [There are no bookmarks.] else {
  block(sticky: true)[A bookmark is a stretch that matters to the case without being an incident.]
}
#for rows in by-view(data.bookmarks).values() { finding(rows) }

== Unsure, and false alarms
#listing(
  data.other_verdicts, "other_verdicts.csv", ("Verdict", "Source and file time", "Clock", "By, and note"),
  row => (titled(row) + about(row), [#row.source, #stretch(row)], clock(row), typed(row.author + if row.note != "" { ": " + row.note }, run: 18)),
  columns: (auto, auto, auto, 1fr),
)

#identification(data, stills)

= Unreviewed flags: the machine's suggestions <flags>

#if data.unreviewed_flags != () {
  block(sticky: true)[Nobody has judged these, so they are not findings. A score ranks flags; it is not a probability.]
}
#listing(
  data.unreviewed_flags, "unreviewed_flags.csv", ("Flag", "Camera", "Source and file time", "Clock", "Score", "Judged by"),
  row => (row.label + about(row), camera(row), [#row.source, #stretch(row)], clock(row), decimal(row.score), stages.at(row.second_opinion)),
  columns: (auto, 1fr, auto, auto, auto, 17mm),
  empty: if case.model == none [Nothing has been scanned.] else [No flag awaits a verdict.],
)

#searches(data.searches)

= What was not analysed, and what was watched <unjudged>

== Not analysed
#let causes = (
  not_analysed: "Not scanned", unreadable: "Unreadable", too_poor: "Too few frames a second", not_recorded: "Nothing was recorded",
)
#listing(
  data.coverage.filter(row => row.state in causes), "coverage.csv", ("Camera", "Source and file time", "Clock", "Length", "Why"),
  row => (camera(row), [#row.source, #stretch(row)], clock(row), length(row.end - row.start), (if row.reason == none { causes.at(row.state) } else { row.reason }) + about(row)),
  columns: (1fr, auto, auto, auto, 1.4fr),
  empty: [Every second of the recordings that could be read was analysed or found idle.],
)
#if unread != () [Not read at all: #named(unread). @sources gives the causes.]

#if data.camera_events != () [
  == Cameras that go blind or are turned away
  #listing(
    data.camera_events, "camera_events.csv", ("Camera", "Source and file time", "Clock", "What the scan saw", "Verdict"),
    row => (camera(row), [#row.source, #stretch(row)], clock(row), row.reason, row.verdict.replace("_", " ")),
    columns: (1fr, auto, auto, 1.6fr, auto),
  )
]

#if data.left_out != () [== Files that are not in the case]
#if refused != () {
  listing(refused, "left_out.csv", ("Could not be opened", "Why"), row => (typed(row.path), typed(row.problem)), columns: (1fr, 1fr))
}
#if programs != () {
  listing(
    programs, "left_out.csv", ("Not opened, and may hold footage", "Why"),
    row => (typed(row.path), [A program. If it is a self-playing export, save its video with its own player, and add that.]),
    columns: (1fr, 1fr),
  )
}
#if skipped != () {
  let names = skipped.slice(0, calc.min(skipped.len(), 40)).map(row => typed(row.path.split(regex(`[\\/]`.text)).last()))
  [Skipped as plainly not footage: #count(skipped.len(), "file"), named in the table left\_out.csv. ]
  text(size: 9pt, quiet(names.join(", ") + if skipped.len() > names.len() [ and others]))
}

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
  "replaced": alarm[No file at hand is as this one was at intake],
  "missing": alarm[The file was missing, and could not be checked],
)
#let timings = (
  "timestamps": [The file's own timestamps],
  "evened timestamps": alarm[The file's own timestamps, evened out where they crowd together],
  "stated rate": [No usable timestamps: the frame rate that the file states],
  "assumed": alarm[Assumed: the file states none],
  "overridden": alarm[Overridden by the reviewer],
)
#let origins = (computer: "the clock of the computer that recorded the stream, not the camera's", stream: "the stream", name: "the file's name", burnt-in: "the picture, as read by the reviewer")
#let correction(error) = if error == 0 [None applied] else {
  [The recorder was #if error > 0 [ahead] else [behind] by #time(calc.abs(error))]
}

// Of many sources, only those behind a finding get a section, and the rest a row if they need one.
#let cited = by("source", data.incidents + data.bookmarks + data.kept_stills)
#let (described, others) = if data.sources.len() <= most-sections { (data.sources, ()) } else {
  (true, false).map(wanted => data.sources.filter(it => (it.source in cited) == wanted))
}
#if others != () [
  Of #count(data.sources.len(), "source"), only those of incidents, bookmarks and stills are described in full here.
  The table sources.csv describes every one, with its SHA-256. It is in a package, and can be exported with this report.

  #let troubled = others.filter(it => it.problem != none or it.warnings != "")
  #if troubled == () [No other source has a problem or a warning.] else [
    #strong[#count(troubled.len(), "other source") with a problem or a warning:]
    #listing(
      troubled, "sources.csv", ("Source", "File", "Problem or warning"),
      it => (it.source, typed(it.file, run: 18), [#if it.problem != none { alarm(typed(it.problem)) } #typed(it.warnings)]),
      columns: (auto, 1fr, 2fr),
    )
  ]
]

#for source in described {
  heading(level: 2, outlined: false)[#source.source #h(5pt) #text(weight: "regular", typed(source.file))]
  set text(size: 9.5pt)
  block(breakable: false, facts(
    ("Camera", typed(source.camera)),
    ("Exhibit", if source.exhibit_number != "" { typed(source.exhibit_number) }),
    ("Path", if not case.withheld { typed(source.path) }),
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

= Continuity

#continuity(data)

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
    ("Second opinion", if topic.second_opinion [A neural network looked again at the moments that the first stage found likely] else [None, or not on every recording]),
  )}).join(),
  ("Scan", if case.model == none { none } else if case.thorough [Thorough: every stretch was decoded] else [Idle only where the recorded data was too little to hold a moving figure. The rest was decoded]),
  ("Software", case.software),
  ("Audit log", [
    #case.log_entries entries.
    #if case.withheld [This package withholds] else [By default a package withholds] folders, computer accounts and earlier notes.
    The last entry has the SHA-256 \
    #hash(case.shared_log_hash) with those withheld, and \
    #hash(case.full_log_hash) in full.
  ]),
)))

== What this report does and does not show
#for topic in data.topics [
  - #topic.caveat #topic.misses_in_words #if topic.expected_misses != none [It may miss more on these cameras.]
]
- Motion that a zone leaves out raises no flag.
- File times count from a recording's first frame, which is frame 0. A range of time includes its start and not its end; a range of frames includes both. Clocks are the recorder's local time with any correction above, and are only as right as those two.
- “Watched” means that Affray played the stretch on screen. It cannot tell how closely anyone looked.
- A hash shows that a file has not changed since intake. It says nothing of what happened to it before.
- Each entry of the audit log holds the hash of the one before, so a log that leads to a hash above has not been altered up to that entry. That does not prove that the names and times in it are true, since they come from the reviewer's computer, nor that the whole log was not rewritten before this report.
#if case.signing_key != none [- The package's signature shows that it is as the holder of the key on the first page made it. Get that key's fingerprint from the sender by another route.]
- This report claims compliance with no standard.

#block(breakable: case.statement.len() > 1500 or case.statement.matches("\n").len() > 20, above: 2em)[
  = Statement

  #statement(case)
]
