// How the report looks, and how it writes numbers and times. `report.typ` has its content.

#let ink = rgb("#1b2028")
#let muted = rgb("#596372")
#let rule = rgb("#c9ced6")
#let wash = rgb("#f2f4f7")
#let red = rgb("#b3261e")
#let amber = rgb("#d98e04")
#let most-rows = 300
#let most-sections = 60 // of sources, and of timelines

#let quiet(body) = text(fill: muted, body)
#let alarm(body) = text(fill: red, weight: "bold", body)
#let hash(digest) = box(text(font: "DejaVu Sans Mono", size: 7.2pt, digest))

// What someone typed. A long run of letters may break anywhere, with no character added to it.
#let typed(words, run: 48) = {
  show regex("[!-~]{" + str(run) + ",}"): it => it.text.clusters().chunks(6).map(c => box(c.join())).join()
  words
}

// A paragraph that someone typed, set from the right if its script runs that way.
#let passage(words) = {
  let from-right = words.match(regex("^\P{L}*[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]")) != none
  block(width: 100%, text(dir: if from-right { rtl } else { ltr }, typed(words)))
}

#let padded(number, digits) = "0" * calc.max(0, digits - str(number).len()) + str(number)

#let time(seconds) = {
  let (whole, millis) = (calc.quo, calc.rem).map(f => f(int(calc.round(seconds * 1000)), 1000))
  let parts = (calc.rem(calc.quo(whole, 60), 60), calc.rem(whole, 60)).map(n => padded(n, 2))
  (str(calc.quo(whole, 3600)), ..parts).join(":") + "." + padded(millis, 3)
}

#let length(seconds) = if seconds < 59.95 {
  [#calc.round(seconds, digits: if seconds < 0.1 { 3 } else { 1 })~s]
} else {
  let whole = int(calc.round(seconds))
  let parts = ((calc.quo(whole, 3600), "h"), (calc.rem(calc.quo(whole, 60), 60), "min"), (calc.rem(whole, 60), "s"))
  parts.filter(((n, _)) => n > 0).map(((n, unit)) => [#n~#unit]).join(" ")
}

#let decimal(number) = {
  let thousandths = int(calc.round(number * 1000))
  str(calc.quo(thousandths, 1000)) + "." + padded(calc.rem(thousandths, 1000), 3)
}

#let count(n, noun) = [#if n == 0 [no] else [#n] #noun#if n != 1 [s]]
#let stretch(row) = [#time(row.start) to #time(row.end)]
#let frames(row) = [frames #row.first_frame to #row.last_frame]

// `error` is the seconds by which the recorder was ahead.
#let corrected-by(error) = [corrected by #if error > 0 [−] else [+]#time(calc.abs(error))]

#let by(key, rows) = {
  let groups = (:)
  for row in rows {
    if row.at(key) in groups { groups.at(row.at(key)).push(row) } else { groups.insert(row.at(key), (row,)) }
  }
  groups
}

// Stills, each with its clock time. `named` adds the camera, where they are of several.
#let pictures(rows, named: false) = grid(columns: (1fr,) * 3, column-gutter: 2.5mm, row-gutter: 3mm, ..rows.map(row => block(breakable: false, {
  layout(room => {
    let whole = image(row.picture, width: room.width, alt: row.label + ", frame " + str(row.first_frame))
    if measure(whole).height > 60mm { image(row.picture, height: 60mm) } else { whole }
  })
  v(4pt, weak: true)
  set text(size: 8pt)
  set par(leading: 0.45em)
  if row.clock_start != none [#row.clock_start#if row.clock_error != 0 [, corrected] \ ]
  quiet[#if named [#typed(row.camera, run: 18), ]#row.source, #time(row.start), frame #row.first_frame#if row.form != "" [, #row.form]]
})))

#let notice(body, severe: false) = block(
  width: 100%, breakable: false, inset: (x: 10pt, y: 8pt),
  fill: rgb(if severe { "#fbe9e7" } else { "#fdf3e1" }), stroke: (left: 2.5pt + if severe { red } else { amber }), body,
)

// Names and values. A row whose value is empty is left out.
#let facts(..rows) = grid(
  columns: (31mm, 1fr), column-gutter: 3mm, row-gutter: 0.62em,
  ..rows.pos().filter(((_, value)) => value not in (none, "")).map(((name, value)) => (quiet(name), value)).flatten(),
)

// A table of `rows`, with `cells(row)` for each. `file` has all the rows of one that is too long.
#let listing(rows, file, heads, cells, columns: none, empty: [None.]) = if rows == () { empty } else {
  set text(size: 9pt)
  table(
    columns: columns, inset: (x, _) => (left: if x == 0 { 0pt } else { 14pt }, right: 0pt, y: 4.5pt),
    stroke: (x: none, top: none, bottom: 0.4pt + rule),
    table.header(..heads.map(head => text(fill: muted, weight: "semibold", head))),
    ..rows.slice(0, calc.min(rows.len(), most-rows)).map(cells).flatten(),
  )
  if rows.len() > most-rows {
    alarm[#(rows.len() - most-rows) more are not shown here. All #rows.len() are in the table #file.]
  }
}

