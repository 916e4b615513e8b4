// The sequence of events, with which the report opens. Its sources are named before it cites them.
#import "report-style.typ": *

#let _sources(data) = {
  let cited = by("source", data.sequence)
  listing(
    data.sources.filter(it => it.source in cited), "sources.csv", ("Source", "Camera", "File", "Clock"),
    it => (
      it.source, typed(it.camera, run: 18), typed(it.file, run: 30) + if it.exhibit_number != "" [ #quiet[(exhibit #typed(it.exhibit_number, run: 18))]],
      if it.recorder_clock == none [None] else if it.clock_error == 0 [As recorded] else { corrected-by(it.clock_error) },
    ),
    columns: (auto, 1fr, 2fr, auto),
  )
}

// The pictures that the reviewer chose. Without any, one from each view: a bookmark's first frame.
#let _pictures(views, stills) = {
  let chosen = views.pairs().filter(((_, rows)) => rows.any(row => row.chosen_frames != ""))
  if chosen != () { return chosen.map(((name, _)) => stills.at(name, default: ())).flatten() }
  views.keys().filter(name => name in stills).map(name => {
    let all = stills.at(name)
    all.at(if name.starts-with("Bookmark") { 0 } else { calc.quo(all.len(), 2) })
  })
}

#let _event(rows, stills, view, titled) = {
  let first = rows.first()
  let views = by("of", rows.map(row => (..row, of: view(row))))
  let when = if first.clock_start == none [No clock] else [
    #text(size: 12pt, weight: "bold", first.clock_start.slice(11, 19)) \
    #text(size: 8.5pt, fill: muted)[#first.clock_start.slice(0, 10) #first.clock_start.slice(23)]
  ]
  let shown = _pictures(views, stills)
  block(
    width: 100%, above: 0pt, below: 0pt, inset: (y: 8pt), stroke: (bottom: 0.4pt + rule),
    breakable: first.note.len() > 1000 or first.note.matches("\n").len() > 10 or shown.len() > 6,
    grid(columns: (7mm, 21mm, 1fr), text(size: 12pt, fill: muted)[#first.event], when, {
      set par(spacing: 0.7em)
      if first.note != "" { passage(first.note) }
      block(text(size: 8.5pt, fill: muted, views.pairs().map(((name, parts)) => [
        #link(label(name), text(fill: if name.starts-with("Incident") { red } else { muted }, titled(parts.first()))):
        #typed(parts.first().camera, run: 18), #parts.map(row => [#row.source, #stretch(row)]).join("; ")
      ]).join(linebreak())))
      if shown != () { pictures(shown, named: views.len() > 1) }
    }),
  )
}

#let sequence(data, stills, view, titled) = {
  let events = by("event", data.sequence.map(row => (..row, event: str(row.event)))).values()
  let told = by("label", data.sequence)
  let untold = by("label", data.incidents + data.bookmarks).keys().filter(name => name not in told)
  if events == () [There is no event in the sequence. ] else {
    block(sticky: true)[
      The reviewer's incidents and bookmarks in order of corrected time, in the reviewer's words. They come from these sources:
    ]
    _sources(data)
    if data.sequence.any(row => row.clock_start == none) and events.len() > 1 {
      block[*An event with no clock has no known place among those of other cameras.*]
    }
    v(0.4em)
    for rows in events.slice(0, calc.min(events.len(), most-rows)) { _event(rows, stills, view, titled) }
    if events.len() > most-rows {
      block(above: 1em, alarm[#(events.len() - most-rows) more are not shown here. All are in the table sequence.csv.])
    }
  }
  if untold != () { block(above: 1em)[The reviewer left these out of the sequence, and they are described below: #untold.join(", ").] }
  for made in data.compilations {
    block(above: 1em, breakable: false, text(size: 9.5pt, facts(
      ("Compilation", [#typed(made.name) #quiet[(#made.form)], of the sequence as it was at #made.written]),
      ("SHA-256", hash(made.sha256)),
      ("Its table of frames", hash(made.table_sha256)),
    )))
  }
}
