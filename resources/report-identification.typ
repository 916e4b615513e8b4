// The report's people, kept stills and pointers.
#import "report-style.typ": *

#let fitted(row, room, alt) = {
  let own = measure(image(row.picture))
  let scale = calc.min(room.width / own.width, 58mm / own.height)
  box(width: own.width * scale, height: own.height * scale, image(row.picture, width: 100%, alt: alt))
}

// The outline of the crop is drawn on the page, and is no part of the picture under it.
#let outlined(picture, still) = box({
  let (across, down) = still.frame_size.split(",").map(int)
  let (x, y, width, height) = still.crop.split(",").map(int)
  let whole = measure(picture)
  picture
  if (width, height) != (across, down) {
    place(top + left, dx: whole.width * x / across, dy: whole.height * y / down, rect(
      width: whole.width * width / across, height: whole.height * height / down, stroke: 0.8pt + rgb("#ffdd00"),
    ))
  }
})

#let kept-still(still, pictures) = {
  let title = if still.person_name != "" { still.person_name } else { still.camera }
  heading(level: 2)[#still.label #h(5pt) #text(weight: "regular", typed(title))]
  let redacted = pictures.any(row => "redacted" in row.form)
  if pictures != () {
    let cropped = still.crop != "0,0," + still.frame_size
    let untouched = [The untouched frame#if redacted [, redacted]#if cropped [, with the crop outlined]]
    let words = if pictures.len() == 1 { (untouched,) } else { ([The still: #pictures.first().form], untouched) }
    block(sticky: true, breakable: false, grid(
      columns: (1fr, 1fr), column-gutter: 4mm, row-gutter: 4pt,
      ..pictures.map(row => grid.cell(align: bottom, layout(room => {
        let picture = fitted(row, room, still.label + ", frame " + str(still.frame))
        if row == pictures.last() { outlined(picture, still) } else { picture }
      }))),
      ..words.enumerate().map(((x, it)) => grid.cell(x: x, y: 1, text(size: 8pt, fill: muted, it))),
    ))
  }
  let steps = still.operations.split("; ").filter(it => it != "")
  if redacted { steps.insert(0, "Redaction boxes filled in black, on the whole frame") }
  if pictures.any(row => "pointers" in row.form) { steps.push("Pointers drawn on it") }
  set text(size: 9.5pt)
  block(breakable: still.note.len() > 1000 or still.note.matches("\n").len() > 10, facts(
    ("No pictures", if pictures == () { alarm[The file of #still.source is missing, or has changed.] }),
    if still.clock_start == none { ("Clock", [Not known]) } else if still.clock_error == 0 {
      ("Recorder's clock", still.clock_start)
    } else { ("Corrected time", [#still.clock_start, #corrected-by(still.clock_error)]) },
    ([Source #still.source], [#typed(still.file), from #typed(still.camera): #time(still.start), frame #still.frame]),
    ("Done, in this order", if steps == () [Nothing] else { steps.join(". ") + "." }),
    ("Note", if still.note != "" { passage(still.note) }),
    ("Kept by", [#typed(still.author), #still.kept]),
    ..pictures.filter(row => row.name != none).map(row => (
      if row == pictures.last() [Untouched frame] else [The still], [#row.name \ #quiet[SHA-256] #hash(row.sha256)],
    )),
  ))
}

// `stills` has the rows of the report's pictures, by finding and view.
#let identification(data, stills) = if data.people + data.kept_stills + data.pointers != () [
  = People, stills and pointers

  Names and pointers are the reviewer's opinion of who is who. Affray does not recognise people.
  #if data.kept_stills != () [
    Nothing was done to a still but what is listed under it, and none of that adds detail.
  ]

  #if data.people != () {
    let places(row) = (("Named in the note of", row.named_in), ("Pointed out in", row.pointed_out_in), ("Shown in", row.stills))
    listing(
      data.people, "people.csv", ("Person", "Description", "Where"),
      row => (
        strong(typed(row.person_name, run: 18)), typed(row.description, run: 18),
        [#places(row).filter(((_, labels)) => labels != "").map(((how, labels)) => [#quiet(how) #labels]).join(linebreak())],
      ),
      columns: (auto, 1fr, 1.2fr),
    )
  }

  #for still in data.kept_stills { kept-still(still, stills.at(still.label + ", view 1", default: ())) }

  #if data.pointers != () [
    == Pointers
    #block(sticky: true)[
      These are drawn on the pictures and clips that are marked “with pointers”, and on no others.
      A spotlight dims the rest of the picture. A magnifier covers a corner with a copy, enlarged by bicubic interpolation.
    ]
    #listing(
      data.pointers, "pointers.csv", ("Pointer", "Label", "Camera", "Source and file time"),
      row => (
        upper(row.kind.first()) + row.kind.slice(1),
        [#typed((row.person_name, row.wording).filter(it => it != "").join(": "), run: 18)],
        typed(row.camera, run: 18), [#row.source, #stretch(row), #frames(row)],
      ),
      columns: (auto, 1fr, 1fr, auto),
    )
  ]
]