#let hatched(colour) = tiling(size: (3pt, 3pt), {
  place(rect(width: 3pt, height: 3pt, fill: white))
  place(line(start: (0pt, 3pt), end: (3pt, 0pt), stroke: 0.9pt + colour))
})

// The rows of a timeline. Each kind of bar has its name and its fill, and is drawn over the last.
#let tracks = (
  ("Reviewer", (
    false_alarm: ("False alarm", rgb("#a9b1bd")),
    bookmark: ("Bookmark", rgb("#2f6fb7")),
    unsure: ("Unsure", rgb("#8a63c9")),
    incident: ("Incident", red),
  )),
  ("Watched", (watched: ("Watched", rgb("#3d8f68")))),
  ("Open flags", (unreviewed: ("Unreviewed flag", amber))),
  ("Scan", (
    analysed: ("Analysed", rgb("#5f7189")),
    idle: ("Idle", rgb("#b8c6d9")),
    too_poor: ("Too poor", hatched(amber)),
    not_analysed: ("Not analysed", hatched(ink)),
    unreadable: ("Unreadable", hatched(red)),
  )),
)

#let legend = {
  set text(size: 8.5pt)
  let entries = tracks.map(((_, kinds)) => kinds.values()).join() + (("Not recorded", wash),)
  grid(columns: (1fr,) * 6, row-gutter: 6pt, ..entries.map(((name, fill)) => {
    box(width: 10pt, height: 7pt, fill: fill, stroke: 0.3pt + rule) + h(4pt) + name
  }))
}

#let chart(strip) = {
  set text(size: 8pt, fill: muted)
  let track(kinds) = box(width: 100%, height: 8pt, fill: wash, for (kind, (_, fill)) in kinds {
    for (start, end) in strip.bars.at(kind, default: ()) {
      place(dx: start * 100%, rect(width: calc.max(end - start, 0.003) * 100%, height: 8pt, fill: fill))
    }
  })
  let numbers = box(width: 100%, height: 6pt, {
    let free = 0
    for (at, number) in strip.numbers {
      if at >= free {
        place(dx: at * 100%, text(fill: red, weight: "bold", number))
        free = at + 0.01 * (number.len() + 1)
      }
    }
  })
  let steps = strip.ticks.len() - 1
  let ruler = box(width: 100%, height: 22pt, for (step, tick) in strip.ticks.enumerate() {
    let at = step / steps * 100%
    place(dx: at, line(angle: 90deg, length: 3pt, stroke: 0.4pt + muted))
    let (side, shift) = if step == 0 { (left, 0%) } else if step == steps { (right, 0%) } else { (center, at - 50%) }
    place(side, dx: shift, dy: 5pt, par(leading: 3pt, tick))
  })
  v(-0.7em)
  grid(
    columns: (17mm, 1fr), row-gutter: 2.5pt, align: horizon,
    [], numbers, ..tracks.map(((name, kinds)) => (name, track(kinds))).flatten(), [], ruler,
  )
}

#let timeline(strip) = block(breakable: false, above: 1.4em, {
  let clock = if strip.clock_error == none [No clock: times count from its first frame] else if strip.clock_error == 0 [
    The recorder's clock
  ] else [Clock #corrected-by(strip.clock_error)]
  block(width: 100%, [#strong(typed(strip.camera)) #h(1fr) #text(size: 8.5pt, fill: muted, clock)])
  if strip.bars.values().any(spans => spans != ()) { chart(strip) } else {
    v(-0.3em) + text(size: 9.5pt, alarm[None of this camera's recordings has been read.])
  }
})

#let report(name, body) = {
  set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, ligatures: false, number-width: "tabular")
  set par(leading: 0.58em, spacing: 0.95em)
  set list(indent: 2pt, spacing: 0.7em)
  set page(paper: "a4", margin: (x: 21mm, top: 21mm, bottom: 24mm), footer: context {
    set text(size: 8.5pt, fill: muted)
    let short = if name.clusters().len() > 70 { name.clusters().slice(0, 70).join() + "…" } else { name }
    grid(columns: (1fr, auto), gutter: 1em, short, [Page #counter(page).display("1 of 1", both: true)])
  })
  set heading(numbering: (..n) => if n.pos().len() == 1 { numbering("1", ..n) })
  show heading.where(level: 1): it => block(
    width: 100%, above: 2em, below: 0.9em, inset: (bottom: 6pt), stroke: (bottom: 0.8pt + ink), sticky: true,
    text(size: 15pt, [#counter(heading).display() #h(6pt) #it.body]),
  )
  show heading.where(level: 2): it => block(above: 1.7em, below: 0.8em, sticky: true, text(size: 11.5pt, it.body))
  body
}
